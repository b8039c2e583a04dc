// A bot's page, and the tabs in it.

/** @import { Bot, Visit } from "../lib/types.js" */
/** @import { Child } from "../lib/dom.js" */
import { get } from "../lib/api.js";
import { heading, navigation } from "../lib/ui.js";
import { activityTab } from "./activity.js";
import { installTab } from "./install.js";
import { settingsTab } from "./settings.js";
import { staffTab } from "./staff.js";
import { tryTab } from "./try.js";

/** @type {Record<string, [label: string, render: (bot: Bot, visit: Visit) => Child[] | Promise<Child[]>]>} */
const TABS = {
  try: ["Try it", tryTab],
  widget: ["Add to your site", installTab],
  staff: ["Staff answers", staffTab],
  activity: ["Activity", activityTab],
  settings: ["Settings", settingsTab],
};

/** @param {Visit} visit */
export async function botPage(visit) {
  const [id, current] = visit.params;
  /** @type {Bot} */
  const bot = await get(`/v1/bots/${id}`);
  const address = (/** @type {string} */ tab) => `#/bots/${id}/${tab}`;
  /** @type {[string, string][]} */
  const links = Object.entries(TABS).map(([tab, [label]]) => [address(tab), label]);
  return [
    heading(bot.name, `Answers from: ${bot.namespaces.join(", ")}`),
    navigation("This bot", links, address(current)),
    ...(await TABS[current][1](bot, visit)),
  ];
}
