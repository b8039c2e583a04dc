// Replies that staff write, which are given word for word.

/** @import { Bot, StaffAnswer, Stock, Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { fill, h, unseen } from "../lib/dom.js";
import { keepingDraft, mayDiscardDraft } from "../lib/drafts.js";
import { moment } from "../lib/format.js";
import { form, input, textArea } from "../lib/forms.js";
import { badge, button, card, confirmed, empty, hint, linkButton, row, rowButton, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";
import { alsoIn, readTranslations, stockTexts, translationFields } from "./languages.js";
import { isSame, saveChange } from "./save.js";

const MAX_ANSWERS = 200;
const MAX_ANSWER = 4000;
const QUESTIONS = { most: 20, longest: 500 };

/** @param {Bot} bot @param {string} question */
export function staffAnswerLink(bot, question) {
  const address = `#/bots/${bot.id}/staff?${new URLSearchParams({ question })}`;
  return linkButton(address, ["Write a staff answer", unseen(`: ${question}`)], "small");
}

/** @param {StaffAnswer} answer */
const hasExpired = ({ expires_at: expiry }) => expiry !== null && new Date(expiry) <= new Date();

/** Adds, changes or removes one answer. @param {Bot} bot @param {StaffAnswer | null} old @param {StaffAnswer[]} replacement */
async function replace(bot, old, replacement) {
  const { warnings = [] } = await saveChange(bot, ({ staff_answers: answers }) => {
    const at = old ? answers.findIndex((answer) => isSame(answer, old)) : 0;
    if (at < 0) throw new Error("Someone else has changed this answer. Reload the page to see it.");
    answers.splice(at, old ? 1 : 0, ...replacement);
    if (answers.length > MAX_ANSWERS) throw new Error(`A bot can have ${MAX_ANSWERS} staff answers. Delete one first.`);
    return { staff_answers: answers };
  });
  const cautions = replacement.some(hasExpired) ? ["Its time has already passed, so no visitor gets it."] : warnings;
  const done = replacement.length ? "The staff answer was saved." : "The staff answer was deleted.";
  toast([done, ...cautions].join(" "), cautions.length ? "warn" : "good");
  go(`#/bots/${bot.id}/staff`);
}

/** As a `datetime-local` field takes it. @param {string} timestamp */
function localTime(timestamp) {
  const time = new Date(timestamp);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {Bot} bot @param {Stock} stock @param {StaffAnswer | null} old @param {string[]} questions */
function editor(bot, stock, old, questions) {
  /** @param {Values} values */
  function save(values) {
    const expiry = values.text("expires_at");
    const answer = {
      questions: values.lines("questions", QUESTIONS),
      answer: values.text("answer"),
      translations: readTranslations(values),
      expires_at: expiry ? new Date(expiry).toISOString() : null,
    };
    return replace(bot, old, [answer]);
  }

  const ways = `One a line, up to ${QUESTIONS.most}. Questions that mean the same get this answer too.`;
  const links = "Phone numbers, e-mail and web addresses become links.";
  const ends = old?.expires_at && localTime(old.expires_at);
  const expiry = { name: "expires_at", type: "datetime-local", max: "9998-12-31T23:59", value: ends };
  const entry = form(
    "Save the answer",
    save,
    textArea("Ways of asking", { name: "questions", required: true, rows: 3 }, questions, ways),
    textArea("Answer", { name: "answer", required: true, rows: 4, maxlength: MAX_ANSWER }, old?.answer ?? "", links),
    translationFields(stock, old?.translations ?? {}, MAX_ANSWER),
    input("Stop giving it at (optional)", expiry, "In your time zone. Useful for a closure or a deadline."),
  );
  if (old) entry.lastElementChild?.append(button("Cancel", () => go()));
  return card(old ? "Edit the staff answer" : "New staff answer", keepingDraft(entry));
}

/** @param {StaffAnswer} answer */
function expiryBadge(answer) {
  if (!answer.expires_at) return badge("good", "In use");
  const end = moment(answer.expires_at);
  return hasExpired(answer) ? badge("plain", `Expired ${end}`) : badge("info", `Until ${end}`);
}

/** @param {Bot} bot @param {Visit} visit */
export async function staffTab(bot, { query }) {
  const stock = await stockTexts();
  const slot = h("div", {}, editor(bot, stock, null, query.getAll("question")));

  /** @param {StaffAnswer} answer */
  function item(answer) {
    const [first, ...others] = answer.questions;
    const edit = rowButton("Edit", first, async () => {
      if (!(await mayDiscardDraft())) return;
      fill(slot, editor(bot, stock, answer, answer.questions));
      slot.querySelector("textarea")?.focus();
    });
    const remove = rowButton("Delete", first, async () => {
      if (await confirmed("Delete this staff answer?", first, "Delete")) await replace(bot, answer, []);
    });
    const also = others.length > 0 && hint(`Also: ${others.join(" · ")}`);
    const text = h("p", { class: "verbatim" }, answer.answer);
    return h(
      "li",
      {},
      h("h3", {}, first),
      also,
      text,
      alsoIn(answer.translations),
      row(expiryBadge(answer), edit, remove),
    );
  }

  const none = empty("No staff answers yet", "Write one for a closure, or for a question that needs exact words.");
  const list = bot.staff_answers.length ? h("ul", { class: "divided" }, bot.staff_answers.map(item)) : none;
  const existing = card(
    "Staff answers",
    hint("They come before any search, and are given word for word. Of two for the same question, the newer is given."),
    list,
  );
  return bot.staff_answers.length && !query.has("question") ? [existing, slot] : [slot, existing];
}
