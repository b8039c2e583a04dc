// A server, a court's site and a browser, and the steps that several tests take with them.
import assert from "node:assert/strict";
import { launch, openTab } from "./browser.js";
import { startCourt } from "./court.js";
import { startServer } from "./server.js";

export const button = (scope, name) => scope.getByRole("button", { name });
export const link = (scope, name) => scope.getByRole("link", { name });
export const see = (scope, text) => scope.getByText(text).first().waitFor();

/** Agrees to the console's "are you sure?". */
export const confirm = (page, verb) => button(page.getByRole("dialog"), verb).click();

export async function startWorld() {
  const server = await startServer();
  const [court, browser] = await Promise.all([startCourt(), launch()]);
  const faults = [];
  const tab = () => openTab(browser, faults);

  /** Loads a page of the console afresh, and waits until it is drawn. */
  async function visit(page, route) {
    await page.goto("about:blank");
    await page.goto(`${server.url}/console#${route}`);
    await page.locator("h1").waitFor();
  }

  async function signIn() {
    const page = await tab();
    await visit(page, "/");
    await page.getByLabel("API key").fill(server.key);
    await button(page, "Sign in").click();
    await page.locator(".frame h1").waitFor();
    return page;
  }

  /** Has the court's site read, and leaves `page` on the report. */
  async function addCourt(page) {
    const settings = { namespace: "default", seed_urls: [court.url], rate_limit_rps: 10 };
    const source = await server.api("POST", "/v1/sources", settings);
    await visit(page, `/sites/${source.id}`);
    await see(page, /\d+ pages ready/);
    return source;
  }

  const addBot = (id, settings) =>
    server.api("POST", "/v1/bots", {
      id,
      name: "Court Assistant",
      namespaces: ["default"],
      allowed_origins: [court.url],
      ...settings,
    });

  async function stop() {
    await browser.close();
    court.stop();
    await server.stop();
    assert.deepEqual(faults, []);
  }

  return { server, court, tab, visit, signIn, addCourt, addBot, stop };
}
