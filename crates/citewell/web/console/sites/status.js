// Plain words for the states of websites, their runs and their pages.

/** @import { Crawl, CrawlPage, Source } from "../lib/types.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Tone } from "../lib/ui.js" */
import { count } from "../lib/format.js";
import { badge, notice } from "../lib/ui.js";
import { shortUrl } from "../lib/urls.js";

/** @typedef {Record<string, [tone: Tone, label: string, advice?: string]>} Wording */

/** In the order of the chart. @type {Wording} */
export const OUTCOMES = {
  indexed: ["good", "New or changed"],
  unchanged: ["good", "Unchanged"],
  pending: ["info", "Waiting"],
  http_error: ["bad", "Error from the site"],
  unreachable: ["bad", "No answer", "The next refresh tries again."],
  failed: ["bad", "Unreadable", "Publish a copy whose text can be selected, or upload one."],
  blocked_address: ["bad", "Private address"],
  needs_javascript: ["warn", "Needs a browser", "Turn on “Pages built by scripts” in the advanced options."],
  not_reached: ["warn", "Not reached", "Raise the page limit or the link depth in the advanced options."],
  robots: ["warn", "robots.txt or noindex", "Your webmaster can change what the site allows."],
  too_large: ["warn", "Too large", "Split it into smaller files."],
  no_text: ["warn", "No text"],
  out_of_scope: ["plain", "Left out"],
  unsupported: ["plain", "Not a document"],
  duplicate: ["plain", "Same as another page"],
};

/** What became of a page's document, the most pressing first. @type {Wording} */
export const CHANGES = {
  held: ["warn", "Removal held"],
  failing: ["warn", "Failing, but still in use"],
  removed: ["plain", "Removed"],
  changed: ["good", "Changed"],
  added: ["good", "Added"],
};

/** Closer words than its outcome's, where there are any. @param {CrawlPage} page @returns {Wording[string]} */
export function pageWording({ outcome, change, detail, http_status: status, found_on: from }) {
  if (change === "added" || change === "changed") return CHANGES[change];
  if (detail?.startsWith("It is blocked.")) return ["plain", "Blocked"];
  if (detail?.startsWith("robots.txt answered")) return OUTCOMES.unreachable;
  if (outcome !== "http_error") return OUTCOMES[outcome] ?? ["plain", outcome];
  if (status === 401 || status === 403) return ["warn", "Closed to the public"];
  if (status !== 404 && status !== 410) return ["bad", "Error from the site", "The next refresh tries again."];
  return from
    ? ["bad", "Broken link", "Mend or remove the link on the page where it was found."]
    : ["bad", "Not found"];
}

/** @type {Wording} */
const RUN_STATES = {
  processing: ["info", "Reading"],
  completed: ["good", "Finished"],
  completed_with_errors: ["warn", "Finished, with errors"],
  failed: ["bad", "Failed"],
};

/** @type {Wording} */
const ATTENTION = {
  run_failed: ["bad", "Last refresh failed", "Answers may be out of date until a refresh succeeds."],
  nothing_found: ["bad", "No pages found", "Check the address, and see what came of it in the list of pages."],
  site_down: [
    "bad",
    "Your site did not answer",
    "It was down, or showed a notice in place of its pages. Nothing was removed, and the next refresh tries again.",
  ],
  pages_failing: ["bad", "Most pages failed", "Their old text stays in use. The list of pages says what went wrong."],
  removals_held: [
    "warn",
    "Removals held",
    "Much of the site seems to be gone or is now left out, which may be a mistake, so those pages are still in use. " +
      "Remove or keep them under “What changed”, or let a refresh a day later remove those that are still gone.",
  ],
  page_limit: ["warn", "Page limit reached", "Some pages were not read. Raise the page limit in the advanced options."],
  stopped: ["plain", "Stopped", "The last refresh was stopped before its end. The pages that it had read are in use."],
};

/** @type {Record<number, string>} */
export const SCHEDULES = { 60: "Every hour", 360: "Every 6 hours", 1440: "Every day", 10080: "Every week" };

/** @param {number} minutes */
export const scheduleName = (minutes) => SCHEDULES[minutes] ?? `Every ${count(minutes, "minute")}`;

/** @param {{seed_urls: string[]}} site */
export const siteName = ({ seed_urls: [first, ...others] }) =>
  shortUrl(first) + (others.length ? ` and ${others.length} more` : "");

/** @param {Wording} wording @param {string} state */
export function stateBadge(wording, state) {
  const [tone, label] = wording[state] ?? ["plain", state];
  return badge(tone, label);
}

/** @param {Crawl} crawl */
export const runBadge = ({ status, needs_attention: state }) =>
  state && state !== "run_failed" ? stateBadge(ATTENTION, state) : stateBadge(RUN_STATES, status);

/** @param {Source} source */
export function healthBadge({ needs_attention: state, paused }) {
  if (paused) return badge("plain", "Paused");
  return state ? stateBadge(ATTENTION, state) : badge("good", "On schedule");
}

/** @param {Source} source @param {Child[]} more */
export function attentionNotice({ needs_attention: state }, ...more) {
  if (!state) return null;
  const [tone, label, advice] = ATTENTION[state];
  return notice(tone, `${label}.`, advice, ...more);
}
