/** @import { Bot, Source, Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { all, send } from "../lib/api.js";
import { collectionNames } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { form } from "../lib/forms.js";
import { idFor } from "../lib/ids.js";
import { table } from "../lib/lists.js";
import { card, empty, heading, linkButton } from "../lib/ui.js";
import { go, twinHosts, typedUrl } from "../lib/urls.js";
import { basicFields, readBasics } from "./settings.js";

/** @param {Bot[]} bots */
export const botTable = (bots) =>
  table("Bots", bots, {
    Bot: (bot) => h("a", { href: `#/bots/${bot.id}/try` }, bot.name),
    "Answers from": (bot) => bot.namespaces.join(", "),
    "Staff answers": (bot) => number(bot.staff_answers.length),
    Widget: (bot) => h("a", { href: `#/bots/${bot.id}/widget` }, "Get the line"),
  });

export async function botsPage() {
  const bots = await all("/v1/bots");
  const create = linkButton("#/bots/new", "Create a bot", "primary");
  const none = () => empty("No bot yet", "Create one to try questions and to get the line for your website.", create);
  return [
    heading("Bots", "A bot answers visitors from your documents, and shows its sources.", bots.length > 0 && create),
    card(null, bots.length ? botTable(bots) : none()),
  ];
}

/** The widget most likely goes on the site that was read. @param {Source[]} sources */
function likelyOrigins(sources) {
  const seeds = sources.flatMap((source) => source.seed_urls.map(typedUrl));
  return [...new Set(seeds.flatMap((seed) => twinHosts(seed).map((host) => `${seed.protocol}//${host}`)))];
}

/** @param {Visit} visit */
export async function newBotPage({ query }) {
  /** @type {[string[], Source[], Bot[]]} */
  const [collections, sources, bots] = await Promise.all([collectionNames(), all("/v1/sources"), all("/v1/bots")]);
  const title = heading("Create a bot", "You can change all of this, and its wording, later.");
  if (!collections.length) {
    const add = linkButton("#/sites/new", "Add a website", "primary");
    return [title, card(null, empty("A bot needs something to answer from", "Add a website or files first.", add))];
  }
  // Of several collections none is ticked unasked, since one may hold what the public should not see.
  const namespaces = collections.filter((name) => collections.length === 1 || name === query.get("collection"));
  const origins = likelyOrigins(sources.filter((source) => namespaces.includes(source.namespace)));

  /** @param {Values} values */
  async function create(values) {
    // A bot with a collection's name would hide that collection from the chat API.
    const id = idFor(values.text("name"), [...bots.map((bot) => bot.id), ...collections], "bot");
    await send("POST", "/v1/bots", { id, ...readBasics(values) });
    go(`#/bots/${id}/try`);
  }

  const fields = basicFields({ name: "Court Assistant", namespaces, allowed_origins: origins }, collections);
  return [title, card(null, form("Create the bot", create, fields))];
}
