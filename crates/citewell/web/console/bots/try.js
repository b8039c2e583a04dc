// Questions put to a bot, each answer beside its sources.

/** @import { Bot, Citation, Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { inlineForm, input } from "../lib/forms.js";
import { button, card, empty, hint, notice, row, stack } from "../lib/ui.js";
import { outsideLink } from "../lib/urls.js";
import { staffAnswerLink } from "./staff.js";

const MESSAGES_SENT = 12;

/** @param {Citation} citation */
function source({ index, title, source_filename: filename, link, page, quote, document_id: id }) {
  const name = outsideLink(link, `${title ?? filename}${page ? `, page ${page}` : ""}`);
  const stored = hint(h("a", { href: `#/documents/${id}` }, "See the document"));
  return h("li", {}, h("strong", {}, `[${index}] `, name), h("blockquote", { class: "verbatim" }, quote), stored);
}

/** @param {Bot} bot @param {string} question @param {string} answer @param {Citation[]} citations */
function exchange(bot, question, answer, citations) {
  const isStaffs = bot.staff_answers.some((staff) => staff.answer === answer);
  const uncited = hint(isStaffs ? "This is a staff answer." : "No document answers this.");
  const sources = citations.length ? h("ol", { class: "divided" }, citations.map(source)) : uncited;
  const reply = stack(h("p", { class: "verbatim" }, answer), !isStaffs && row(staffAnswerLink(bot, question)));
  const beside = h("div", { class: "sources" }, h("h3", {}, "Sources"), sources);
  return card(question, h("div", { class: "exchange" }, reply, beside));
}

/** @param {Bot} bot @param {Visit} visit */
export function tryTab(bot, { session }) {
  if (!session.scopes.includes("chat")) {
    return [notice("warn", "This key cannot ask questions.", "Sign in with one that also has the chat scope.")];
  }
  /** @type {{role: string, content: string}[]} */
  let earlier = [];
  const invitation = empty("Ask what a visitor would", "For example: How do I postpone jury duty?");
  const [answers, status] = [stack(invitation), h("p", { role: "status", class: "unseen" })];

  /** @param {Values} values */
  async function ask(values) {
    const question = values.text("messages");
    const messages = [...earlier.slice(-MESSAGES_SENT), { role: "user", content: question }];
    const { choices, citations } = await send("POST", "/v1/chat/completions", { model: bot.id, messages });
    const { content } = choices[0].message;
    earlier = [...messages, { role: "assistant", content }];
    invitation.remove();
    answers.prepend(exchange(bot, question, content, citations));
    fill(status, `${content} ${count(citations.length, "source")}.`);
    entry.reset();
  }

  function restart() {
    earlier = [];
    fill(answers, invitation);
    fill(status, "The conversation was cleared.");
  }

  const field = input("Question", { name: "messages", required: true, maxlength: 2000, autocomplete: "off" });
  const entry = inlineForm("Ask", ask, field);
  const note = hint("Follow-up questions work. What you ask here counts under Activity.");
  return [card(null, entry, row(button("Start over", restart, "small"), note), status), answers];
}
