// Asking before words that were typed, and not yet saved, are lost.

import { confirmed } from "./ui.js";

const hasDraft = () => Boolean(document.querySelector("form[data-draft]"));

/** Whether the page on show may be replaced. */
export const mayDiscardDraft = async () =>
  !hasDraft() || confirmed("Discard what you wrote?", "It has not been saved.", "Discard");

/** Makes what is typed into a form a draft. `form` ends that when it is saved. @param {HTMLFormElement} form */
export function keepingDraft(form) {
  form.addEventListener("input", () => form.toggleAttribute("data-draft", true));
  return form;
}

addEventListener("beforeunload", (event) => hasDraft() && event.preventDefault());
