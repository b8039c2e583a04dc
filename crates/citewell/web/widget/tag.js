// The script tag that the site has pasted. A browser says which that is only while the script first runs.

const script = /** @type {HTMLScriptElement} */ (document.currentScript);

/** The tag's `data-` attributes. */
export const options = script.dataset;

/** An address on the server that the script came from. @param {string} path */
export const serverUrl = (path) => new URL(path, script.src);
