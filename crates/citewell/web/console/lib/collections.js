// The console says "collection" for what the API calls a namespace.

/** @import { Session } from "./types.js" */
import { all } from "./api.js";
import { input, select } from "./forms.js";

/** Those that hold documents, and those that a website is about to fill. @returns {Promise<string[]>} */
export async function collectionNames() {
  const [namespaces, sources] = await Promise.all([all("/v1/namespaces"), all("/v1/sources")]);
  return [...new Set([...namespaces.map(({ id }) => id), ...sources.map(({ namespace }) => namespace)])].sort();
}

/** Where new documents go unless the administrator says otherwise. @param {Session} session @param {string[]} names */
export const usualCollection = (session, names) =>
  names.length === 1 ? names[0] : (session.namespaces[0] ?? "default");

/** @param {Session} session @param {string} value */
export function collectionField(session, value) {
  const hint = "A collection is a group of documents that a bot can answer from.";
  const allowed = session.namespaces.map((name) => [name]);
  if (allowed.length) return select("Collection", "namespace", allowed, value, hint);
  const rules = { required: true, pattern: "[a-z0-9][a-z0-9_\\-]{0,63}" };
  return input("Collection", { name: "namespace", value, ...rules }, `${hint} Use a to z, digits and hyphens.`);
}
