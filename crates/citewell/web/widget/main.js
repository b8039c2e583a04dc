// citewell's chat widget: the conversation. The server joins this folder's modules into `/widget.js`.

/** @import { Bot, Message } from "./server.js" */
import { h, unseen, writtenIn } from "./dom.js";
import { fetchLabels, labels, languageOf, say, wording } from "./labels.js";
import { form, input, languageMenu, launcher, log, sender, starters } from "./panel.js";
import { announce, emergencyAdvice, mount, showBot, showLabels, showPanel } from "./panel.js";
import { answerNodes, isCrisis, spokenAnswer } from "./reply.js";
import { Trouble, fetchBot, streamAnswer } from "./server.js";
import { options } from "./tag.js";

/** The server looks eight of the visitor's turns back for a subject. */
const MESSAGES_SENT = 16;
/** Longer than the server waits for a language model, so that the quoted answer still arrives. */
const TIME_LIMIT_MS = 200_000;
const CANCELLED = new Trouble("cancelled", "The visitor canceled the question.");

/** The page's language, or the one that the visitor chose. A bot may have texts in it even if the widget has none. */
let chosenLanguage = "";
/** The same, until an answer says which language the visitor writes in. */
let languageHint = "";
/** @type {Bot | undefined} */
let bot;
/** Kept in memory alone: a court's visitors often share computers. @type {Message[]} */
let earlier = [];

const loadFailure = h("div", { class: "message" });

/** @param {string} lang */
async function chooseLanguage(lang) {
  chosenLanguage = lang;
  languageHint = lang;
  const fetched = await fetchLabels(lang);
  if (lang !== chosenLanguage) return;
  Object.assign(labels, fetched);
  showLabels();
}

/** A visitor who gets no answer may be in danger, and nothing has read their message. @param {unknown} error @param {HTMLElement} message */
function showTrouble(error, message) {
  const phrase = error instanceof Trouble ? error.phrase : "failed";
  const isFault = error !== CANCELLED;
  if (isFault) console.warn("citewell widget:", error);
  const words = h("p", writtenIn(labels.lang), say(phrase), ...(isFault ? [" ", ...emergencyAdvice()] : []));
  message.classList.toggle("trouble", isFault);
  message.replaceChildren(words);
  announce(words.textContent);
}

/** @param {AbortSignal} signal */
async function loadBot(signal) {
  const asked = chosenLanguage;
  const loaded = await fetchBot(asked, signal);
  if (asked !== chosenLanguage) return loaded;
  loadFailure.remove();
  showBot(loaded, askStarter);
  bot = loaded;
  return loaded;
}

async function greet() {
  try {
    const { greeting, disclaimer, languages } = await loadBot(AbortSignal.timeout(TIME_LIMIT_MS));
    if (log.querySelector(".asked")) return;
    // The greeting comes too late to be read as the dialog's description.
    announce(
      h("span", { lang: languages.greeting }, greeting),
      " ",
      h("span", { lang: languages.disclaimer }, disclaimer),
    );
  } catch (error) {
    showTrouble(error, log.appendChild(loadFailure));
  }
}

/** @param {string} question @param {AbortSignal} signal @param {(textSoFar: string) => void} onText */
async function answerTo(question, signal, onText) {
  const messages = [...earlier.slice(-MESSAGES_SENT), { role: "user", content: question }];
  const model = (bot ?? (await loadBot(signal))).id;
  const answer = await streamAnswer({ model, messages, language: languageHint }, signal, onText);
  earlier = [...messages, { role: "assistant", content: answer.content }];
  languageHint = answer.language;
  return answer;
}

/** @param {string} question */
async function ask(question) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIME_LIMIT_MS);
  const asked = h("p", { class: "message asked" }, unseen(wording("you"), " "), h("bdi", {}, question));
  const textSoFar = h("p", { dir: "auto" }, wording("searching"));
  const canceller = h("button", { class: "quiet", click: () => request.abort(CANCELLED) }, wording("cancel"));
  const reply = h("div", { class: "message" }, textSoFar, canceller);
  /** Scrolls no further than the question, so that a long answer is read from its start. */
  const follow = () => log.scrollTo({ top: asked.offsetTop - 8 });

  starters.remove();
  sender.setAttribute("aria-disabled", "true");
  log.append(asked, reply);
  follow();
  try {
    const answer = await answerTo(question, request.signal, (text) => {
      textSoFar.textContent = text;
      follow();
    }).finally(() => canceller.matches(":focus") && input.focus());
    reply.classList.toggle("crisis", isCrisis(answer));
    reply.replaceChildren(...answerNodes(answer));
    announce(...spokenAnswer(answer));
  } catch (error) {
    // Half an answer could mislead, so none of it stays. The question is put back, ready to be sent again.
    showTrouble(request.signal.reason ?? error, reply);
    input.value ||= question;
  }
  clearTimeout(timer);
  sender.removeAttribute("aria-disabled");
  follow();
}

/** @param {string} question */
function askStarter(question) {
  // Its button is about to go. In the question's field, the focus would bring a phone's keyboard over the answer.
  log.focus();
  ask(question);
}

launcher.addEventListener("click", () => {
  showPanel();
  if (!bot) greet();
});
languageMenu.addEventListener("change", () => chooseLanguage(languageMenu.value).then(greet));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const question = input.value.trim();
  if (!question || sender.hasAttribute("aria-disabled")) return;
  input.value = "";
  ask(question);
});

const start = () => chooseLanguage(languageOf(options.lang ?? document.documentElement.lang)).then(mount);
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
