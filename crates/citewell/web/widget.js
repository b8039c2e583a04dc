// citewell's chat widget. It is one classic script, so that a site needs one tag and makes one request.
(() => {
  "use strict";

  /** @typedef {{index: number, link: string | null, title: string | null, source_filename: string, page: number | null}} Citation */
  /** @typedef {{id: string, name: string, greeting: string, disclaimer: string}} Bot */
  /** @typedef {keyof typeof WORDS.en} Phrase */

  const WORDS = {
    en: {
      open: "Ask a question",
      name: "Assistant",
      automated: "Automated assistant, not a person",
      close: "Close the chat",
      conversation: "Conversation",
      question: "Your question",
      send: "Send",
      you: "You:",
      answer: "Automated answer:",
      searching: "Looking for an answer…",
      sources: "Sources",
      source: "Source",
      page: "page",
      newTab: "(opens a new tab)",
      tooFast: "That was a lot of questions at once. Please wait a minute, then ask again.",
      usedUp: "The assistant has reached its limit for today. Please try tomorrow, or contact the office.",
      failed: "Sorry, something went wrong. Please try again in a moment.",
      unavailable: "The assistant is not available on this page. Please contact the office.",
    },
    es: {
      open: "Haga una pregunta",
      name: "Asistente",
      automated: "Asistente automático, no una persona",
      close: "Cerrar el chat",
      conversation: "Conversación",
      question: "Su pregunta",
      send: "Enviar",
      you: "Usted:",
      answer: "Respuesta automática:",
      searching: "Buscando una respuesta…",
      sources: "Fuentes",
      source: "Fuente",
      page: "página",
      newTab: "(se abre en otra pestaña)",
      tooFast: "Son muchas preguntas seguidas. Espere un minuto y vuelva a preguntar.",
      usedUp: "El asistente llegó a su límite de hoy. Inténtelo mañana o comuníquese con la oficina.",
      failed: "Lo sentimos, algo salió mal. Vuelva a intentarlo en un momento.",
      unavailable: "El asistente no está disponible en esta página. Comuníquese con la oficina.",
    },
  };

  const TAG = "citewell-widget";
  const SMALL_SCREEN = "(max-width: 480px), (max-height: 480px)";
  const MESSAGES_SENT = 12;
  const MAX_QUESTION = 2000;
  const TIME_LIMIT_MS = 180_000;

  // Sizes are in em, because rem would follow the host page. Only !important here outranks the page's rules for the host.
  const STYLES = `
    :host { all: initial !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    .widget { --accent: #14284b; direction: ltr; color: #1b2433; overflow-wrap: anywhere;
      font: 1em/1.45 system-ui, "Segoe UI", Roboto, Arial, sans-serif; }
    .launcher, dialog { position: fixed; inset: auto 1em 1em auto; z-index: 2147483000; box-shadow: 0 6px 28px #0004; }
    .left .launcher, .left dialog { inset: auto auto 1em 1em; }
    button, input { font: inherit; }
    button { min-height: 2.75em; padding: 0 1em; border: 1px solid transparent; border-radius: .5em;
      background: var(--accent); color: #fff; font-weight: 600; white-space: nowrap; cursor: pointer; }
    button:hover { text-decoration: underline; }
    button[aria-disabled] { opacity: .65; cursor: progress; }
    :focus-visible { outline: 3px solid #1d4f9c; outline-offset: 1px; }
    .launcher { padding: .75em 1.35em; border: 2px solid #fff; border-radius: 2em; }
    dialog { width: 25em; height: 38em; max-width: calc(100% - 2em); max-height: calc(100% - 2em); margin: 0; padding: 0;
      border: 1px solid #c9cdd4; border-radius: .8em; background: #fff; color: inherit; overflow: auto; }
    dialog[open] { display: flex; flex-direction: column; }
    h2, p, ul { margin: 0; padding: 0; }
    .top { display: flex; align-items: center; padding: .7em .4em .7em 1em; background: var(--accent); color: #fff; }
    .top div { flex: 1; min-width: 0; }
    .top h2 { font-size: 1.05em; }
    .top p { font-size: .78em; }
    .top button { min-width: 2.75em; padding: 0 .5em; font-size: .875em; }
    .top :focus-visible { outline-color: #fff; outline-offset: -3px; }
    .log { position: relative; display: flex; flex: 1; flex-direction: column; gap: .7em; min-height: 5em; padding: 1em;
      overflow-y: auto; overscroll-behavior: contain; outline-offset: -3px; }
    .message { max-width: 92%; padding: .6em .85em; border: 1px solid transparent; border-radius: .8em .8em .8em .2em;
      align-self: flex-start; background: #f0f2f5; font-size: .94em; white-space: pre-wrap; }
    .asked { align-self: flex-end; border-radius: .8em .8em .2em; background: var(--accent); color: #fff; }
    .trouble { background: #fce9e7; color: #7d1a14; }
    .disclaimer { padding: .5em .75em; border-left: 3px solid #b57d0e; background: #fcf5e3; font-size: .82em; white-space: pre-wrap; }
    .sources { margin-top: .6em; padding-top: .5em; border-top: 1px solid #c9cdd4; font-size: .9em; }
    .sources li { margin-top: .25em; list-style: none; }
    a { color: #1d4f9c; }
    form { padding: .6em 1em 1em; border-top: 1px solid #dfe1e5; }
    form div { display: flex; gap: .5em; margin-top: .25em; }
    label { font-size: .82em; font-weight: 600; }
    input { flex: 1; min-width: 0; padding: 0 .7em; border: 1px solid #7d8696; border-radius: .5em; background: #fff; color: inherit; }
    .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
    dialog > .unseen { top: 0; }
    @media ${SMALL_SCREEN} {
      .widget dialog { inset: 0; width: 100%; height: 100%; max-width: none; max-height: none; border: 0; border-radius: 0; }
    }
    @media print { .widget { display: none; } }
  `;

  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement)) return;
  const { src: scriptUrl, dataset: options } = script;

  /** @type {keyof typeof WORDS} */
  let language = /^es\b/i.test(options.lang ?? document.documentElement.lang) ? "es" : "en";
  /** @type {Bot | undefined} */
  let bot;
  /** Kept in memory alone: a court's visitors often share computers. @type {{role: string, content: string}[]} */
  let earlier = [];

  // The server

  class Trouble extends Error {
    /** @param {Phrase} phrase What the visitor is told. @param {string} cause What the webmaster is told. */
    constructor(phrase, cause) {
      super(cause);
      this.phrase = phrase;
    }
  }

  /** @param {string} path @param {object} [body] */
  async function call(path, body) {
    const response = await fetch(new URL(path, scriptUrl), {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${options.key}`, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      credentials: "omit",
      // The server needs the page's origin, and has no business with its path.
      referrerPolicy: "origin",
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
    });
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({}));
    const cause = error?.message ?? `HTTP ${response.status}`;
    if (response.status === 429) throw new Trouble(error?.code === "insufficient_quota" ? "usedUp" : "tooFast", cause);
    throw new Trouble([401, 403, 404].includes(response.status) ? "unavailable" : "failed", cause);
  }

  /** The data of each server-sent event. @param {Response} response */
  async function* events(response) {
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    while (reader) {
      const { done, value } = await reader.read();
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop() ?? "";
      yield* lines.filter((line) => line.startsWith("data:")).map((line) => line.slice(5));
    }
  }

  /**
   * @param {string} model @param {typeof earlier} messages @param {(textSoFar: string) => void} onText
   * @returns {Promise<{content: string, citations: Citation[]}>}
   */
  async function streamAnswer(model, messages, onText) {
    let content = "";
    for await (const data of events(await call("v1/chat/completions", { model, messages, stream: true }))) {
      const { error, choices, citations = [] } = JSON.parse(data);
      if (error) throw new Trouble("failed", error.message);
      content += choices[0]?.delta.content ?? "";
      if (choices[0]?.finish_reason) return { content, citations };
      if (content) onText(content);
    }
    throw new Trouble("failed", "The answer broke off.");
  }

  // Building nodes

  /**
   * Strings become text nodes, so nothing from the server is ever markup.
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag @param {Record<string, string>} [attributes] @param {(Node | string)[]} children
   */
  function h(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }

  /** @param {Phrase} phrase */
  const say = (phrase) => WORDS[language][phrase];

  /** Words that follow the language switch. @param {Phrase} phrase */
  const wording = (phrase) => h("span", { "data-phrase": phrase }, say(phrase));

  /** @param {(Node | string)[]} children */
  const unseen = (...children) => h("span", { class: "unseen" }, ...children);

  /** @param {Citation} citation */
  const titleOf = ({ title, source_filename: filename, page }) =>
    (title ?? filename) + (page ? `, ${say("page")} ${page}` : "");

  /** Only an http(s) address becomes a link. @param {Citation} citation @param {string} text @param {string} label */
  function linkTo({ link }, text, label) {
    if (!link || !/^https?:\/\//i.test(link)) return text;
    const attributes = { href: link, target: "_blank", rel: "noopener noreferrer" };
    return h("a", { ...attributes, "aria-label": `${label} ${say("newTab")}` }, text);
  }

  /** @param {string} content @param {Citation[]} citations */
  function citedAnswer(content, citations) {
    const parts = content.split(/(\[\d+\])/).map((part) => {
      const citation = citations.find(({ index }) => part === `[${index}]`);
      return citation ? linkTo(citation, part, `${say("source")} ${part}`) : part;
    });
    const items = citations.map((citation) => {
      const title = titleOf(citation);
      return h("li", {}, `[${citation.index}] `, linkTo(citation, title, title));
    });
    const sources = h("div", { class: "sources" }, h("strong", {}, wording("sources")), h("ul", {}, ...items));
    return [h("p", {}, ...parts), ...(items.length ? [sources] : [])];
  }

  /** Whether white text on a `#rrggbb` color has a contrast of 4.5, by WCAG's formula. @param {string} color */
  function carriesWhiteText(color) {
    if (!/^#[\da-f]{6}$/i.test(color)) return false;
    const [red, green, blue] = [1, 3, 5]
      .map((at) => parseInt(color.slice(at, at + 2), 16) / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= 4.5;
  }

  // The panel

  const launcher = h("button", { class: "launcher", "aria-haspopup": "dialog" }, wording("open"));
  const title = h("h2", { id: "title" }, wording("name"));
  const switcher = h("button");
  const closer = h("button", {}, h("span", { "aria-hidden": "true" }, "✕"), unseen(wording("close")));
  const greeting = h("p", { id: "greeting", class: "message", hidden: "" });
  const disclaimer = h("p", { id: "disclaimer", class: "disclaimer", hidden: "" });
  // Not role="log", which would read out every piece of a streamed answer.
  const log = h("div", { class: "log", role: "group", tabindex: "0" }, greeting, disclaimer);
  const announcer = h("div", { class: "unseen", role: "status" });
  const input = h("input", { id: "question", autocomplete: "off", maxlength: `${MAX_QUESTION}`, enterkeyhint: "send" });
  const sender = h("button", {}, wording("send"));
  const form = h("form", {}, h("label", { for: "question" }, wording("question")), h("div", {}, input, sender));
  const top = h(
    "div",
    { class: "top" },
    h("div", {}, title, h("p", { id: "kind" }, wording("automated"))),
    switcher,
    closer,
  );
  const names = { "aria-labelledby": "title", "aria-describedby": "kind greeting disclaimer" };
  const panel = h("dialog", names, top, log, form, announcer);
  const widget = h("div", { class: options.position === "left" ? "widget left" : "widget" }, launcher, panel);
  const loadFailure = h("p", { class: "message trouble" });

  function showLanguage() {
    widget.lang = language;
    for (const element of widget.querySelectorAll("[data-phrase]")) {
      element.textContent = say(/** @type {Phrase} */ (element.getAttribute("data-phrase")));
    }
    log.setAttribute("aria-label", say("conversation"));
    [switcher.lang, switcher.textContent] = language === "en" ? ["es", "Español"] : ["en", "English"];
  }

  /** A new node each time, so that the same words twice are still heard twice. @param {string} text */
  const announce = (text) => announcer.replaceChildren(h("p", {}, text));

  /** @param {unknown} error @param {HTMLElement} message */
  function showTrouble(error, message) {
    const phrase = error instanceof Trouble ? error.phrase : "failed";
    console.warn("citewell widget:", error);
    message.classList.add("trouble");
    message.replaceChildren(wording(phrase));
    announce(say(phrase));
  }

  async function loadBot() {
    const asked = language;
    /** @type {Bot} */
    const loaded = await (await call(`v1/widget?lang=${asked}`)).json();
    if (asked !== language) return loaded;
    loadFailure.remove();
    title.textContent = loaded.name;
    [greeting.textContent, greeting.hidden] = [loaded.greeting, !loaded.greeting];
    [disclaimer.textContent, disclaimer.hidden] = [loaded.disclaimer, !loaded.disclaimer];
    return (bot = loaded);
  }

  async function greet() {
    try {
      const loaded = await loadBot();
      return `${loaded.greeting} ${loaded.disclaimer}`;
    } catch (error) {
      showTrouble(error, log.appendChild(loadFailure));
      return null;
    }
  }

  /** @param {string} question */
  async function ask(question) {
    const asked = h("p", { class: "message asked" }, unseen(wording("you"), " "), question);
    const reply = h("div", { class: "message" }, wording("searching"));
    /** Scrolls no further than the question, so that a long answer is read from its start. */
    const follow = () => log.scrollTo({ top: asked.offsetTop - 8 });
    log.append(asked, reply);
    follow();
    try {
      const messages = [...earlier.slice(-MESSAGES_SENT), { role: "user", content: question }];
      const model = (bot ?? (await loadBot())).id;
      const { content, citations } = await streamAnswer(model, messages, (text) => {
        reply.textContent = text;
        follow();
      });
      earlier = [...messages, { role: "assistant", content }];
      reply.replaceChildren(unseen(wording("answer"), " "), ...citedAnswer(content, citations));
      const sources = citations.length ? ` ${say("sources")}: ${citations.map(titleOf).join("; ")}` : "";
      announce(`${say("answer")} ${content}${sources}`);
    } catch (error) {
      // Half an answer could mislead, so none of it stays. The question is put back, ready to be sent again.
      showTrouble(error, reply);
      input.value ||= question;
    }
    follow();
  }

  const smallScreen = matchMedia(SMALL_SCREEN);

  function showPanel() {
    // Where the panel covers the page, the keyboard must not wander behind it.
    if (smallScreen.matches) panel.showModal();
    else panel.show();
    launcher.hidden = true;
    input.focus();
  }

  async function open() {
    showPanel();
    // The first time, the greeting comes too late to be read as the dialog's description.
    const welcome = !bot && (await greet());
    if (welcome && !log.querySelector(".asked")) announce(welcome);
  }

  launcher.addEventListener("click", open);
  closer.addEventListener("click", () => panel.close());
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
  switcher.addEventListener("click", () => {
    language = language === "en" ? "es" : "en";
    showLanguage();
    greet();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const question = input.value.trim();
    if (!question || sender.hasAttribute("aria-disabled")) return;
    input.value = "";
    sender.setAttribute("aria-disabled", "true");
    await ask(question);
    sender.removeAttribute("aria-disabled");
  });

  function mount() {
    if (document.querySelector(TAG)) return;
    const host = document.createElement(TAG);
    const root = host.attachShadow({ mode: "open" });
    if (Array.isArray(root.adoptedStyleSheets)) {
      // Unlike a style element, this is allowed under any style-src policy.
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLES);
      root.adoptedStyleSheets = [sheet];
    } else {
      root.append(h("style", {}, STYLES));
    }
    if (options.color && carriesWhiteText(options.color)) widget.style.setProperty("--accent", options.color);
    showLanguage();
    root.append(widget);
    document.body.append(host);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
  else mount();
})();
