// Plain words for the states of websites, their runs and their pages.

/** @import { Source } from "../lib/types.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Tone } from "../lib/ui.js" */
import { count } from "../lib/format.js";
import { badge, notice } from "../lib/ui.js";
import { shortUrl } from "../lib/urls.js";

/** @typedef {Record<string, [tone: Tone, label: string, advice?: string]>} Wording */

/** In the order of the chart. @type {Wording} */
export const OUTCOMES = {
  indexed: ["good", "Added"],
  unchanged: ["good", "Unchanged"],
  pending: ["info", "Waiting"],
  http_error: ["bad", "Broken link", "Mend or remove the link on the page where it was found."],
  unreachable: ["bad", "No answer", "The next refresh tries again."],
  failed: ["bad", "Unreadable", "Publish a copy whose text can be selected, or upload one."],
  blocked_address: ["bad", "Private address"],
  needs_javascript: ["warn", "Needs a browser", "Turn on “Pages built by scripts” in the advanced options."],
  not_reached: ["warn", "Not reached", "Raise the page limit or the link depth in the advanced options."],
  robots: ["warn", "Forbidden by robots.txt", "Your webmaster can change the site's robots.txt file."],
  too_large: ["warn", "Too large", "Split it into smaller files."],
  no_text: ["warn", "No text"],
  out_of_scope: ["plain", "Left out"],
  unsupported: ["plain", "Not a document"],
  duplicate: ["plain", "Same as another page"],
};

/** @type {Wording} */
export const RUN_STATES = {
  processing: ["info", "Reading"],
  completed: ["good", "Finished"],
  completed_with_errors: ["warn", "Finished, with errors"],
  failed: ["bad", "Failed"],
};

/** @type {Wording} */
const ATTENTION = {
  run_failed: ["bad", "Last refresh failed", "Answers may be out of date until a refresh succeeds."],
  nothing_found: ["bad", "No pages found", "Check the address, and see what came of it in the list of pages."],
  removals_held: [
    "warn",
    "Removals held",
    "Over half of the site seemed to be gone, which often means an outage, so those pages were kept. " +
      "A refresh a day or more later removes any that are still gone.",
  ],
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

/** @param {Source} source */
export const healthBadge = ({ needs_attention: state }) =>
  state ? stateBadge(ATTENTION, state) : badge("good", "On schedule");

/** @param {Source} source @param {Child[]} more */
export function attentionNotice({ needs_attention: state }, ...more) {
  if (!state) return null;
  const [tone, label, advice] = ATTENTION[state];
  return notice(tone, `${label}.`, advice, ...more);
}
