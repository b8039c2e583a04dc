// Why a reply was what it was, for someone who has never heard of a threshold.

/** @import { Bot, Candidate, Explanation, Reply } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { table } from "../lib/lists.js";
import { badge, folded, hint } from "../lib/ui.js";
import { shortUrl } from "../lib/urls.js";
import { topicName } from "./topic.js";

const PASSAGES_SHOWN = 8;

/** Rounded down, so that a passage that just fell short does not seem to have been enough. @param {number} probability */
const percent = (probability) => `${Math.floor(100 * probability)}%`;

/** @param {Bot} bot @param {Explanation} explanation */
function staffReason(bot, { reason }) {
  const example = bot.staff_answers.flatMap(({ questions }) => questions).find((text) => reason.includes(`"${text}"`));
  return `The question means the same as ${example ? `“${example}”` : "one"} under Staff answers.`;
}

/** @param {Reply} reply @param {Explanation} explanation */
function searchReason({ outcome, topic }, { reason, candidates: [best], answers_from: needed }) {
  // Where it decided, the percentages did not, and the server's own sentence is plain enough.
  if (reason.startsWith("The language model")) return reason;
  if (!best) return topic ? "" : "No document has any text on this.";
  const verdict = `The bot is ${percent(best.probability)} sure that the best passage answers`;
  if (outcome === "answered") return `${verdict}, and ${percent(needed)} is enough.`;
  if (best.probability < needed) return `${verdict}, and it needs to be ${percent(needed)} sure.`;
  return "Nothing is quoted after this topic's text.";
}

/** @param {Candidate} candidate */
function passage({ document_id: id, source_filename: filename, heading, page, text }) {
  const place = [shortUrl(filename), page && `page ${page}`, heading].filter(Boolean).join(" · ");
  return [h("p", {}, text), hint(h("a", { href: `#/documents/${id}` }, place))];
}

/** @param {Candidate} candidate @param {Explanation} explanation */
function standing({ chosen, probability }, explanation) {
  if (chosen) return badge("good", "Good enough to answer");
  if (probability >= explanation.answers_from) return badge("info", "Likely, but passed over");
  return probability >= explanation.suggests_from
    ? badge("warn", "Near enough to suggest")
    : badge("plain", "Too unlikely");
}

/** @param {Bot} bot @param {string} question @param {Reply} reply @param {Explanation} explanation */
export function why(bot, question, reply, explanation) {
  const reasons = [
    explanation.read_as !== question && `It took this for a follow-up, and read it as “${explanation.read_as}”.`,
    reply.topic && `The message belongs to the topic “${topicName(reply.topic)}”, whose text comes first.`,
    reply.outcome === "staff" ? staffReason(bot, explanation) : searchReason(reply, explanation),
  ];
  const candidates = explanation.candidates.slice(0, PASSAGES_SHOWN);
  const passages = table("The likeliest passages", candidates, {
    Passage: passage,
    "How sure": ({ probability }) => percent(probability),
    Verdict: (candidate) => standing(candidate, explanation),
  });
  passages.classList.add("wide-first");
  return folded("Why this reply?", h("p", {}, reasons.filter(Boolean).join(" ")), candidates.length > 0 && passages);
}
