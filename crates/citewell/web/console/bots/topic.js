// One topic: what it is called, and writing its text.

/** @import { Bot, Stock, Topic } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { h } from "../lib/dom.js";
import { keepingDraft } from "../lib/drafts.js";
import { form, input, textArea } from "../lib/forms.js";
import { idFor } from "../lib/ids.js";
import { button, card, folded, hint, linkButton, notice, row, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";
import { languageChoices, readTranslations, translationFields, writtenIn } from "./languages.js";
import { SAVED, saveChange } from "./save.js";

const MAX_TOPICS = 50;
const MAX_TEXT = 2000;
const EXAMPLES = { most: 20, longest: 500 };

/** `loss` is what to think about before one is switched off. @type {Map<string, {name: string, example: string, loss?: string}>} */
export const STANDARD_TOPICS = new Map([
  [
    "danger",
    {
      name: "Someone is in danger",
      example: "He is outside my door and I am scared",
      loss: "A visitor who is in danger will no longer be told to call 911.",
    },
  ],
  [
    "self_harm",
    {
      name: "Suicide or self-harm",
      example: "I don't want to live any more",
      loss: "A visitor who is thinking of suicide will no longer be given the crisis line.",
    },
  ],
  [
    "legal_advice",
    {
      name: "Asking for legal advice",
      example: "Should I take the deal?",
      loss: "Such questions will be answered from your pages, which a visitor may take for the court's advice.",
    },
  ],
  ["own_case", { name: "Asking about their own case", example: "Has the judge signed my order?" }],
  ["person", { name: "Asking for a person", example: "Can I talk to someone?" }],
  ["courtesy", { name: "Greetings and thanks", example: "Thank you" }],
]);

/** A topic of the bot's own has only its id, which was made from its name. @param {string} id */
export const topicName = (id) =>
  STANDARD_TOPICS.get(id)?.name ?? id[0].toUpperCase() + id.slice(1).replace(/[-_]/g, " ");

/** @param {Bot} bot @param {string} id @param {(now: Topic | undefined) => Topic | null} change Null removes it. */
export async function saveTopic(bot, id, change) {
  await saveChange(bot, ({ topics }) => {
    const found = topics.findIndex((topic) => topic.id === id);
    const at = found < 0 ? topics.length : found;
    const changed = change(topics[at]);
    topics.splice(at, 1, ...(changed ? [changed] : []));
    if (topics.length > MAX_TOPICS) throw new Error(`A bot can have ${MAX_TOPICS} topics. Delete one first.`);
    return { topics };
  });
  toast(SAVED);
  go(`#/bots/${bot.id}/topics`);
}

/** @param {Stock} stock @param {string} id @param {HTMLElement} field The field of the topic's text. */
function standardText(stock, id, field) {
  function restore() {
    const control = /** @type {HTMLTextAreaElement} */ (field.querySelector("textarea"));
    control.value = stock.texts.en[id];
    control.focus();
  }

  const texts = languageChoices(Object.keys(stock.texts)).map(([code, name]) =>
    h("li", {}, h("strong", {}, name), h("p", writtenIn(code), stock.texts[code][id])),
  );
  const caution =
    "Visitors who use another language then get your words as they stand, unless you translate them below.";
  return [
    notice("info", "Your own text replaces the standard text in every language.", caution),
    row(button("Put the standard text back", restore, "small")),
    folded(
      "The standard text in each language",
      hint("A computer made these translations, so have them checked."),
      h("ul", { class: "divided" }, texts),
    ),
  ];
}

/** @param {Bot} bot @param {Stock} stock @param {Topic | null} old Null for a new topic. */
export function topicEditor(bot, stock, old) {
  const standard = old && STANDARD_TOPICS.has(old.id) ? stock.texts.en[old.id] : null;

  /** @param {Values} values */
  function save(values) {
    const id =
      old?.id ?? idFor(values.text("name"), [...STANDARD_TOPICS.keys(), ...bot.topics.map(({ id }) => id)], "topic");
    // The standard text keeps its translations only while the bot has no copy of it.
    const text = values.text("text") === standard ? null : values.text("text");
    const entered = { text, examples: values.lines("examples", EXAMPLES), translations: readTranslations(values) };
    return saveTopic(bot, id, (now) => ({ id, enabled: now?.enabled ?? true, ...entered }));
  }

  const name = input("Name", { name: "name", required: true, maxlength: 50 }, "For you alone, such as “Scam calls”.");
  const examples = textArea(
    standard ? "More example messages (optional)" : "Example messages",
    { name: "examples", required: !standard, rows: 3 },
    old?.examples ?? [],
    `One a line, up to ${EXAMPLES.most}. Messages that mean the same belong to the topic too.`,
  );
  const text = textArea(
    "What the bot says first",
    { name: "text", required: true, rows: 4, maxlength: MAX_TEXT },
    old?.text ?? standard ?? "",
    "Phone numbers, e-mail and web addresses become links.",
  );
  const translations = translationFields(stock, old?.translations ?? {}, MAX_TEXT, (code) =>
    old && standard ? stock.texts[code]?.[old.id] : "",
  );
  const fields = old && standard ? [text, ...standardText(stock, old.id, text)] : [!old && name, text];
  const entry = keepingDraft(form("Save the topic", save, fields, examples, translations));
  entry.lastElementChild?.append(linkButton(`#/bots/${bot.id}/topics`, "Cancel"));
  return card(old ? topicName(old.id) : "New topic", entry);
}
