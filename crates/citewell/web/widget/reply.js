// A finished answer as nodes: its paragraphs, its sources and the pages that may help.

/** @import { Child } from "./dom.js" */
/** @import { Phrase } from "./labels.js" */
/** @import { Span } from "./links.js" */
/** @import { Answer, Citation } from "./server.js" */
import { h, unseen, writtenIn } from "./dom.js";
import { say, wording } from "./labels.js";
import { linkTo, spanOf, withAddresses, withSpans } from "./links.js";

/** @typedef {{text: string, lang: string, cited: Citation[]}} Paragraph */

const CRISES = ["danger", "self_harm"];
/** A quotation of more characters is cut short at first, to at most `PREVIEW`. */
const LONG = 600;
const PREVIEW = 400;

/** @param {Citation} citation */
const markerOf = ({ index }) => `[${index}]`;

/** @param {Citation} citation */
const titleOf = ({ title, source_filename: filename, page }) =>
  (title ?? filename) + (page ? `, ${say("page")} ${page}` : "");

/** @param {Answer} answer */
export const isCrisis = ({ topic }) => CRISES.includes(topic ?? "");

/** One that cites nothing has the bot's own words. @param {Answer} answer @returns {Paragraph[]} */
function paragraphsOf({ content, citations, language, paragraph_languages: languages }) {
  return content.split("\n\n").map((text, at) => {
    const cited = citations.filter((citation) => text.includes(markerOf(citation)));
    return { text, cited, lang: languages[at] ?? cited[0]?.lang ?? language };
  });
}

/** Pages that the visitor can open. After a quotation they are needless, unless one is about its topic. @param {Answer} answer */
const suggestionsOf = ({ suggestions, citations, topic }) =>
  citations.length && !topic ? [] : suggestions.filter(({ link }) => link);

/** @param {string} text @param {Citation[]} cited @returns {Span[]} */
function markerSpans(text, cited) {
  return [...text.matchAll(/\[\d+\]/g)].flatMap(({ 0: marker, index: start }) => {
    const citation = cited.find((citation) => markerOf(citation) === marker);
    if (!citation) return [];
    return { start, end: start + marker.length, node: linkTo(citation.link, marker, `${say("source")} ${marker}`) };
  });
}

/** Cited words. The page's own links stand in them, or else under them. @param {Paragraph} paragraph */
function citedText({ text, lang, cited }) {
  const spans = markerSpans(text, cited);
  const under = h("ul", { class: "links" });
  // Copies of a page have the same links.
  const links = new Map(cited.flatMap(({ links = [] }) => links).map((link) => [`${link.text} ${link.url}`, link]));
  for (const link of links.values()) {
    const span = spanOf(text, link);
    const isFree = span && spans.every(({ start, end }) => end <= span.start || start >= span.end);
    const node = linkTo(link.url, link.text);
    if (isFree) spans.push(span);
    else if (node instanceof Node) under.append(h("li", {}, node));
  }
  const words = h("p", {}, ...withSpans(text, spans));
  return h("div", writtenIn(lang), words, under.hasChildNodes() ? under : "");
}

/** The start of a long text: whole lines or sentences if it can be, and else whole words. @param {string} text */
function previewOf(text) {
  const start = text.slice(0, PREVIEW);
  const ends = [/.*(?=\n)/s, /.*(?:[.!?](?= )|。)/s, /.*(?= )/s].map((pattern) => pattern.exec(start)?.[0] ?? "");
  return `${ends.find((kept) => kept.length > PREVIEW / 3) ?? start}\u00a0…`;
}

/** @param {Paragraph} paragraph */
function quotation(paragraph) {
  const whole = citedText(paragraph);
  if (paragraph.text.length <= LONG) return whole;
  const preview = citedText({ ...paragraph, text: previewOf(paragraph.text) });
  const toggle = h("button", { class: "quiet", click: () => expand(whole.hidden) });
  /** @param {boolean} isExpanded */
  function expand(isExpanded) {
    whole.hidden = !isExpanded;
    preview.hidden = isExpanded;
    toggle.setAttribute("aria-expanded", `${isExpanded}`);
    toggle.replaceChildren(wording(isExpanded ? "less" : "more"));
  }
  expand(false);
  return h("div", {}, preview, whole, toggle);
}

/** @param {Phrase} heading @param {Child[][]} items */
function pageList(heading, items) {
  if (!items.length) return "";
  const list = h("ul", {}, ...items.map((item) => h("li", {}, ...item)));
  return h("div", { class: "sources" }, h("strong", {}, wording(heading)), list);
}

/** @param {Citation} citation */
function sourceItem(citation) {
  const title = h("bdi", citation.lang ? { lang: citation.lang } : {}, linkTo(citation.link, titleOf(citation)));
  return [`${markerOf(citation)} `, title];
}

/** @param {Answer} answer @returns {Child[]} */
export function answerNodes(answer) {
  const paragraphs = paragraphsOf(answer).map((paragraph) => {
    if (paragraph.cited.length) return quotation(paragraph);
    return h("p", writtenIn(paragraph.lang), ...withAddresses(paragraph.text, isCrisis(answer)));
  });
  const suggestions = suggestionsOf(answer).map(({ link, title }) => [linkTo(link, title)]);
  return [
    unseen(wording("answer"), " "),
    h("div", { class: "paragraphs" }, ...paragraphs),
    pageList("sources", answer.citations.map(sourceItem)),
    pageList("suggestions", suggestions),
  ];
}

/** What a screen reader says of an answer. @param {Answer} answer @returns {Child[]} */
export function spokenAnswer(answer) {
  /** @param {Phrase} heading @param {string[]} titles */
  const list = (heading, titles) => (titles.length ? ` ${say(heading)}: ${titles.join("; ")}` : "");
  const suggested = suggestionsOf(answer).map(({ title }) => title);
  return [
    say("answer"),
    ...paragraphsOf(answer).map(({ text, lang }) => h("span", { lang }, ` ${text}`)),
    list("sources", answer.citations.map(titleOf)),
    list("suggestions", suggested),
  ];
}
