// /openapi.json as a page to browse.

/** @import { Schema } from "./schema.js" */
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { messageOf } from "../lib/format.js";
import { frame } from "../lib/frame.js";
import { card, heading, hint, linkButton, navigation, stack } from "../lib/ui.js";
import { Schemas, prose } from "./schema.js";

/** @typedef {{description?: string, content?: Record<string, {schema?: Schema}>}} Body */
/**
 * @typedef {object} Operation
 * @property {string} method
 * @property {string} path
 * @property {string} operationId
 * @property {string[]} [tags]
 * @property {string} [summary]
 * @property {string} [description]
 * @property {object[]} [security]
 * @property {{name: string, in: string, required?: boolean, description?: string, schema?: Schema}[]} [parameters]
 * @property {Body} [requestBody]
 * @property {Record<string, Body>} responses
 */

/** @type {Record<string, string>} */
const METHOD_TONES = { get: "info", post: "good", patch: "warn", delete: "bad" };

/** @param {Schemas} schemas @param {string} title @param {Body} body */
function bodySection(schemas, title, { description, content = {} }) {
  const kinds = Object.entries(content).map(([type, { schema }]) => [hint(type), schema && schemas.fields(schema)]);
  return h("div", {}, h("h3", {}, title), description && h("p", {}, prose(description)), ...kinds);
}

/** @param {Schemas} schemas @param {Operation} operation */
function operationSection(schemas, operation) {
  const { method, path, summary, description, security, parameters = [], requestBody, responses } = operation;
  const inputs = parameters.map(({ name, in: place, required, description, schema }) =>
    schemas.field(name, { ...schema, description }, `in the ${place}${required ? " · required" : ""}`),
  );
  const replies = Object.entries(responses).filter(([status]) => status !== "default");
  const verb = h("span", { class: `badge ${METHOD_TONES[method] ?? "plain"}` }, method.toUpperCase());
  return h(
    "details",
    { class: "operation", id: operation.operationId },
    h("summary", {}, verb, " ", h("code", { class: "name" }, path), " ", h("span", { class: "muted" }, summary)),
    stack(
      description && h("p", {}, prose(description)),
      security?.every((scheme) => !Object.keys(scheme).length) && h("p", {}, "It needs no key."),
      inputs.length > 0 && h("div", {}, h("h3", {}, "Parameters"), h("ul", { class: "fields" }, inputs)),
      requestBody && bodySection(schemas, "Request body", requestBody),
      replies.map(([status, reply]) => bodySection(schemas, `Reply ${status}`, reply)),
    ),
  );
}

/** @param {Schemas} schemas */
function basics(schemas) {
  const example = `curl ${location.origin}/v1/documents -H "Authorization: Bearer $KEY"`;
  return [
    h("p", {}, prose("Send a key from `citewell keys create` as a bearer token.")),
    h("pre", {}, example),
    h("p", {}, "Every error has this body:"),
    schemas.fields(schemas.named.Envelope ?? {}),
  ];
}

/** @param {string} title */
const anchor = (title) => title.toLowerCase().replaceAll(" ", "-");

/** Opens the operation that the address names, and scrolls to it. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  target?.scrollIntoView();
}

async function show() {
  const { info, paths, components } = await get("/openapi.json");
  const schemas = new Schemas(components.schemas);
  /** @type {Operation[]} */
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path })),
  );
  const tagOf = (/** @type {Operation} */ operation) => operation.tags?.[0] ?? "Other";
  const sections = new Map([["Keys and errors", basics(schemas)]]);
  for (const tag of new Set(operations.map(tagOf).sort())) {
    const tagged = operations.filter((operation) => tagOf(operation) === tag);
    sections.set(tag, [h("div", {}, ...tagged.map((operation) => operationSection(schemas, operation)))]);
  }
  /** @type {[string, string][]} */
  const links = [...sections.keys()].map((title) => [`#${anchor(title)}`, title]);
  const cards = [...sections].map(([title, body]) => Object.assign(card(title, body), { id: anchor(title) }));
  const toConsole = h("div", { class: "account" }, h("a", { href: "/console" }, "Console"));
  const title = heading(
    "API reference",
    `${info.description} Version ${info.version}.`,
    linkButton("/openapi.json", "openapi.json"),
  );
  fill(frame(navigation("Topics", links, ""), toConsole), title, cards);
  addEventListener("hashchange", reveal);
  reveal();
}

show().catch((error) => fill(frame(), heading("The reference could not be shown", messageOf(error))));
