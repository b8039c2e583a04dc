// Kinds of message that get a fixed text first: the list of them, and switching them on and off.

/** @import { Bot, Stock, Topic, Visit } from "../lib/types.js" */
import { h, unseen } from "../lib/dom.js";
import { badge, card, confirmed, empty, hint, linkButton, row, rowButton } from "../lib/ui.js";
import { alsoIn, stockTexts } from "./languages.js";
import { STANDARD_TOPICS, saveTopic, topicEditor, topicName } from "./topic.js";

/** @param {Bot} bot @param {Topic} topic */
async function toggle(bot, topic) {
  const loss = STANDARD_TOPICS.get(topic.id)?.loss;
  if (topic.enabled && loss && !(await confirmed(`Switch off “${topicName(topic.id)}”?`, loss, "Switch off"))) return;
  await saveTopic(bot, topic.id, (now) => ({ ...(now ?? topic), enabled: !topic.enabled }));
}

/** @param {Bot} bot @param {Topic} topic */
async function remove(bot, topic) {
  if (await confirmed("Delete this topic?", topicName(topic.id), "Delete")) await saveTopic(bot, topic.id, () => null);
}

/** @param {Bot} bot @param {Stock} stock @param {Topic} topic */
function item(bot, stock, topic) {
  const name = topicName(topic.id);
  const standard = STANDARD_TOPICS.get(topic.id);
  const examples = [standard?.example ?? [], topic.examples].flat().map((example) => `“${example}”`);
  const controls = row(
    topic.enabled ? badge("good", "On") : badge("plain", "Off"),
    standard && badge("info", topic.text ? "Your own text" : "Standard text"),
    linkButton(`#/bots/${bot.id}/topics?edit=${topic.id}`, ["Edit", unseen(`: ${name}`)], "small"),
    rowButton(topic.enabled ? "Switch off" : "Switch on", name, () => toggle(bot, topic)),
    !standard && rowButton("Delete", name, () => remove(bot, topic)),
  );
  const text = h("p", { class: "verbatim" }, topic.text ?? stock.texts.en[topic.id]);
  const when = hint(`For messages such as ${examples.join(", ")}`);
  return h("li", {}, h("h3", {}, name), when, text, alsoIn(topic.translations), controls);
}

/** A bot stores a standard topic only once it is changed. @param {Bot} bot @returns {Topic[]} */
const standardTopics = (bot) =>
  [...STANDARD_TOPICS.keys()].map(
    (id) =>
      bot.topics.find((topic) => topic.id === id) ?? { id, enabled: true, text: null, translations: {}, examples: [] },
  );

/** @param {Bot} bot @param {Visit} visit */
export async function topicsTab(bot, { query }) {
  const stock = await stockTexts();
  const standard = standardTopics(bot);
  const own = bot.topics.filter(({ id }) => !STANDARD_TOPICS.has(id));
  const edited = [...standard, ...own].find(({ id }) => id === query.get("edit"));
  if (edited || query.has("new")) return [topicEditor(bot, stock, edited ?? null)];

  /** @param {Topic[]} topics */
  function list(topics) {
    const items = topics.map((topic) => item(bot, stock, topic));
    return h("ul", { class: "divided" }, items);
  }

  const add = linkButton(`#/bots/${bot.id}/topics?new`, "Add a topic", "primary");
  const none = empty(
    "None yet",
    "Add one for a subject that always needs the same first words, such as scam calls.",
    add,
  );
  const purpose = "When a message is about one of these, its text comes first. Pages of your site may follow it.";
  return [
    card("Standard topics", hint(purpose), list(standard)),
    card("Your own topics", own.length ? [list(own), row(add)] : none),
  ];
}
