/** @import { Session } from "./lib/types.js" */
import { signIn } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { form, input } from "./lib/forms.js";
import { brand, mount } from "./lib/frame.js";
import { card, heading, hint } from "./lib/ui.js";

/** Shows the sign-in page until a key is accepted. @param {string} [lead] @returns {Promise<Session>} */
export function askForKey(lead = "Answers from your website, each with its source.") {
  return new Promise((resolve) => {
    const key = input("API key", { name: "key", type: "password", required: true, autocomplete: "current-password" });
    const entry = form("Sign in", (values) => signIn(values.text("key")).then(resolve), key);
    const command = h("code", {}, "citewell keys create");
    const help = hint("No key yet? Whoever runs this server can make one with ", command, ".");
    mount(h("main", { class: "sign-in" }, brand(), card(null, heading("Sign in", lead), entry, help)));
    document.title = "Sign in · citewell";
    key.querySelector("input")?.focus();
  });
}
