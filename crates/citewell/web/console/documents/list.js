/** @import { Doc, Visit } from "../lib/types.js" */
/** @import { Query } from "../lib/api.js" */
/** @import { Values } from "../lib/forms.js" */
import { collectionNames } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { moment, number } from "../lib/format.js";
import { inlineForm, input, select } from "../lib/forms.js";
import { pagedList, table } from "../lib/lists.js";
import { card, empty, heading, hint, linkButton, row, rowButton } from "../lib/ui.js";
import { stateBadge } from "../sites/status.js";
import { DOCUMENT_STATES, deleteDocument, documentName, documentPlace } from "./document.js";

// `words` is the API's `contains`. A control of that name would hide its form's own `contains` method.
const FILTERS = ["words", "namespace", "status", "source_type"];
const KINDS = [
  ["", "Any"],
  ["crawl", "From a website"],
  ["upload", "Uploaded"],
];

/** @param {Query} query */
function nothing(query) {
  if (Object.entries(query).some(([name, value]) => value && name !== "details"))
    return empty("No document matches", "Try fewer words, or clear a filter.");
  const next = row(linkButton("#/sites/new", "Add a website", "primary"), linkButton("#/upload", "Upload files"));
  return empty("No documents yet", "Bots answer only from documents, so add some first.", next);
}

/** @param {Doc} doc */
function nameCell(doc) {
  const link = h("a", { href: `#/documents/${doc.id}` }, documentName(doc));
  return h("div", {}, link, documentName(doc) !== documentPlace(doc) && hint(documentPlace(doc)));
}

/** @param {Doc[]} documents @param {(doc: Doc) => void} onDeleted */
const documentTable = (documents, onDeleted) =>
  table("Documents", documents, {
    Document: nameCell,
    Collection: (doc) => doc.namespace,
    State: (doc) => stateBadge(DOCUMENT_STATES, doc.status),
    Passages: (doc) => number(doc.chunk_count),
    Updated: (doc) => moment(doc.updated_at),
    Action: (doc) => rowButton("Delete", documentPlace(doc), async () => (await deleteDocument(doc)) && onDeleted(doc)),
  });

/** @param {Visit} visit */
export async function documentsPage({ query }) {
  const chosen = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? ""]));
  /** @type {(documents: Doc[]) => HTMLElement} */
  const render = (documents) => documentTable(documents, list.remove);
  const list = pagedList("/v1/documents", render, nothing);
  const load = (/** @type {Query} */ { words, ...others }) =>
    list.load({ ...others, contains: words, details: "true" });
  const [collections] = await Promise.all([collectionNames(), load(chosen)]);

  /** @param {Values} values */
  function filter(values) {
    const filters = Object.fromEntries(FILTERS.map((name) => [name, values.text(name)]));
    // In the address, so that the Back button returns from a document to the same list.
    history.replaceState(null, "", `#/documents?${new URLSearchParams(filters)}`);
    return load(filters);
  }

  const states = Object.entries(DOCUMENT_STATES).map(([state, [, label]]) => [state, label]);
  const filters = inlineForm(
    "Filter",
    filter,
    input("Title or address", { name: "words", type: "search", value: chosen.words }),
    select("Collection", "namespace", [["", "Any"], ...collections.map((name) => [name])], chosen.namespace),
    select("State", "status", [["", "Any"], ...states], chosen.status),
    select("Kind", "source_type", KINDS, chosen.source_type),
  );
  return [
    heading(
      "Documents",
      "Every page and file that a bot can answer from.",
      linkButton("#/documents/replaced", "Replaced files"),
    ),
    card(null, filters, list.node),
  ];
}
