// The languages that a bot can have texts in, and the fields for one text's translations.

/** @import { Stock, Translations } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { select, textArea } from "../lib/forms.js";
import { button, hint } from "../lib/ui.js";

const NAMES = new Intl.DisplayNames("en", { type: "language" });
const FIELD = "translations.";

/** @returns {Promise<Stock>} */
export const stockTexts = () => get("/console/stock");

/** Browsers call `tl` Filipino, and the widget Tagalog. @param {string} code */
export const languageName = (code) => (code === "tl" ? "Tagalog" : (NAMES.of(code) ?? code));

/** For a menu: codes with their names, in the names' order. @param {string[]} codes */
export const languageChoices = (codes) =>
  codes.map((code) => [code, languageName(code)]).sort(([, a], [, b]) => a.localeCompare(b));

/** @param {string[]} codes */
export const languageList = (codes) =>
  languageChoices(codes)
    .map(([, name]) => name)
    .join(", ");

/** The attributes of text in a language. @param {string} code */
export const writtenIn = (code) => ({ lang: code, dir: "auto" });

/** Which languages a text also comes in, if any. @param {Translations} [translations] */
export function alsoIn(translations = {}) {
  const codes = Object.keys(translations);
  return codes.length > 0 && hint(`Translated into ${languageList(codes)}.`);
}

/**
 * A field for each translation that a text has, and a way to add another.
 * @param {Stock} stock @param {Translations} translations @param {number} maxlength
 * @param {(code: string) => string | undefined} [startingText] What a new field holds at first.
 */
export function translationFields(stock, translations, maxlength, startingText) {
  const field = (/** @type {string} */ code, /** @type {string} */ text) =>
    textArea(`In ${languageName(code)}`, { name: FIELD + code, rows: 3, maxlength, ...writtenIn(code) }, text);
  const menu = select("Language to add", "language", languageChoices(stock.languages), "es");

  function add() {
    const code = /** @type {HTMLSelectElement} */ (menu.querySelector("select")).value;
    const control = () => /** @type {HTMLElement | null} */ (fields.querySelector(`[name="${FIELD}${code}"]`));
    if (!control()) adder.before(field(code, startingText?.(code) ?? ""));
    control()?.focus();
  }

  const adder = h("div", { class: "inline narrow" }, menu, button("Add a translation", add));
  const advice = "A visitor who writes in one of these languages gets that text. To remove one, empty its field.";
  const existing = Object.entries(translations).map(([code, text]) => field(code, text));
  const fields = h("fieldset", { class: "spaced" }, h("legend", {}, "Translations"), hint(advice), existing, adder);
  return fields;
}

/** @param {Values} values @returns {Translations} */
export function readTranslations(values) {
  const names = [...values.keys()].filter((name) => name.startsWith(FIELD) && values.text(name));
  return Object.fromEntries(names.map((name) => [name.slice(FIELD.length), values.text(name)]));
}
