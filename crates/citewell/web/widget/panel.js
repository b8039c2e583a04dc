// The launcher and the panel: their parts, and how they open and close.

/** @import { Child } from "./dom.js" */
/** @import { Bot } from "./server.js" */
import { h, unseen, writtenIn } from "./dom.js";
import { LANGUAGES, labels, reword, say, wording } from "./labels.js";
import { withAddresses } from "./links.js";
import { SMALL_SCREEN, addStyles, carriesWhiteText } from "./styles.js";
import { options } from "./tag.js";

const HOST_TAG = "citewell-widget";
const MAX_QUESTION = 2000;

const title = h("h2", { id: "title" }, wording("name"));
const cross = h("span", { "aria-hidden": "true" }, "✕");
const closer = h("button", { click: () => panel.close() }, cross, unseen(wording("close")));
const header = h("div", { class: "top" }, h("div", {}, title, h("p", { id: "kind" }, wording("automated"))), closer);

const contactButton = h("button", { id: "reach", class: "quiet", "aria-controls": "contact" }, wording("contact"));
const languageOptions = Object.entries(LANGUAGES).map(([lang, name]) => h("option", { value: lang, lang }, name));
export const languageMenu = h("select", {}, ...languageOptions);
const tools = h("div", { class: "tools" }, contactButton, languageMenu);

const contact = h("div", {}, h("p", {}, wording("noContact")));
const emergency = h("p");
const cardRole = { role: "group", "aria-labelledby": "reach", tabindex: "0" };
const contactCard = h("div", { id: "contact", class: "contact", ...cardRole }, contact, emergency);

const greeting = h("p", { id: "greeting", class: "message", hidden: "" });
const disclaimer = h("p", { id: "disclaimer", class: "disclaimer", hidden: "" });
export const starters = h("div", { class: "starters", role: "group", "aria-labelledby": "offer", hidden: "" });
// Not role="log", which would read out every piece of a streamed answer.
export const log = h("div", { class: "log", role: "group", tabindex: "0" }, greeting, disclaimer, starters);
const announcer = h("div", { class: "unseen", role: "status" });

const typing = { autocomplete: "off", maxlength: `${MAX_QUESTION}`, enterkeyhint: "send", dir: "auto" };
export const input = h("input", { id: "question", ...typing });
export const sender = h("button", {}, wording("send"));
export const form = h("form", {}, h("label", { for: "question" }, wording("question")), h("div", {}, input, sender));

const panelNames = { "aria-labelledby": "title", "aria-describedby": "kind greeting disclaimer" };
const panel = h("dialog", panelNames, header, tools, contactCard, log, form, announcer);
export const launcher = h("button", { class: "launcher", "aria-haspopup": "dialog" }, wording("open"));
const widget = h("div", { class: options.position === "left" ? "widget left" : "widget" }, launcher, panel);

const smallScreen = matchMedia(SMALL_SCREEN);

/** A new node each time, so that the same words twice are still heard twice. @param {Child[]} words */
export const announce = (...words) => announcer.replaceChildren(h("p", {}, ...words));

export const emergencyAdvice = () => withAddresses(say("emergency"), true);

export function showLabels() {
  Object.assign(widget, writtenIn(labels.lang));
  reword(widget);
  log.setAttribute("aria-label", say("conversation"));
  languageMenu.setAttribute("aria-label", say("language"));
  languageMenu.value = labels.lang;
  emergency.replaceChildren(...emergencyAdvice());
}

/** @param {HTMLElement} element @param {string} text @param {string} lang */
function showText(element, text, lang) {
  Object.assign(element, writtenIn(lang), { hidden: !text });
  element.replaceChildren(...withAddresses(text));
}

/** @param {Bot} bot @param {(question: string) => void} onStarter */
export function showBot(bot, onStarter) {
  const { languages } = bot;
  title.replaceChildren(h("bdi", {}, bot.name));
  showText(greeting, bot.greeting, languages.greeting);
  showText(disclaimer, bot.disclaimer, languages.disclaimer);
  const details = h("p", writtenIn(languages.contact), ...withAddresses(bot.contact));
  contact.replaceChildren(bot.contact ? details : h("p", {}, wording("noContact")));
  const offers = bot.starters.map((question) =>
    h("button", { class: "quiet", ...writtenIn(languages.starters), click: () => onStarter(question) }, question),
  );
  starters.replaceChildren(h("strong", { id: "offer" }, wording("starters")), ...offers);
  starters.hidden = !offers.length;
}

/** @param {boolean} isShown */
function showContact(isShown) {
  contactCard.hidden = !isShown;
  contactButton.setAttribute("aria-expanded", `${isShown}`);
}

export function showPanel() {
  // Where the panel covers the page, the keyboard must not wander behind it.
  if (smallScreen.matches) panel.showModal();
  else panel.show();
  launcher.hidden = true;
  input.focus();
}

export function mount() {
  if (document.querySelector(HOST_TAG)) return;
  const host = document.createElement(HOST_TAG);
  const root = host.attachShadow({ mode: "open" });
  addStyles(root);
  if (options.color && carriesWhiteText(options.color)) widget.style.setProperty("--accent", options.color);
  showContact(false);
  root.append(widget);
  document.body.append(host);
  // In the top layer, a transform on the page's body cannot carry it out of its corner.
  widget.popover = "manual";
  widget.showPopover?.();
}

contactButton.addEventListener("click", () => showContact(contactCard.hidden));
// Zooming in makes the screen small, and a dialog becomes modal only by being opened again.
smallScreen.addEventListener("change", () => {
  if (!panel.open) return;
  panel.close();
  showPanel();
});
panel.addEventListener("close", () => {
  if (panel.open) return;
  launcher.hidden = false;
  launcher.focus();
});
panel.addEventListener("keydown", (event) => {
  // To the page, typing in a shadow root does not look like typing, and could set off its shortcuts.
  event.stopPropagation();
  if (event.key === "Escape" && !event.isComposing) panel.close();
});
