// Calls to the API.

/** @import { Phrase } from "./labels.js" */
import { options, serverUrl } from "./tag.js";

/**
 * @typedef {object} Bot
 * @property {string} id
 * @property {string} name
 * @property {string} greeting
 * @property {string} disclaimer
 * @property {string} contact
 * @property {string[]} starters
 * @property {Record<"greeting" | "disclaimer" | "contact" | "starters", string>} languages
 */

/** @typedef {{text: string, url: string}} PageLink */

/**
 * @typedef {object} Citation
 * @property {number} index
 * @property {string | null} link
 * @property {string | null} title
 * @property {string} source_filename
 * @property {number | null} page
 * @property {string} [lang]
 * @property {PageLink[]} [links]
 */

/**
 * @typedef {object} Answer
 * @property {string} content
 * @property {string} language
 * @property {(string | null)[]} paragraph_languages
 * @property {string | null} topic
 * @property {Citation[]} citations
 * @property {{title: string, link: string | null}[]} suggestions
 */

/** @typedef {{role: string, content: string}} Message */

export class Trouble extends Error {
  /** @param {Phrase} phrase What the visitor is told. @param {string} cause What the webmaster is told. */
  constructor(phrase, cause) {
    super(cause);
    this.phrase = phrase;
  }
}

/** @param {string} path @param {AbortSignal} signal @param {object} [body] */
async function call(path, signal, body) {
  const response = await fetch(serverUrl(path), {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${options.key}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
    credentials: "omit",
    // The server needs the page's origin, and has no business with its path.
    referrerPolicy: "origin",
    signal,
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  const cause = error?.message ?? `HTTP ${response.status}`;
  if (response.status === 429) throw new Trouble(error?.code === "insufficient_quota" ? "usedUp" : "tooFast", cause);
  throw new Trouble([401, 403, 404].includes(response.status) ? "unavailable" : "failed", cause);
}

/** The data of each server-sent event. @param {Response} response */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => line.slice(5));
  }
}

/** @param {string} lang @param {AbortSignal} signal @returns {Promise<Bot>} */
export const fetchBot = async (lang, signal) =>
  (await call(`v1/widget?${new URLSearchParams({ lang })}`, signal)).json();

/**
 * @param {{model: string, messages: Message[], language: string}} request
 * @param {AbortSignal} signal
 * @param {(textSoFar: string) => void} onText
 * @returns {Promise<Answer>}
 */
export async function streamAnswer(request, signal, onText) {
  const response = await call("v1/chat/completions", signal, { ...request, stream: true, list_sources: false });
  let content = "";
  for await (const data of events(response)) {
    const { error, choices, ...beside } = JSON.parse(data);
    if (error) throw new Trouble("failed", error.message);
    content += choices[0]?.delta.content ?? "";
    if (choices[0]?.finish_reason) return { ...beside, content };
    if (content) onText(content);
  }
  throw new Trouble("failed", "The answer broke off.");
}
