// JSON Schemas as nested lists of fields.

/** @import { Leaf } from "../lib/dom.js" */
import { h } from "../lib/dom.js";

/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {string | string[]} [type]
 * @property {string} [format]
 * @property {string} [description]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema} [items]
 * @property {Schema[]} [allOf]
 * @property {Schema[]} [oneOf]
 * @property {unknown[]} [enum]
 */

const RULES = {
  default: "Default",
  minimum: "At least",
  maximum: "At most",
  minItems: "Fewest items",
  maxItems: "Most items",
  pattern: "Pattern",
};
/** Ends the descent into a schema that contains itself. */
const MAX_DEPTH = 6;

/** Descriptions use no Markdown but backticks. @param {string} [text] */
export const prose = (text = "") => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

export class Schemas {
  /** @param {Record<string, Schema>} named */
  constructor(named) {
    this.named = named;
  }

  /** With references followed and `allOf` merged. @param {Schema} schema @returns {Schema} */
  resolve({ $ref, allOf = [], ...own }) {
    const target = $ref ? [this.named[$ref.slice($ref.lastIndexOf("/") + 1)] ?? {}] : [];
    const parts = [...[...target, ...allOf].map((part) => this.resolve(part)), own];
    return Object.assign({}, ...parts, {
      properties: Object.assign({}, ...parts.map((part) => part.properties)),
      required: parts.flatMap((part) => part.required ?? []),
    });
  }

  /** @param {Schema} schema @returns {string} */
  typeName(schema) {
    const { type = "any", format, items, oneOf } = this.resolve(schema);
    if (oneOf) return oneOf.map((choice) => this.typeName(choice)).join(" or ");
    if (items) return `array of ${this.typeName(items)}`;
    return [type].flat().join(" or ") + (format && !/^(int|double|float)/.test(format) ? ` (${format})` : "");
  }

  /** @param {string} name @param {Schema} schema @param {string | false} note @param {number} [depth] @returns {Leaf} */
  field(name, schema, note, depth = 0) {
    const resolved = this.resolve(schema);
    const values = new Map(Object.entries(resolved));
    const rules = Object.entries(RULES)
      .filter(([rule]) => values.has(rule))
      .map(([rule, label]) => `${label}: \`${JSON.stringify(values.get(rule))}\`.`);
    const choices = resolved.enum && `One of ${resolved.enum.map((value) => `\`${value}\``).join(", ")}.`;
    const text = [resolved.description, choices, ...rules].filter(Boolean).join(" ");
    const kind = h("span", { class: "hint" }, [this.typeName(schema), note].filter(Boolean).join(" · "));
    const title = h("div", {}, h("code", { class: "name" }, name), " ", kind);
    return h("li", {}, title, text && h("p", {}, prose(text)), depth < MAX_DEPTH && this.fields(schema, depth + 1));
  }

  /** The fields of an object, or of an array's items. @param {Schema} schema @param {number} [depth] @returns {Leaf} */
  fields(schema, depth = 0) {
    const resolved = this.resolve(schema);
    const { properties = {}, required = [] } = resolved.items ? this.resolve(resolved.items) : resolved;
    const items = Object.entries(properties).map(([name, property]) =>
      this.field(name, property, required.includes(name) && "required", depth),
    );
    return items.length > 0 && h("ul", { class: "fields" }, items);
  }
}
