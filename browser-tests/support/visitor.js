// A visitor of a page that has the widget, in Chromium or in Firefox.
//
// Playwright drives only its own build of Firefox. Puppeteer drives Debian's, over WebDriver BiDi.
import puppeteer from "puppeteer-core";
import { CHROMIUM_FLAGS, DESKTOP, PATIENCE_MS, program } from "./browser.js";

export const BROWSERS = {
  Chromium: () =>
    puppeteer.launch({
      executablePath: program("chromium"),
      args: [...CHROMIUM_FLAGS, "--no-sandbox"],
      timeout: PATIENCE_MS,
    }),
  Firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: program("firefox-esr"),
      // Keeps its own background requests from going anywhere.
      extraPrefsFirefox: { "network.dns.disabled": true },
      timeout: PATIENCE_MS,
    }),
};

/** Opens `url` in a new tab. Selectors are those of the widget's shadow root. Uncaught errors are added to `faults`. */
export async function visitWidget(browser, url, faults) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  await page.setViewport(DESKTOP);
  await page.goto(url);
  const root = await page.waitForFunction(() => document.querySelector("citewell-widget")?.shadowRoot.lastElementChild);

  /** Waits until such an element can be seen, with `text` in it. */
  const find = (selector, text = "") =>
    page.waitForFunction(
      (root, selector, text) =>
        [...root.querySelectorAll(selector)].find((found) => found.checkVisibility() && found.innerText.includes(text)),
      { polling: 50 },
      root,
      selector,
      text,
    );

  /** These properties of each such element that can be seen now. */
  const read = (selector, ...names) =>
    root.evaluate(
      (root, selector, names) =>
        [...root.querySelectorAll(selector)]
          .filter((found) => found.checkVisibility())
          .map((found) => names.map((name) => found[name])),
      selector,
      names,
    );

  const click = async (selector, text) => (await find(selector, text)).click();

  async function open() {
    await click(".launcher");
    await find(".disclaimer");
  }

  async function send(question) {
    await (await find("input")).evaluate((input, question) => (input.value = question), question);
    await click("form button");
  }

  const answered = () => find("form button:not([aria-disabled])");

  async function ask(question) {
    await send(question);
    await answered();
  }

  /** Gives a way to read the bodies of the questions that are sent from now on. */
  async function watchRequests() {
    const bodies = await page.evaluateHandle(() => {
      const bodies = [];
      const original = window.fetch;
      window.fetch = (url, request) => {
        if (request.body) bodies.push(JSON.parse(request.body));
        return original(url, request);
      };
      return bodies;
    });
    return () => bodies.jsonValue();
  }

  /** Has the next question answered with these events, for a reply that the models cannot be made to give. */
  const scriptAnswer = (events) =>
    page.evaluate((events) => {
      const original = window.fetch;
      window.fetch = async () => {
        window.fetch = original;
        return new Response(events);
      };
    }, events);

  return { page, root, find, read, click, open, send, answered, ask, watchRequests, scriptAnswer };
}
