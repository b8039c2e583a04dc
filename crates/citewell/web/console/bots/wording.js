// What a bot says of itself, in each language: greeting, starter questions, contact details and the like.

/** @import { Bot, Stock, Visit, Wording } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { keepingDraft } from "../lib/drafts.js";
import { form, inlineForm, select, textArea } from "../lib/forms.js";
import { card, hint, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";
import { languageChoices, languageList, languageName, stockTexts, writtenIn } from "./languages.js";
import { SAVED, changes, saveChange, saveFields } from "./save.js";

const STARTERS = { most: 6, longest: 200 };

/** @type {[name: keyof Wording, label: string, purpose: string][]} */
const TEXTS = [
  ["greeting", "Greeting", "The first thing that a visitor reads."],
  ["disclaimer", "Disclaimer", "Shown under the greeting."],
  ["starters", "Starter questions", `One a line, up to ${STARTERS.most}. A visitor can ask one with a click.`],
  [
    "contact",
    "Contact details",
    "Shown under “Contact us”, and to a visitor who asks for a person. Phone numbers, e-mail and web addresses become links.",
  ],
  ["fallback", "When it has no answer", "The nearest pages are listed after it."],
];

/** @param {Values} values @returns {Wording} */
const readWording = (values) => ({
  greeting: values.text("greeting"),
  disclaimer: values.text("disclaimer"),
  starters: values.lines("starters", STARTERS),
  contact: values.text("contact"),
  fallback: values.text("fallback"),
});

/** @param {keyof Wording} name */
const shapeOf = (name) => ({ name, maxlength: 2000, rows: ["starters", "contact"].includes(name) ? 4 : 2 });

function saved() {
  toast(SAVED);
  go();
}

/** @param {Bot} bot @param {Stock} stock */
function mainWording(bot, stock) {
  const save = (/** @type {Values} */ values) => saveFields(bot, changes(bot, readWording(values))).then(saved);
  const fields = TEXTS.map(([name, label, purpose]) =>
    textArea(label, { ...shapeOf(name), required: name === "fallback" }, bot[name], purpose),
  );
  const alsoStock = Object.keys(stock.texts).filter((code) => code !== "en");
  const advice = hint(
    `Until you change them, the standard texts are also given in ${languageList(alsoStock)}. `,
    "A text of your own is shown to everyone as you wrote it, unless you translate it.",
  );
  return card("Main wording", advice, keepingDraft(form("Save changes", save, fields)));
}

/** What visitors get where there is no translation. @param {Bot} bot @param {Stock} stock @param {string} code @param {keyof Wording} name */
function untranslated(bot, stock, code, name) {
  const standard = bot[name] === stock.texts.en[name] && stock.texts[code]?.[name];
  if (standard) return `If this is empty, they get the standard translation: “${standard}”`;
  const main = [bot[name]].flat().join(" · ");
  return main ? `If this is empty, they get the main wording: “${main}”` : "The main wording has none.";
}

/** @param {Bot} bot @param {Stock} stock @param {string} code */
function translatedWording(bot, stock, code) {
  const own = bot.translations[code] ?? {};
  const shown = Object.fromEntries(TEXTS.map(([name]) => [name, own[name] ?? (name === "starters" ? [] : "")]));

  /** @param {Values} values */
  async function save(values) {
    const edits = Object.entries(changes(shown, readWording(values)));
    await saveChange(bot, ({ translations }) => {
      // An empty field stands for no translation.
      const edited = Object.fromEntries(edits.map(([name, text]) => [name, text.length ? text : null]));
      translations[code] = { ...translations[code], ...edited };
      if (Object.values(translations[code]).every((text) => text === null)) delete translations[code];
      return { translations };
    });
    saved();
  }

  const fields = TEXTS.map(([name, label]) =>
    textArea(label, { ...shapeOf(name), ...writtenIn(code) }, shown[name], untranslated(bot, stock, code, name)),
  );
  const language = languageName(code);
  const advice = hint(
    `For visitors who use ${language}. A computer made the standard translations, so have them checked.`,
  );
  return card(`Wording in ${language}`, advice, keepingDraft(form("Save changes", save, fields)));
}

/** @param {Bot} bot @param {Visit} visit */
export async function wordingTab(bot, { query }) {
  const stock = await stockTexts();
  const translated = Object.keys(bot.translations);
  // The main wording serves for English.
  const others = stock.languages.filter((code) => code !== "en" || translated.includes(code));
  const code = others.find((code) => code === query.get("language"));
  const menu = select("Language", "language", [["", "Main wording"], ...languageChoices(others)], code ?? "");
  const chooser = inlineForm(
    "Show",
    (values) => go(`#/bots/${bot.id}/wording?language=${values.text("language")}`),
    menu,
  );
  chooser.classList.add("narrow");
  const have = translated.length > 0 && hint(`You have written texts in ${languageList(translated)}.`);
  return [card(null, chooser, have), code ? translatedWording(bot, stock, code) : mainWording(bot, stock)];
}
