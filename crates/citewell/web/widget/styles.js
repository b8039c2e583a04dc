// How the widget looks. Sizes are in em, because rem would follow the host page.

import { h } from "./dom.js";

export const SMALL_SCREEN = "(max-width: 480px), (max-height: 480px)";

// Only !important here outranks the page's rules for the host.
const STYLES = `
  :host { all: initial !important; }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }
  .widget { --accent: #14284b; display: block; position: fixed; z-index: 2147483000; width: 0; height: 0; padding: 0;
    border: 0; overflow: visible; color: #1b2433; overflow-wrap: anywhere;
    font: 1em/1.45 system-ui, "Segoe UI", Roboto, Arial, sans-serif; }
  .launcher, dialog { position: fixed; inset: auto 1em 1em auto; box-shadow: 0 6px 28px #0004; }
  .left .launcher, .left dialog { inset: auto auto 1em 1em; }
  h2, p, ul { margin: 0; padding: 0; }
  li { list-style: none; }
  a { color: #1d4f9c; }
  a[href^="tel:"] { display: inline-block; }
  button, input, select { font: inherit; }
  button { min-height: 2.75em; padding: 0 1em; border: 1px solid transparent; border-radius: .5em;
    background: var(--accent); color: #fff; font-weight: 600; white-space: nowrap; cursor: pointer; }
  button:hover { text-decoration: underline; }
  button[aria-disabled] { opacity: .65; cursor: progress; }
  input, select, .quiet { border: 1px solid #7d8696; border-radius: .5em; background: #fff; color: #1b2433; }
  .quiet, select { min-height: 2.4em; padding: .3em .75em; white-space: normal; text-align: start; }
  :focus-visible { outline: 3px solid #1d4f9c; outline-offset: 1px; }
  .launcher { padding: .75em 1.35em; border: 2px solid #fff; border-radius: 2em; }
  dialog { width: 25em; height: 40em; max-width: calc(100% - 2em); max-height: calc(100% - 2em); margin: 0; padding: 0;
    border: 1px solid #c9cdd4; border-radius: .8em; background: #fff; color: inherit; overflow: auto; }
  dialog[open] { display: flex; flex-direction: column; }

  .top { display: flex; align-items: center; padding: .6em 0; padding-inline: 1em .4em; background: var(--accent); color: #fff; }
  .top div { flex: 1; min-width: 0; }
  .top h2 { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; font-size: 1.05em; }
  .top p { font-size: .78em; }
  .top button { min-width: 2.75em; padding: 0; }
  .top :focus-visible { outline-color: #fff; outline-offset: -3px; }
  .tools, .contact { padding: .45em 1.15em; border-bottom: 1px solid #dfe1e5; background: #f6f7f9; font-size: .875em; }
  .tools { display: flex; justify-content: space-between; gap: .5em; }
  .tools [aria-expanded="true"] { background: var(--accent); color: #fff; }
  .contact { flex: none; max-height: 40%; overflow-y: auto; outline-offset: -3px; white-space: pre-wrap; }
  .contact p { margin: .4em 0; }

  .log { position: relative; display: flex; flex: 1; flex-direction: column; gap: .7em; min-height: 5em; padding: 1em;
    overflow-y: auto; overscroll-behavior: contain; outline-offset: -3px; }
  .message { align-self: flex-start; max-width: 92%; padding: .6em .85em; border: 1px solid transparent;
    border-radius: .8em; background: #f0f2f5; font-size: .94em; white-space: pre-wrap; }
  .message .quiet { margin-top: .5em; font-size: .9em; }
  .asked { align-self: flex-end; background: var(--accent); color: #fff; }
  .trouble { background: #fce9e7; color: #7d1a14; }
  .crisis { border: 2px solid #a3231b; background: #fff; }
  .crisis a[href^="tel:"] { font-weight: 700; }
  .disclaimer { padding: .5em .75em; border-inline-start: 3px solid #b57d0e; background: #fcf5e3; font-size: .82em;
    white-space: pre-wrap; }
  .starters { display: grid; justify-items: start; gap: .4em; font-size: .875em; }
  .starters button { font-weight: 400; }
  .paragraphs > * + * { margin-top: .7em; }
  .sources { margin-top: .6em; padding-top: .5em; border-top: 1px solid #c9cdd4; font-size: .9em; }
  .sources li, .links li { margin-top: .4em; }
  .links a { font-weight: 600; }

  form { padding: .6em 1em 1em; border-top: 1px solid #dfe1e5; }
  form div { display: flex; gap: .5em; margin-top: .25em; }
  label { font-size: .82em; font-weight: 600; }
  input { flex: 1; min-width: 0; padding: 0 .7em; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }
  dialog > .unseen { top: 0; }
  @media ${SMALL_SCREEN} {
    .widget dialog { inset: 0; width: 100%; height: 100%; max-width: none; max-height: none; border: 0; border-radius: 0; }
  }
  @media print { .widget { display: none; } }
`;

/** @param {ShadowRoot} root */
export function addStyles(root) {
  if (!Array.isArray(root.adoptedStyleSheets)) return root.append(h("style", {}, STYLES));
  // Unlike a style element, this is allowed under any style-src policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
}

/** Whether white text on a `#rrggbb` color has a contrast of 4.5, by WCAG's formula. @param {string} color */
export function carriesWhiteText(color) {
  if (!/^#[\da-f]{6}$/i.test(color)) return false;
  const [red, green, blue] = [1, 3, 5]
    .map((at) => parseInt(color.slice(at, at + 2), 16) / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= 4.5;
}
