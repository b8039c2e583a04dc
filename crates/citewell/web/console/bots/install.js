/** @import { Bot } from "../lib/types.js" */
import { h } from "../lib/dom.js";
import { table } from "../lib/lists.js";
import { button, card, hint, notice, row, toast } from "../lib/ui.js";

const OPTIONS = [
  [
    'data-lang="es"',
    "Start in Spanish, or in the language of another code. Otherwise the widget follows the page's language.",
  ],
  ['data-position="left"', "Sit in the bottom left corner."],
  ['data-color="#7a1f2b"', "Use your own color, if it is dark enough for white text."],
];

/** @param {Bot} bot */
export function installTab(bot) {
  const line = `<script src="${location.origin}/widget.js" data-key="${bot.publishable_key}" async></script>`;
  const code = h("pre", {}, line);

  async function copy() {
    try {
      await navigator.clipboard.writeText(line);
      toast("The line was copied.");
    } catch {
      // Browsers give the clipboard only to https pages.
      getSelection()?.selectAllChildren(code);
      toast("The line is selected. Press Ctrl+C, or Command+C, to copy it.", "info");
    }
  }

  const settings = h("a", { href: `#/bots/${bot.id}/settings` }, "Change this in the settings");
  const where = bot.allowed_origins.length
    ? h("p", {}, `It works on ${bot.allowed_origins.join(", ")}. `, settings, ".")
    : notice("warn", "No website may show this bot yet.", settings, ".");
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const local = "For visitors, open the console at this server's public https address, and copy the line there.";
  const options = table("Options", OPTIONS, {
    "Add to the line": ([option]) => h("code", {}, option),
    Effect: ([, effect]) => effect,
  });
  return [
    card(
      "Paste this line into your website",
      hint("It belongs in the footer or page template. You can e-mail it to your webmaster: its key is no secret."),
      code,
      row(button("Copy the line", copy, "primary")),
      where,
      isLocal && notice("warn", "This line works only on this computer.", local),
    ),
    card("Options", options),
  ];
}
