// Run from the repository's root, since ESLint looks at nothing above its working directory.
import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];
const message = "Build nodes with h(), so that text from outside is never parsed as markup.";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: ["error", "smart"], "prefer-const": "error" } },
  { files: ["browser-tests/**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["crates/citewell/web/**/*.js"],
    rules: { "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property, message }))] },
  },
];
