// One document: what was read from it, and what can be done with it.

/** @import { Doc, Visit } from "../lib/types.js" */
/** @import { Wording } from "../sites/status.js" */
import { all, get, request, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { pagedList } from "../lib/lists.js";
import { button, card, confirmed, heading, hint, notice, row, toast } from "../lib/ui.js";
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

/** @param {Doc} doc */
export const documentName = (doc) => (doc.source_url ? shortUrl(doc.source_url) : doc.filename);

/** @param {Doc} doc @param {string} next The page to show afterwards. */
export async function deleteDocument(doc, next) {
  const comesBack = doc.source_url ? " A refresh of its website brings it back, unless you block it instead." : "";
  if (!(await confirmed(`Delete ${documentName(doc)}?`, `Bots stop using it at once.${comesBack}`, "Delete"))) return;
  await send("DELETE", `/v1/documents/${doc.id}`);
  toast("The document was deleted.");
  go(next);
}

/** A plain link could not carry the CSRF token. @param {Doc} doc */
async function download(doc) {
  const response = await request("GET", `/v1/documents/${doc.id}/content`);
  const name = response.headers.get("Content-Disposition")?.split("''")[1];
  // A blob has the console's origin, so a crawled page must not keep a type that could be run.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  h("a", { href, download: name ? decodeURIComponent(name) : doc.id }).click();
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

/** @param {Visit} visit */
export async function documentPage({ params: [id] }) {
  const path = `/v1/documents/${id}`;
  const chunks = pagedList(`${path}/chunks`, passages, () => hint("No text has been read from it."));
  /** @type {[Doc, {message: string}[], void]} */
  const [doc, warnings] = await Promise.all([get(path), all(`${path}/warnings`), chunks.load()]);
  const url = doc.source_url;
  const actions = [
    button("Download", () => download(doc)),
    url && button("Block", async () => (await blockPage(doc.namespace, url)) && go("#/documents")),
    button("Delete", () => deleteDocument(doc, "#/documents")),
  ];
  const lead = `${count(doc.chunk_count, "passage")} in the collection “${doc.namespace}”. Updated ${moment(doc.updated_at)}.`;
  const unread = warnings.map(({ message }) => h("li", {}, message));
  return [
    heading(documentName(doc), lead, actions),
    row(stateBadge(DOCUMENT_STATES, doc.status), url && outsideLink(url, "Open the original")),
    doc.error && notice("bad", "It could not be read.", doc.error),
    unread.length > 0 && card("What could not be read", h("ul", {}, unread)),
    card("Passages", hint("The text as bots see it, cut into the pieces that they search."), chunks.node),
  ];
}
