// Questions put to a bot, each answer beside its sources.

/** @import { Bot, Citation, Reply, Suggestion, Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
/** @import { Tone } from "../lib/ui.js" */
import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { inlineForm, input } from "../lib/forms.js";
import { badge, button, card, empty, hint, notice, row, stack } from "../lib/ui.js";
import { outsideLink } from "../lib/urls.js";
import { languageName } from "./languages.js";
import { staffAnswerLink } from "./staff.js";
import { topicName } from "./topic.js";
import { why } from "./why.js";

const MESSAGES_SENT = 12;

/** Each with its name, and what stands in the place of sources if it has none. @type {Record<string, [Tone, string, string]>} */
const OUTCOMES = {
  answered: ["good", "Answered from your documents", ""],
  staff: ["good", "Staff answer", "This is a staff answer."],
  topic: ["info", "A topic's text", "This is the topic's own text."],
  suggested: ["warn", "No answer, but pages that may help", "No document answers this."],
  unanswered: ["bad", "No answer", "No document answers this."],
  paused: ["plain", "The bot is paused", "This is its notice."],
};

/** @param {Citation} citation */
function source({ index, title, source_filename: filename, link, page, quote, document_id: id }) {
  const name = outsideLink(link, `${title ?? filename}${page ? `, page ${page}` : ""}`);
  const stored = hint(h("a", { href: `#/documents/${id}` }, "See the document"));
  return h("li", {}, h("strong", {}, `[${index}] `, name), h("blockquote", { class: "verbatim" }, quote), stored);
}

/** @param {Suggestion[]} suggestions */
function suggested(suggestions) {
  const items = suggestions.map(({ title, link }) =>
    h(
      "li",
      {},
      outsideLink(link, title),
      !link && hint("An uploaded file has no address, so the widget leaves it out."),
    ),
  );
  return items.length > 0 && [h("h3", {}, "Pages that may help"), h("ul", { class: "divided" }, items)];
}

/** @param {Bot} bot @param {string} question @param {Reply} reply */
function exchange(bot, question, reply) {
  const { outcome, topic, language, citations, suggestions, explanation } = reply;
  const [tone, verdict, uncited] = OUTCOMES[outcome];
  const facts = row(
    badge(tone, verdict),
    topic && h("a", { href: `#/bots/${bot.id}/topics?edit=${topic}` }, `Topic: ${topicName(topic)}`),
    language !== "en" && badge("plain", `Asked in ${languageName(language)}`),
  );
  const paragraphs = reply.choices[0].message.content
    .split("\n\n")
    .map((text, at) => h("p", { class: "verbatim", lang: reply.paragraph_languages[at], dir: "auto" }, text));
  const words = stack(paragraphs, outcome !== "staff" && row(staffAnswerLink(bot, question)));
  const sources = citations.length ? h("ol", { class: "divided" }, citations.map(source)) : hint(uncited);
  // As in the widget.
  const pages = (!citations.length || topic !== null) && suggested(suggestions);
  const beside = h("div", { class: "sources" }, h("h3", {}, "Sources"), sources, pages);
  return card(question, facts, h("div", { class: "exchange" }, words, beside), why(bot, question, reply, explanation));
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
    // The explanation comes with the reply, since asking again for it would count the question twice.
    const request = { model: bot.id, messages, explain: true, list_sources: false };
    /** @type {Reply} */
    const reply = await send("POST", "/v1/chat/completions", request);
    const { content } = reply.choices[0].message;
    earlier = [...messages, { role: "assistant", content }];
    invitation.remove();
    answers.prepend(exchange(bot, question, reply));
    fill(status, `${content} ${count(reply.citations.length, "source")}.`);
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
