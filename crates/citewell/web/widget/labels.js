// The widget's own words. The script has the English ones, and fetches those of one other language from `labels/`.

import { h } from "./dom.js";
import { serverUrl } from "./tag.js";

/** @typedef {keyof typeof ENGLISH} Phrase */

const ENGLISH = {
  open: "Ask a question",
  name: "Assistant",
  automated: "Automated assistant, not a person",
  close: "Close the chat",
  language: "Language",
  contact: "Contact us",
  noContact: "To reach a person, please call or visit the office.",
  emergency: "In an emergency, call 911.",
  conversation: "Conversation",
  starters: "You could ask",
  question: "Your question",
  send: "Send",
  cancel: "Cancel",
  cancelled: "The question was canceled.",
  you: "You:",
  answer: "Automated answer:",
  searching: "Looking for an answer…",
  more: "Show more",
  less: "Show less",
  sources: "Sources",
  source: "Source",
  suggestions: "These pages may help",
  page: "page",
  newTab: "(opens a new tab)",
  tooFast: "That was a lot of questions at once. Please wait a minute, then ask again.",
  usedUp: "The assistant has reached its limit for today. Please try tomorrow, or contact the office.",
  failed: "Sorry, something went wrong. Please try again in a moment.",
  unavailable: "The assistant is not available on this page. Please contact the office.",
};

/** The languages that have labels, each under its own name. */
export const LANGUAGES = {
  en: "English",
  es: "Español",
  zh: "中文",
  vi: "Tiếng Việt",
  ko: "한국어",
  tl: "Tagalog",
  ru: "Русский",
  ar: "العربية",
};

const LABELS_TIME_LIMIT_MS = 5000;

/** @type {{lang: string, words: Record<Phrase, string>}} */
export const labels = { lang: "en", words: ENGLISH };

/** The ISO 639-1 code in a tag such as `es-MX`. Pages in Tagalog often say `fil`. @param {string} tag */
export const languageOf = (tag) => tag.toLowerCase().split(/[-_]/)[0].replace(/^fil$/, "tl");

/** English ones if the language has none, or they cannot be had. @param {string} lang @returns {Promise<typeof labels>} */
export async function fetchLabels(lang) {
  if (lang !== "en" && Object.hasOwn(LANGUAGES, lang)) {
    try {
      const response = await fetch(serverUrl(`widget/labels/${lang}.json`), {
        credentials: "omit",
        referrerPolicy: "no-referrer",
        signal: AbortSignal.timeout(LABELS_TIME_LIMIT_MS),
      });
      if (response.ok) return { lang, words: await response.json() };
    } catch (error) {
      console.warn("citewell widget:", error);
    }
  }
  return { lang: "en", words: ENGLISH };
}

/** @param {Phrase} phrase */
export const say = (phrase) => labels.words[phrase];

/** Words that follow a change of language. @param {Phrase} phrase */
export const wording = (phrase) => h("span", { "data-phrase": phrase }, say(phrase));

/** Puts every `wording` under `root` into the labels' present language. @param {Element} root */
export function reword(root) {
  for (const element of root.querySelectorAll("[data-phrase]")) {
    const phrase = /** @type {Phrase} */ (element.getAttribute("data-phrase"));
    element.textContent = say(phrase);
  }
}
