// One document: what was read from it, and what can be done with it.

/** @import { Doc, Visit } from "../lib/types.js" */
/** @import { Child } from "../lib/dom.js" */
/** @import { Wording } from "../sites/status.js" */
import { all, get, poll, request, send } from "../lib/api.js";
import { h, unseen } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { pagedList } from "../lib/lists.js";
import { button, card, confirmed, heading, hint, notice, row, showError, toast } from "../lib/ui.js";
import { go, outsideLink, shortUrl } from "../lib/urls.js";
import { stateBadge } from "../sites/status.js";
import { blockPage } from "./blocked.js";

/** @type {Wording} */
export const DOCUMENT_STATES = {
  ready: ["good", "Ready"],
  processing: ["info", "Being read"],
  failed: ["bad", "Failed"],
};

const DOWNLOAD_MS = 60_000;

/** Its address, or the path of its file. @param {Doc} doc */
export const documentPlace = (doc) => (doc.source_url ? shortUrl(doc.source_url) : doc.details.path);

/** Staff know an upload by the name that they gave it. @param {Doc} doc */
export const documentName = (doc) => (doc.source_url && doc.details.title) || documentPlace(doc);

/** Asks first, and tells whether it went ahead. @param {Doc} doc */
export async function deleteDocument(doc) {
  const comesBack = doc.source_url ? " A refresh of its website brings it back, unless you block it instead." : "";
  if (!(await confirmed(`Delete ${documentName(doc)}?`, `Bots stop using it at once.${comesBack}`, "Delete")))
    return false;
  await send("DELETE", `/v1/documents/${doc.id}`);
  toast("The document was deleted.");
  return true;
}

/** Tells that a PDF gives away what it seems to hide. @param {Doc} doc @param {Child[]} more */
export function redactionNotice(doc, ...more) {
  const who = doc.source_url ? "Anyone who downloads it from your website" : "Anyone who has the file";
  const advice = `Bots do not quote that text. ${who} can still copy it. If it is confidential, take the file down and redact it again.`;
  return notice("bad", `${documentPlace(doc)} has live text under a redaction.`, advice, ...more);
}

/** The same, away from the document's own page. @param {Doc} doc */
export const redactionAlert = (doc) =>
  redactionNotice(
    doc,
    " ",
    h("a", { href: `#/documents/${doc.id}` }, "See which pages", unseen(` of ${documentPlace(doc)}`)),
  );

/** A plain link could not carry the CSRF token. @param {string} id */
export async function download(id) {
  const response = await request("GET", `/v1/documents/${id}/content`);
  const name = response.headers.get("Content-Disposition")?.split("''")[1];
  // A blob has the console's origin, so a crawled page must not keep a type that could be run.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  h("a", { href, download: name ? decodeURIComponent(name) : id }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @param {{heading: string | null, page: number | null, text: string}[]} chunks */
function passages(chunks) {
  const items = chunks.map(({ heading, page, text }) => {
    const place = [heading, page && `Page ${page}`].filter(Boolean).join(" · ");
    return h("li", {}, place && h("h3", {}, place), h("p", { class: "verbatim" }, text));
  });
  return h("ol", { class: "divided" }, items);
}

/** When its website last showed this text. @param {Doc} doc */
function standing({ status, details }) {
  if (status !== "ready" || !details.confirmed_at) return null;
  const seen = `This text was last seen on its website ${moment(details.confirmed_at)}. `;
  const site = details.source_id
    ? h("a", { href: `#/sites/${details.source_id}` }, "See the latest refresh")
    : "No website on the list keeps it up to date.";
  if (details.held_since) return notice("warn", "It seems to be gone, but is still in use.", seen, site);
  if (details.failing_since) return notice("warn", "It is failing, but is still in use.", seen, site);
  return hint(seen, site);
}

/** Tells whether to ask again. @param {string} path */
async function reloadOnceRead(path) {
  const isWaiting = (await get(path)).status === "processing";
  if (!isWaiting) go();
  return isWaiting;
}

/** @param {Visit} visit */
export async function documentPage({ params: [id], signal }) {
  const path = `/v1/documents/${id}`;
  const chunks = pagedList(`${path}/chunks`, passages, () => hint("No text has been read from it."));
  /** @type {[Doc, {message: string}[], void]} */
  const [doc, warnings] = await Promise.all([get(path, { details: "true" }), all(`${path}/warnings`), chunks.load()]);
  if (doc.status === "processing") poll(signal, () => reloadOnceRead(path), showError);
  const url = doc.source_url;
  const actions = [
    button("Download", () => download(doc.id)),
    url && button("Block", async () => (await blockPage(doc.namespace, url)) && go("#/documents")),
    button("Delete", async () => (await deleteDocument(doc)) && go("#/documents")),
  ];
  const lead = `${count(doc.chunk_count, "passage")} in the collection “${doc.namespace}”. Updated ${moment(doc.updated_at)}.`;
  const unread = warnings.map(({ message }) => h("li", {}, message));
  return [
    heading(documentName(doc), lead, actions),
    row(stateBadge(DOCUMENT_STATES, doc.status), url && outsideLink(url, "Open the original")),
    doc.error && notice("bad", "It could not be read.", doc.error),
    standing(doc),
    doc.details.failed_redaction && redactionNotice(doc),
    unread.length > 0 && card(doc.error ? "The cause" : "What was left out", h("ul", {}, unread)),
    card("Passages", hint("The text as bots see it, cut into the pieces that they search."), chunks.node),
  ];
}
