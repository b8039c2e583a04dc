// The first page: what needs a look, and the next step toward a widget.

/** @import { Bot, Doc, Session, Source, Visit } from "./lib/types.js" */
/** @import { Child } from "./lib/dom.js" */
import { botTable } from "./bots/list.js";
import { redactionAlert } from "./documents/document.js";
import { all, get } from "./lib/api.js";
import { usualCollection } from "./lib/collections.js";
import { h, unseen } from "./lib/dom.js";
import { count, moment, number } from "./lib/format.js";
import { card, figures, heading, hint, linkButton, notice, row } from "./lib/ui.js";
import { newSiteForm } from "./sites/form.js";
import { siteTable } from "./sites/list.js";
import { attentionNotice, siteName } from "./sites/status.js";

const STEPS = [
  ["Add your website", "Its pages and PDFs are read, and kept up to date."],
  ["Create a bot", "Try questions, and check each answer's sources."],
  ["Copy one line", "Paste it into your site, and visitors can ask."],
];

const FROM_FILES = ["Upload files", "They are read once, and replaced when you upload newer ones."];

/** @param {number} current @param {boolean} [isFromFiles] */
function steps(current, isFromFiles = false) {
  const items = [isFromFiles ? FROM_FILES : STEPS[0], ...STEPS.slice(1)].map(([title, text], at) => {
    const attributes = { class: at < current && "done", "aria-current": at === current && "step" };
    return h("li", attributes, h("strong", {}, title, at < current && unseen(" (done)")), hint(text));
  });
  return h("ol", { class: "steps" }, items);
}

/** The page's own session is as old as its last load, so it is read again. */
async function languageModelAlert() {
  /** @type {Session} */
  const { language_model_warning: warning } = await get("/console/session");
  if (!warning) return null;
  return notice(
    "warn",
    `The language model failed on ${number(warning.failed)} of the last ${count(warning.asked, "question")}.`,
    `They were answered without it. Last on ${moment(warning.last_failed_at)}: ${warning.last_cause}`,
  );
}

/** @param {Visit} visit @returns {Promise<Child[]>} */
export async function overviewPage({ session }) {
  /** @type {[Source[], Bot[], {ready_count: number, chunk_count: number}[]]} */
  const [sources, bots, namespaces] = await Promise.all([all("/v1/sources"), all("/v1/bots"), all("/v1/namespaces")]);
  if (!sources.length && !namespaces.length) {
    const upload = hint("No website? ", h("a", { href: "#/upload" }, "Start from files"), " instead.");
    return [
      heading("Welcome to citewell", "Three steps lead to a chat assistant that answers from your own website."),
      steps(0),
      card("Add your website", newSiteForm(session, usualCollection(session, [])), upload),
    ];
  }
  const total = (/** @type {"ready_count" | "chunk_count"} */ field) =>
    number(namespaces.reduce((sum, namespace) => sum + namespace[field], 0));
  const alerts = sources.map((source) =>
    attentionNotice(source, " ", h("a", { href: `#/sites/${source.id}` }, `Look at ${siteName(source)}`)),
  );
  /** @type {{data: Doc[]}} */
  const leaking = await get("/v1/documents", { failed_redaction: "true", details: "true" });
  const counts = figures([
    ["Websites", number(sources.length)],
    ["Documents", total("ready_count")],
    ["Passages", total("chunk_count")],
    ["Bots", number(bots.length)],
  ]);
  const nextStep = () =>
    card("Next step", steps(1, !sources.length), row(linkButton("#/bots/new", "Create a bot", "primary")));
  return [
    heading("Overview", "What your bots know, and whether it is up to date."),
    alerts,
    session.has_language_model && (await languageModelAlert()),
    leaking.data.map(redactionAlert),
    card(null, counts),
    bots.length ? card("Bots", botTable(bots)) : nextStep(),
    sources.length > 0 && card("Websites", siteTable(sources)),
  ];
}
