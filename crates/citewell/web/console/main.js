// Signs in, then shows the page that the address names.

/** @import { Session, Visit } from "./lib/types.js" */
/** @import { Child } from "./lib/dom.js" */
import { botPage } from "./bots/bot.js";
import { botsPage, newBotPage } from "./bots/list.js";
import { blockedPage } from "./documents/blocked.js";
import { documentPage } from "./documents/document.js";
import { documentsPage } from "./documents/list.js";
import { replacedPage } from "./documents/replaced.js";
import { uploadPage } from "./documents/upload.js";
import { SESSION_ENDED, resumeSession, signOut } from "./lib/api.js";
import { fill, focusOn, h } from "./lib/dom.js";
import { mayDiscardDraft } from "./lib/drafts.js";
import { messageOf } from "./lib/format.js";
import { frame } from "./lib/frame.js";
import { button, heading, linkButton, navigation } from "./lib/ui.js";
import { go } from "./lib/urls.js";
import { overviewPage } from "./overview.js";
import { askForKey } from "./sign-in.js";
import { newSitePage, sitesPage } from "./sites/list.js";
import { crawlPage, sitePage, siteSettingsPage } from "./sites/site.js";

/** @type {[RegExp, (visit: Visit) => Promise<Child[]>][]} */
const ROUTES = [
  [/^\/?$/, overviewPage],
  [/^\/sites$/, sitesPage],
  [/^\/sites\/new$/, newSitePage],
  [/^\/sites\/runs\/([\w-]+)$/, crawlPage],
  [/^\/sites\/([\w-]+)$/, sitePage],
  [/^\/sites\/([\w-]+)\/settings$/, siteSettingsPage],
  [/^\/documents$/, documentsPage],
  [/^\/documents\/replaced$/, replacedPage],
  [/^\/documents\/([\w-]+)$/, documentPage],
  [/^\/upload$/, uploadPage],
  [/^\/blocked$/, blockedPage],
  [/^\/bots$/, botsPage],
  [/^\/bots\/new$/, newBotPage],
  [/^\/bots\/([\w-]+)\/(try|widget|wording|staff|topics|activity|settings)$/, botPage],
];

/** @type {[string, string][]} */
const SECTIONS = [
  ["#/", "Overview"],
  ["#/sites", "Websites"],
  ["#/upload", "Upload files"],
  ["#/documents", "Documents"],
  ["#/blocked", "Blocked pages"],
  ["#/bots", "Bots"],
];

/** @param {string} path @param {Omit<Visit, "params">} visit @returns {Promise<Child[]>} */
async function render(path, visit) {
  try {
    for (const [pattern, page] of ROUTES) {
      const match = pattern.exec(path);
      if (match) return await page({ ...visit, params: match.slice(1) });
    }
    return [heading("There is no such page", "Check the address.", linkButton("#/", "Go to the overview"))];
  } catch (error) {
    const retry = button("Try again", () => go());
    return [heading("This page could not be shown", messageOf(error), retry)];
  }
}

/** Runs the console until the session ends. @param {Session} session @returns {Promise<void>} */
function run(session) {
  const leave = () => signOut().then(() => dispatchEvent(new Event(SESSION_ENDED)));
  const links = [h("a", { href: "/docs" }, "API reference"), h("span", {}, `Account: ${session.account}`)];
  const menu = h("div");
  const main = frame(menu, h("div", { class: "account" }, links, button("Sign out", leave, "small")));
  let visit = new AbortController();

  let address = location.href;

  async function show() {
    if (!(await mayDiscardDraft())) return history.replaceState(null, "", address);
    address = location.href;
    visit.abort();
    const { signal } = (visit = new AbortController());
    const [path, query] = location.hash.slice(1).split(/\?(.*)/);
    main.setAttribute("aria-busy", "true");
    const content = await render(path, { session, signal, query: new URLSearchParams(query) });
    if (signal.aborted) return;
    fill(menu, navigation("Sections", SECTIONS, `#/${path.split("/")[1] ?? ""}`));
    fill(main, ...content);
    main.removeAttribute("aria-busy");
    const names = main.querySelectorAll("h1, nav [aria-current]");
    document.title = [...[...names].map((name) => name.textContent), "citewell"].join(" · ");
    focusOn(main.querySelector("h1"));
    scrollTo(0, 0);
  }

  addEventListener("hashchange", show);
  show();
  return new Promise((resolve) => {
    const end = () => {
      visit.abort();
      removeEventListener("hashchange", show);
      resolve();
    };
    addEventListener(SESSION_ENDED, end, { once: true });
  });
}

await run((await resumeSession()) ?? (await askForKey()));
for (;;) await run(await askForKey("You are signed out."));
