// Calls to the server, with the session's CSRF token.

/** @import { Session } from "./types.js" */
/** @typedef {Record<string, string | number | null | undefined>} Query */
/**
 * @template Item
 * @typedef {{data: Item[], last_id: string | null, has_more: boolean}} List
 */

export const SESSION_ENDED = "session-ended";
export const SERVER_BACK = "server-back";
const SESSION = "/console/session";
const POLL_MS = 1500;

// Signing in needs the header too, with any value.
let csrfToken = "none";
let wasAway = false;

// All tabs share one session, so they all end with it.
const tabs = new BroadcastChannel(SESSION);
tabs.addEventListener("message", () => dispatchEvent(new Event(SESSION_ENDED)));

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 if no reply came. @param {string | null} [param] */
  constructor(message, status, param = null) {
    super(message);
    this.status = status;
    this.param = param;
  }
}

/** @param {string} method @param {string} path @param {object} [body] */
export async function request(method, path, body) {
  const isJson = body && !(body instanceof FormData);
  const response = await fetch(path, {
    method,
    headers: { "X-CSRF-Token": csrfToken, ...(isJson && { "Content-Type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    wasAway = true;
    throw new ApiError("The server could not be reached. Check your connection, and try again.", 0);
  });
  if (wasAway) dispatchEvent(new Event(SERVER_BACK));
  wasAway = false;
  if (response.ok) return response;
  if (response.status === 401 && path !== SESSION) dispatchEvent(new Event(SESSION_ENDED));
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error?.message ?? `The server answered HTTP ${response.status}.`, response.status, error?.param);
}

/** @param {string} method @param {string} path @param {object} [body] */
export const send = async (method, path, body) => (await request(method, path, body)).json();

/** @param {string} path @param {Query} [query] Empty values are left out. */
export function get(path, query = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return send("GET", given.length ? `${path}?${new URLSearchParams(given)}` : path);
}

/** Every item of a list, fetched as it is needed. @param {string} path @returns {AsyncGenerator<any>} */
export async function* each(path) {
  /** @type {List<unknown> | undefined} */
  let page;
  do {
    page = /** @type {List<unknown>} */ (await get(path, { limit: 1000, after: page?.last_id }));
    yield* page.data;
  } while (page.has_more);
}

/** @param {string} path */
export async function all(path) {
  const items = [];
  for await (const item of each(path)) items.push(item);
  return items;
}

/**
 * Repeats `step` until it returns false or the page is left. It outlasts a restart of the server or a rate limit.
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean>} step
 * @param {(error: unknown) => void} onTrouble
 */
export async function poll(signal, step, onTrouble) {
  let pause = POLL_MS;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (signal.aborted) return;
    // A tab in the background would spend the key's requests on nobody.
    if (document.hidden) continue;
    try {
      if (!(await step())) return;
      pause = POLL_MS;
    } catch (error) {
      onTrouble(error);
      const mayPass = error instanceof ApiError && (!error.status || error.status === 429 || error.status >= 500);
      if (!mayPass) return;
      pause = Math.min(2 * pause, 20 * POLL_MS);
    }
  }
}

/** @param {Session} session */
function remember(session) {
  csrfToken = session.csrf_token;
  return session;
}

export const resumeSession = () => get(SESSION).then(remember, () => null);

/** @param {string} key */
export const signIn = (key) => send("POST", SESSION, { key }).then(remember);

export const signOut = () => send("DELETE", SESSION).then(() => tabs.postMessage(SESSION_ENDED));
