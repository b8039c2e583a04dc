// Labelled controls, and a form that shows the server's complaint at the field that it is about.

/** @import { Attributes, Child } from "./dom.js" */
import { ApiError } from "./api.js";
import { fill, h, uniqueId } from "./dom.js";
import { messageOf } from "./format.js";
import { row, whileBusy } from "./ui.js";

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
function field(label, control, hint) {
  control.id = uniqueId();
  const help = hint && h("p", { class: "hint", id: uniqueId() }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, help);
}

/** @param {string} label @param {Attributes} attributes @param {string} [hint] */
export const input = (label, attributes, hint) => field(label, h("input", { type: "text", ...attributes }), hint);

/** @param {string} label @param {Attributes} attributes @param {string} [hint] */
export const numberInput = (label, attributes, hint) =>
  input(label, { type: "number", required: true, ...attributes }, hint);

/** @param {string} label @param {Attributes} attributes @param {string | string[]} value A list gets a line each. @param {string} [hint] */
export const textArea = (label, attributes, value, hint) =>
  field(label, h("textarea", { rows: 2, ...attributes }, [value].flat().join("\n")), hint);

/** @param {string} label @param {string} name @param {string[][]} options Values with their words. @param {string} chosen @param {string} [hint] */
export function select(label, name, options, chosen, hint) {
  const choices = options.map(([value, text]) => h("option", { value, selected: value === chosen }, text ?? value));
  return field(label, h("select", { name }, choices), hint);
}

/** @param {string} label @param {Attributes} attributes @param {string} [hint] */
export function checkbox(label, attributes, hint) {
  const box = input(label, { type: "checkbox", ...attributes }, hint);
  box.classList.add("check");
  return box;
}

/** @param {Child[]} fields */
export const columns = (...fields) => h("div", { class: "columns" }, ...fields);

/** What was entered in a form, by field name. */
export class Values extends FormData {
  /** @param {string} name */
  text(name) {
    return String(this.get(name) ?? "").trim();
  }

  /** @param {string} name */
  number(name) {
    return Number(this.text(name));
  }

  /** @param {string} name @param {{most?: number, longest?: number}} [limits] In lines, and in characters a line. */
  lines(name, { most = Infinity, longest = Infinity } = {}) {
    const typed = this.text(name).split("\n");
    const lines = typed.map((line) => line.trim()).filter(Boolean);
    if (lines.length > most) throw new ApiError(`There is room for ${most} lines, not ${lines.length}.`, 400, name);
    const long = lines.find((line) => [...line].length > longest);
    if (long) throw new ApiError(`Shorten the line “${long.slice(0, 30)}…” to ${longest} characters.`, 400, name);
    return lines;
  }
}

/** @param {Element} control */
function reveal(control) {
  control.closest("details")?.setAttribute("open", "");
}

/**
 * Fields are named as the API names them, so an error's `param` finds its control.
 * @param {string} verb
 * @param {(values: Values) => unknown} submit
 * @param {Child[]} fields
 */
export function form(verb, submit, ...fields) {
  const problem = h("div", { role: "alert" });
  const submitButton = h("button", { class: "button primary" }, verb);
  const element = h("form", { class: "stack" }, ...fields, problem, row(submitButton));

  /** @param {unknown} error */
  function complain(error) {
    fill(problem, h("p", { class: "notice bad" }, messageOf(error)));
    const name = error instanceof ApiError && error.param?.match(/^\w+/)?.[0];
    const control = name && element.querySelector(`[name="${name}"]`);
    if (!(control instanceof HTMLElement)) return;
    reveal(control);
    control.setAttribute("aria-invalid", "true");
    control.focus();
  }

  async function send() {
    const values = new Values(element);
    const blank = [...element.querySelectorAll("textarea")].find(
      ({ required, name }) => required && !values.text(name),
    );
    if (blank) throw new ApiError(`“${blank.labels[0].textContent}” needs some text.`, 400, blank.name);
    // A form that has saved goes to another page, and must not be asked about its draft on the way.
    const wasDraft = element.hasAttribute("data-draft");
    element.removeAttribute("data-draft");
    try {
      await submit(values);
    } catch (error) {
      element.toggleAttribute("data-draft", wasDraft);
      throw error;
    }
  }

  // A browser cannot point at a faulty field that is folded away.
  element.addEventListener("invalid", (event) => reveal(/** @type {Element} */ (event.target)), true);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(problem);
    element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    whileBusy(submitButton, send).catch(complain);
  });
  return element;
}

/** A form whose button stands beside its fields. @type {typeof form} */
export function inlineForm(verb, submit, ...fields) {
  const element = form(verb, submit, ...fields);
  element.className = "inline";
  return element;
}
