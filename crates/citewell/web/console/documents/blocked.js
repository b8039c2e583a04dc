// Pages that no refresh may bring back.

/** @import { Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { all, send } from "../lib/api.js";
import { collectionNames, usualCollection } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { count, moment, number } from "../lib/format.js";
import { columns, form, input, select } from "../lib/forms.js";
import { table } from "../lib/lists.js";
import { card, confirmed, empty, heading, rowButton, toast } from "../lib/ui.js";
import { go, shortUrl, webUrl } from "../lib/urls.js";

/** @typedef {{id: string, pattern: string, created_at: string, namespace: string}} Block */

const MAX_NAMED = 8;

/** @param {string} namespace */
const blocklist = (namespace) => `/v1/namespaces/${namespace}/blocklist`;

/** @param {{documents_matched: number, documents_total: number, wide: boolean, filenames: string[]}} preview */
function consequence({ documents_matched: matched, documents_total: total, wide, filenames }) {
  if (!matched) return "No document matches this. Check it, unless you mean to keep out something that is yet to come.";
  const named = filenames.slice(0, MAX_NAMED).map(shortUrl).join(", ");
  const others = matched > MAX_NAMED ? `, and ${number(matched - MAX_NAMED)} more` : "";
  return [
    wide && h("strong", {}, `That is ${number(matched)} of the collection's ${number(total)} documents. `),
    `${count(matched, "document is", "documents are")} deleted at once: ${named}${others}. `,
    "No refresh or upload brings them back.",
  ];
}

/** Asks first, and tells whether it went ahead. @param {string} namespace @param {string} pattern */
export async function blockPage(namespace, pattern) {
  const preview = await send("POST", `${blocklist(namespace)}/preview`, { pattern });
  if (!(await confirmed(`Block ${pattern}?`, consequence(preview), "Block"))) return false;
  const { documents_deleted: deleted } = await send("POST", blocklist(namespace), { pattern, confirm: true });
  if (deleted) toast(`Blocked. ${count(deleted, "document was", "documents were")} deleted.`);
  else toast("It was saved, but it matches no document, so nothing was deleted.", "warn");
  return true;
}

/** @param {Values} values */
async function add(values) {
  const typed = values.text("pattern");
  // The server strips session ids and tracking tags only from an address that has its scheme.
  const address = /^[\w-]+(\.[\w-]+)+(:\d+)?\/[^*]*$/.test(typed) && webUrl(`https://${typed}`);
  if (await blockPage(values.text("namespace"), address ? address.href : typed)) go();
}

/** @param {Block} block */
async function unblock({ namespace, id }) {
  await send("DELETE", `${blocklist(namespace)}/${id}`);
  toast("Unblocked. The next refresh may read it again.");
  go();
}

/** @param {string} namespace @returns {Promise<Block[]>} */
const blocksOf = async (namespace) => (await all(blocklist(namespace))).map((block) => ({ ...block, namespace }));

/** @param {Visit} visit */
export async function blockedPage({ session }) {
  const known = await collectionNames();
  const usual = usualCollection(session, known);
  const names = known.length ? known : [usual];
  const blocks = (await Promise.all(names.map(blocksOf))).flat();
  const fields = columns(
    input(
      "Address or pattern",
      { name: "pattern", required: true },
      "Or the name of an uploaded file. A * stands for anything, as in /sealed/*",
    ),
    select(
      "Collection",
      "namespace",
      names.map((name) => [name]),
      usual,
    ),
  );
  const list = table("Blocked pages", blocks, {
    "Address or pattern": (block) => block.pattern,
    Collection: (block) => block.namespace,
    Since: (block) => moment(block.created_at),
    Action: (block) => rowButton("Unblock", block.pattern, () => unblock(block)),
  });
  return [
    heading("Blocked pages", "Keep a page out of every answer, such as one that was sealed or posted by mistake."),
    card("Block a page", form("Block", add, fields)),
    card(null, blocks.length ? list : empty("Nothing is blocked", "Enter an address above when a page must go.")),
  ];
}
