// The sidebar and main area that the console and the reference share.

/** @import { Child } from "./dom.js" */
import { fill, focusOn, h } from "./dom.js";

export const brand = () =>
  h("div", { class: "brand" }, h("img", { src: "/console/icon.svg", alt: "", width: 30, height: 30 }), "citewell");

/** @param {Child[]} children */
export const mount = (...children) => fill(/** @type {Element} */ (document.getElementById("app")), ...children);

/** Draws the frame, and returns its main area. @param {Child[]} sidebar */
export function frame(...sidebar) {
  const main = h("main", { class: "stack" });
  // A button, because a link to an anchor would change the route.
  const skip = h("button", { class: "button skip", click: () => focusOn(main) }, "Skip to the content");
  mount(h("div", { class: "frame" }, h("header", { class: "sidebar" }, skip, brand(), ...sidebar), main));
  return main;
}
