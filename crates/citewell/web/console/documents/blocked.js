// Pages that no refresh may bring back.

/** @import { Visit } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { all, send } from "../lib/api.js";
import { collectionNames, usualCollection } from "../lib/collections.js";
import { count, moment } from "../lib/format.js";
import { columns, form, input, select } from "../lib/forms.js";
import { table } from "../lib/lists.js";
import { card, confirmed, empty, heading, rowButton, toast } from "../lib/ui.js";
import { go, typedUrl } from "../lib/urls.js";

/** @typedef {{id: string, pattern: string, created_at: string, namespace: string}} Block */

/** @param {string} namespace */
const blocklist = (namespace) => `/v1/namespaces/${namespace}/blocklist`;

/** Asks first, and tells whether it went ahead. @param {string} namespace @param {string} pattern */
export async function blockPage(namespace, pattern) {
  const consequence = "Matching pages are deleted at once, and no refresh brings them back.";
  if (!(await confirmed(`Block ${pattern}?`, consequence, "Block"))) return false;
  const entry = await send("POST", blocklist(namespace), { pattern });
  toast(`Blocked. ${count(entry.documents_deleted, "document was", "documents were")} deleted.`);
  return true;
}

/** @param {Values} values */
async function add(values) {
  const typed = values.text("pattern");
  // The server strips fragments and tracking parameters only from an address that has its scheme.
  const pattern = typed.startsWith("/") || typed.includes("*") ? typed : typedUrl(typed).href;
  if (await blockPage(values.text("namespace"), pattern)) go();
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
    input("Address or pattern", { name: "pattern", required: true }, "A * stands for anything, as in /sealed/*"),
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
