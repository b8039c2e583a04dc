// Replies that staff write, which are given word for word.

/** @import { Bot, StaffAnswer, Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { get, send } from "../lib/api.js";
import { fill, h, unseen } from "../lib/dom.js";
import { moment } from "../lib/format.js";
import { form, input, textArea } from "../lib/forms.js";
import { badge, button, card, confirmed, empty, hint, linkButton, row, rowButton, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";

/** @param {Bot} bot @param {string} question */
export function staffAnswerLink(bot, question) {
  const address = `#/bots/${bot.id}/staff?${new URLSearchParams({ question })}`;
  return linkButton(address, ["Write a staff answer", unseen(`: ${question}`)], "small");
}

/** Adds, changes or removes one answer. @param {Bot} bot @param {StaffAnswer | null} old @param {StaffAnswer[]} replacement */
async function replace(bot, old, replacement) {
  // The API takes the whole list, so it is read again lest a colleague's change be undone.
  /** @type {Bot} */
  const { staff_answers: answers } = await get(`/v1/bots/${bot.id}`);
  const at = old ? answers.findIndex((answer) => JSON.stringify(answer) === JSON.stringify(old)) : 0;
  if (at < 0) throw new Error("Someone else has changed this answer. Reload the page to see it.");
  answers.splice(at, old ? 1 : 0, ...replacement);
  await send("PATCH", `/v1/bots/${bot.id}`, { staff_answers: answers });
  toast(replacement.length ? "The staff answer was saved." : "The staff answer was deleted.");
  go(`#/bots/${bot.id}/staff`);
}

/** As a `datetime-local` field takes it. @param {string} timestamp */
function localTime(timestamp) {
  const time = new Date(timestamp);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {Bot} bot @param {StaffAnswer | null} old @param {string[]} questions */
function editor(bot, old, questions) {
  /** @param {Values} values */
  function save(values) {
    const expiry = values.text("expires_at");
    const expires_at = expiry ? new Date(expiry).toISOString() : null;
    return replace(bot, old, [{ questions: values.lines("questions"), answer: values.text("answer"), expires_at }]);
  }

  const ways = "One a line, up to 20. Questions that mean the same get this answer too.";
  const expiry = { name: "expires_at", type: "datetime-local", value: old?.expires_at && localTime(old.expires_at) };
  const entry = form(
    "Save the answer",
    save,
    textArea("Ways of asking", { name: "questions", required: true, rows: 3 }, questions, ways),
    textArea("Answer", { name: "answer", required: true, rows: 4, maxlength: 4000 }, old?.answer ?? ""),
    input("Stop giving it at (optional)", expiry, "In your time zone. Useful for a closure or a deadline."),
  );
  if (old) entry.lastElementChild?.append(button("Cancel", () => go()));
  return card(old ? "Edit the staff answer" : "New staff answer", entry);
}

/** @param {StaffAnswer} answer */
function expiryBadge({ expires_at: expiry }) {
  if (!expiry) return badge("good", "In use");
  return new Date(expiry) > new Date()
    ? badge("info", `Until ${moment(expiry)}`)
    : badge("plain", `Expired ${moment(expiry)}`);
}

/** @param {Bot} bot @param {Visit} visit */
export function staffTab(bot, { query }) {
  const slot = h("div", {}, editor(bot, null, query.getAll("question")));

  /** @param {StaffAnswer} answer */
  function item(answer) {
    const [first, ...others] = answer.questions;
    const edit = rowButton("Edit", first, () => {
      fill(slot, editor(bot, answer, answer.questions));
      slot.querySelector("textarea")?.focus();
    });
    const remove = rowButton("Delete", first, async () => {
      if (await confirmed("Delete this staff answer?", first, "Delete")) await replace(bot, answer, []);
    });
    const also = others.length > 0 && hint(`Also: ${others.join(" · ")}`);
    const text = h("p", { class: "verbatim" }, answer.answer);
    return h("li", {}, h("h3", {}, first), also, text, row(expiryBadge(answer), edit, remove));
  }

  const none = empty("No staff answers yet", "Write one for a closure, or for a question that needs exact words.");
  const list = bot.staff_answers.length ? h("ul", { class: "divided" }, bot.staff_answers.map(item)) : none;
  const existing = card("Staff answers", hint("They come before any search, and are given word for word."), list);
  return bot.staff_answers.length && !query.has("question") ? [existing, slot] : [slot, existing];
}
