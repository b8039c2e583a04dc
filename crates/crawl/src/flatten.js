// The page as a visitor sees it: each shadow root stands in its host, with its slots filled.
(() => {
  const inert = document.implementation.createHTMLDocument("");
  /** @param {Node} node @returns {Node} */
  function flatten(node) {
    const copy = inert.importNode(node, false);
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = slotted.length ? slotted : ((node instanceof Element && node.shadowRoot) || node).childNodes;
    for (const child of children) copy.appendChild(flatten(child));
    return copy;
  }
  return `<!doctype html>${/** @type {Element} */ (flatten(document.documentElement)).outerHTML}`;
})();
