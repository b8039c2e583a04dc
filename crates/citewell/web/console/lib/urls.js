import { h, unseen } from "./dom.js";

/** The URL, only if it is http(s). @param {string | null} text */
export function webUrl(text) {
  try {
    const url = new URL(text ?? "");
    return ["http:", "https:"].includes(url.protocol) ? url : null;
  } catch {
    return null;
  }
}

/** An address as people type it, with or without `https://`. @param {string} text */
export function typedUrl(text) {
  const address = text.trim();
  const url = webUrl(address.includes("://") ? address : `https://${address}`);
  // Browsers take spaces in a host, and read "clerk@court.example" as a user name and a host.
  if (url && !url.hostname.includes("%") && !url.username) return url;
  throw new Error(`“${address}” is not a web address. Write one such as www.courts.example.gov.`);
}

/** A URL's host, and the same with `www.` added or taken away. @param {URL} url */
export function twinHosts({ host, hostname }) {
  const isName = hostname.includes(".") && !/^[\d.]+$/.test(hostname);
  return isName ? [host, host.startsWith("www.") ? host.slice(4) : `www.${host}`] : [host];
}

/** @param {string} url */
export const shortUrl = (url) => url.replace(/^https?:\/\//, "").replace(/\/$/, "");

/** A link to another site, or plain text if `address` is not http(s). @param {string | null} address @param {string} text */
export function outsideLink(address, text) {
  const url = webUrl(address);
  if (!url) return h("span", {}, text);
  return h("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, text, unseen(" (opens a new tab)"));
}

/** Opens a page of the console, afresh if it is the one on show. @param {string} [hash] */
export function go(hash = location.hash) {
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}
