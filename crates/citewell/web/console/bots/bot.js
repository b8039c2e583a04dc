// A bot's page, and the tabs in it.

/** @import { Bot, Visit } from "../lib/types.js" */
/** @import { Child } from "../lib/dom.js" */
import { get } from "../lib/api.js";
import { collectionNames } from "../lib/collections.js";
import { heading, navigation, notice } from "../lib/ui.js";
import { activityTab } from "./activity.js";
import { installTab } from "./install.js";
import { settingsTab } from "./settings.js";
import { staffTab } from "./staff.js";
import { topicsTab } from "./topics.js";
import { tryTab } from "./try.js";
import { wordingTab } from "./wording.js";

/** @type {Record<string, [label: string, render: (bot: Bot, visit: Visit) => Child[] | Promise<Child[]>]>} */
const TABS = {
  try: ["Try it", tryTab],
  widget: ["Add to your site", installTab],
  wording: ["Wording", wordingTab],
  staff: ["Staff answers", staffTab],
  topics: ["Topics", topicsTab],
  activity: ["Activity", activityTab],
  settings: ["Settings", settingsTab],
};

/** @param {Visit} visit */
export async function botPage(visit) {
  const [id, current] = visit.params;
  /** @type {[Bot, string[]]} */
  const [bot, collections] = await Promise.all([get(`/v1/bots/${id}`), collectionNames()]);
  const gone = bot.namespaces.filter((name) => !collections.includes(name));
  const remedy = "Add documents there, or choose another collection under Settings.";
  const address = (/** @type {string} */ tab) => `#/bots/${id}/${tab}`;
  /** @type {[string, string][]} */
  const links = Object.entries(TABS).map(([tab, [label]]) => [address(tab), label]);
  return [
    heading(bot.name, `Answers from: ${bot.namespaces.join(", ")}`),
    gone.length > 0 && notice("warn", `There is nothing to answer from in: ${gone.join(", ")}.`, remedy),
    navigation("This bot", links, address(current)),
    ...(await TABS[current][1](bot, visit)),
  ];
}
