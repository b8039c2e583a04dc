// The pieces that pages are made of.

/** @import { Child } from "./dom.js" */
import { SERVER_BACK } from "./api.js";
import { fill, h, uniqueId, unseen } from "./dom.js";
import { messageOf } from "./format.js";

/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

const TOAST_MS = 8000;

/** @param {string} title @param {Child} [lead] @param {Child[]} actions */
export function heading(title, lead, ...actions) {
  const words = h("div", {}, h("h1", {}, title), lead && h("p", { class: "muted" }, lead));
  return h("div", { class: "heading" }, words, actions.some(Boolean) && row(...actions));
}

/** @param {Child[]} children */
export const row = (...children) => h("div", { class: "row" }, ...children);

/** @param {Child[]} children */
export const stack = (...children) => h("div", { class: "stack" }, ...children);

/** @param {string | null} title @param {Child[]} children */
export const card = (title, ...children) =>
  h("section", { class: "card stack" }, title && h("h2", {}, title), ...children);

/** @param {Child[]} children */
export const hint = (...children) => h("p", { class: "hint" }, ...children);

/** @param {Tone} tone @param {string} text */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @param {Tone} tone @param {string} title @param {Child[]} children */
export const notice = (tone, title, ...children) =>
  h("p", { class: `notice ${tone}` }, h("strong", {}, title), " ", ...children);

/** @param {string} title @param {string} advice @param {Child} [next] */
export const empty = (title, advice, next) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", { class: "muted" }, advice), next);

/** @param {string} href @param {Child} text @param {string} [style] */
export const linkButton = (href, text, style = "") => h("a", { href, class: `button ${style}` }, text);

/** @param {string} summary @param {Child[]} children */
export const folded = (summary, ...children) => h("details", {}, h("summary", {}, summary), stack(...children));

/** @param {[label: string, value: Child][]} entries */
export function figures(entries) {
  const items = entries.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value)));
  return h("dl", { class: "figures" }, items);
}

/** @param {string} label @param {[href: string, text: string][]} links @param {string} current */
export function navigation(label, links, current) {
  const items = links.map(([href, text]) => h("a", { href, "aria-current": href === current && "page" }, text));
  return h("nav", { "aria-label": label }, items);
}

/** Says what an action did. An error or a warning stays until it is dismissed. @param {string} text @param {Tone} [tone] */
export function toast(text, tone = "good") {
  const message = h("div", { class: `notice row ${tone}` }, h("span", {}, text));
  const dismiss = () => message.remove();
  if (tone === "bad" || tone === "warn") message.append(button("Dismiss", dismiss, "small"));
  else setTimeout(dismiss, TOAST_MS);
  fill(/** @type {Element} */ (document.getElementById("toast")), message);
}

/** @param {unknown} error */
export const showError = (error) => toast(messageOf(error), "bad");

// A complaint that the server is away is untrue once it answers.
addEventListener(SERVER_BACK, () => document.querySelector("#toast .bad")?.remove());

/**
 * Runs `work` unless `control` is already at work. The `disabled` attribute would drop the keyboard's focus.
 * @param {Element} control @param {() => unknown} work
 */
export async function whileBusy(control, work) {
  if (control.hasAttribute("aria-disabled")) return;
  control.setAttribute("aria-disabled", "true");
  try {
    await work();
  } finally {
    control.removeAttribute("aria-disabled");
  }
}

/** @param {Child} text @param {() => unknown} action @param {string} [style] @returns {HTMLButtonElement} */
export function button(text, action, style = "") {
  const click = () => whileBusy(control, action).catch(showError);
  const control = h("button", { type: "button", class: `button ${style}`, click }, text);
  return control;
}

/** A row's button, which tells a screen reader its row. @param {string} verb @param {string} subject @param {() => unknown} action */
export const rowButton = (verb, subject, action) => button([verb, unseen(`: ${subject}`)], action, "small");

/**
 * Asks before something that cannot be undone.
 * @param {string} question @param {Child} consequence @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, verb) {
  const [title, text] = [h("h2", { id: uniqueId() }, question), h("p", { id: uniqueId() }, consequence)];
  const cancel = button("Cancel", () => dialog.close());
  const agree = button(verb, () => dialog.close("yes"), "danger");
  const names = { "aria-labelledby": title.id, "aria-describedby": text.id };
  const dialog = h("dialog", names, stack(title, text, row(cancel, agree)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
