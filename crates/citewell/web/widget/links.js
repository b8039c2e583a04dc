// Making links. Whatever the server sends, only http(s), mailto: and tel: addresses become one.

/** @import { Child } from "./dom.js" */
/** @import { PageLink } from "./server.js" */
import { h } from "./dom.js";
import { say } from "./labels.js";

/** A stretch of a text, and the node that takes its place. @typedef {{start: number, end: number, node: Child}} Span */

// A web address ends at the first letter of another script, since Chinese and Korean put no space after it.
const PATH = String.raw`[\p{Script=Latin}\d\-._~:/?#@!$&'()*+,;=%]`;
const EMAIL = String.raw`[\w.+'-]+@[\w-]+(?:\.[\w-]+)+`;
const HOST = String.raw`www(?:\.[\w-]+){2,}|(?:[\w-]+\.)+(?:gov|org|com|net|edu|us)\b`;
const WEB = String.raw`https?://${PATH}+|(?:${HOST})(?:[/?#]${PATH}*)?`;
const PHONE = String.raw`(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\+\d(?:[ .-]?\d){7,14}`;
const ADDRESS = new RegExp(`(?<email>${EMAIL})|(?<web>${WEB})|(?<phone>${PHONE})|(?<hotline>911|988)`, "giu");

/** A link, or `text` alone if `url` may not be one. @param {string | null} url @param {string} text @param {string} [name] */
export function linkTo(url, text, name = text) {
  if (url && /^(mailto|tel):/i.test(url)) return h("a", { href: url, dir: "auto" }, text);
  if (!url || !/^https?:\/\//i.test(url)) return text;
  const attributes = { href: url, target: "_blank", rel: "noopener noreferrer", dir: "auto" };
  return h("a", { ...attributes, "aria-label": `${name} ${say("newTab")}` }, text);
}

/** Whether a stretch is no part of a longer word or number, such as a case's. @param {string} text @param {number} start @param {number} end */
const standsAlone = (text, start, end) =>
  !/[\w$]$|\w-$/.test(text.slice(Math.max(0, start - 2), start)) && !/^-?\w/.test(text.slice(end, end + 2));

/** Without the sentence's punctuation, or a bracket that was opened before it. @param {string} address @returns {string} */
function trimmed(address) {
  const bare = address.replace(/[.,;:!?'*]+$/, "");
  const closesTooMuch = bare.endsWith(")") && bare.split(")").length > bare.split("(").length;
  return closesTooMuch ? trimmed(bare.slice(0, -1)) : bare;
}

/** @param {string} written @param {Record<string, string | undefined>} kind */
function urlOf(written, { email, web }) {
  if (email) return `mailto:${written}`;
  if (web) return /^https?:\/\//i.test(written) ? written : `https://${written}`;
  return `tel:${written.replace(/[^+\d]/g, "")}`;
}

/** `text`, with each span's node in its place. Of two that overlap, the first is kept. @param {string} text @param {Span[]} spans */
export function withSpans(text, spans) {
  /** @type {Child[]} */
  const children = [];
  let done = 0;
  for (const { start, end, node } of [...spans].sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    children.push(text.slice(done, start), node);
    done = end;
  }
  return [...children, text.slice(done)];
}

/**
 * The staff's text, with its web addresses, e-mail addresses and phone numbers as links.
 * @param {string} text
 * @param {boolean} [isUrgent] Only then do 911 and 988 dial: elsewhere they may be a room or a house.
 */
export function withAddresses(text, isUrgent = false) {
  /** @type {Span[]} */
  const spans = [];
  for (const { 0: found, index: start, groups: kind = {} } of text.matchAll(ADDRESS)) {
    const written = trimmed(found);
    const end = start + written.length;
    if (!standsAlone(text, start, end) || (kind.hotline && !isUrgent)) continue;
    spans.push({ start, end, node: linkTo(urlOf(written, kind), written) });
  }
  return withSpans(text, spans);
}

/** Where a page's link stands in a quotation. Null unless its words are there just once. @param {string} text @param {PageLink} link @returns {Span | null} */
export function spanOf(text, link) {
  const start = text.indexOf(link.text);
  const end = start + link.text.length;
  const isSure = start >= 0 && start === text.lastIndexOf(link.text) && standsAlone(text, start, end);
  return isSure ? { start, end, node: linkTo(link.url, link.text) } : null;
}
