/** @import { Bot, Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { ApiError, send } from "../lib/api.js";
import { collectionNames } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { keepingDraft } from "../lib/drafts.js";
import { checkbox, columns, form, input, numberInput, textArea } from "../lib/forms.js";
import { button, card, confirmed, hint, row, toast } from "../lib/ui.js";
import { go, typedUrl } from "../lib/urls.js";
import { SAVED, changes, saveFields } from "./save.js";

/** What a new bot is asked for. @param {Pick<Bot, "name" | "namespaces" | "allowed_origins">} bot @param {string[]} collections */
export function basicFields(bot, collections) {
  const boxes = [...new Set([...bot.namespaces, ...collections])].map((name) =>
    checkbox(name, { name: "namespaces", value: name, checked: bot.namespaces.includes(name) }),
  );
  const warning = hint("Visitors can get any text in these collections quoted to them.");
  const origins = "One a line, as https://www.courts.example.gov. The widget works nowhere else.";
  return [
    input("Name", { name: "name", value: bot.name, required: true, maxlength: 200 }, "Visitors see it atop the chat."),
    h("fieldset", {}, h("legend", {}, "Collections to answer from"), boxes, warning),
    textArea("Websites that may show it", { name: "allowed_origins", rows: 3 }, bot.allowed_origins, origins),
  ];
}

/** @param {Values} values */
export function readBasics(values) {
  const namespaces = values.getAll("namespaces");
  if (!namespaces.length) throw new ApiError("Choose at least one collection.", 400, "namespaces");
  if (namespaces.length > 20) throw new ApiError("Choose at most 20 collections.", 400, "namespaces");
  const origins = values.lines("allowed_origins", { most: 100 }).map((line) => typedUrl(line).origin);
  return { name: values.text("name"), namespaces, allowed_origins: origins };
}

/** @param {Bot} bot @param {boolean} hasModel */
function answersCard(bot, hasModel) {
  const absent = "This server has no language model, so every answer is already a quotation.";
  const listing = "For other chat programs. The widget lists sources anyway.";
  return card(
    "Answers",
    checkbox(
      "Only quote the documents",
      { name: "quote_only", checked: bot.quote_only },
      hasModel ? "The language model is never used." : absent,
    ),
    checkbox("Write the sources into the answer's text", { name: "list_sources", checked: bot.list_sources }, listing),
    textArea("Instructions for the language model", { name: "instructions", maxlength: 8000 }, bot.instructions),
  );
}

/** @param {Bot} bot */
function limitsCard(bot) {
  const days = { name: "keep_unanswered_days", value: bot.keep_unanswered_days, min: 0, max: 365 };
  const masking = "With 0, none is kept. Long numbers and e-mail addresses are masked, but names are not.";
  const perMinute = { name: "visitor_rpm", value: bot.visitor_rpm, min: 1, max: 10_000 };
  const perDay = { name: "daily_cap", value: bot.daily_cap, min: 1, max: 100_000_000 };
  return card(
    "Privacy and limits",
    columns(
      numberInput("Days to keep unanswered questions", days, masking),
      numberInput("Questions a minute", perMinute, "From one visitor."),
      numberInput("Questions a day", perDay, "From all visitors together."),
    ),
  );
}

/** @param {Bot} bot @param {Visit} visit */
export async function settingsTab(bot, { session }) {
  const consequence = "Its widget stops working, and its staff answers and counts are lost. Documents stay.";

  /** @param {Values} values */
  async function save(values) {
    const flags = ["quote_only", "list_sources"].map((name) => [name, values.has(name)]);
    const numbers = ["keep_unanswered_days", "visitor_rpm", "daily_cap"].map((name) => [name, values.number(name)]);
    const others = { instructions: values.text("instructions"), ...Object.fromEntries([...flags, ...numbers]) };
    const changed = changes(bot, { ...readBasics(values), ...others });
    const loss = "The unanswered questions that were kept so far are deleted.";
    if (changed.keep_unanswered_days === 0 && !(await confirmed("Keep no questions?", loss, "Delete them"))) return;
    await saveFields(bot, changed);
    toast(SAVED);
    go();
  }

  async function remove() {
    if (!(await confirmed(`Delete ${bot.name}?`, consequence, "Delete"))) return;
    await send("DELETE", `/v1/bots/${bot.id}`);
    toast("The bot was deleted.");
    go("#/bots");
  }

  const basics = card("Basics", basicFields(bot, await collectionNames()));
  return [
    keepingDraft(form("Save changes", save, basics, answersCard(bot, session.has_language_model), limitsCard(bot))),
    card("Delete this bot", hint(consequence), row(button("Delete bot", remove))),
  ];
}
