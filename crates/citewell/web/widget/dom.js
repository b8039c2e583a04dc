// Every node is built here. Strings become text nodes, so nothing from the server is ever markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | EventListener>} [attributes] A function listens for the event of its name.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** For screen readers alone. @param {Child[]} children */
export const unseen = (...children) => h("span", { class: "unseen" }, ...children);

const RIGHT_TO_LEFT = ["ar", "fa"];

/** The attributes of text in a language. @param {string} lang An ISO 639-1 code. */
export const writtenIn = (lang) => ({ lang, dir: RIGHT_TO_LEFT.includes(lang) ? "rtl" : "ltr" });
