// Chromium, and the checks that are made of any page in it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 320, height: 640 };
/** Only a bound on a hang: nothing waits for it to pass. */
export const PATIENCE_MS = Number(process.env.CITEWELL_TEST_PATIENCE_MS ?? 120_000);
const MAX_TABS = 60;
export const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic"];

export function program(name) {
  const path = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  assert(path, `These tests need \`${name}\` on PATH.`);
  return path;
}

export const launch = () => chromium.launch({ executablePath: program("chromium"), args: CHROMIUM_FLAGS });

/** A tab with cookies of its own. Uncaught errors and breaches of a security policy are added to `faults`. */
export async function openTab(browser, faults) {
  const context = await browser.newContext({ viewport: DESKTOP, permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  return page;
}

/** Playwright's pages and Puppeteer's name this differently. */
const resize = (page, size) => (page.setViewportSize ?? page.setViewport).call(page, size);

/** Runs all of axe's default rules at both widths, and checks that nothing needs scrolling sideways. */
export async function assertAccessible(page, name) {
  await page.evaluate(axe.source);
  for (const viewport of [PHONE, DESKTOP]) {
    await resize(page, viewport);
    const where = `${name} at ${viewport.width} px`;
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    assert.deepEqual(found, [], where);
    const excess = await page.evaluate(
      () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
    );
    assert.equal(excess, 0, `excess width of ${where}`);
    const folder = process.env.CITEWELL_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${viewport.width}.png`), fullPage: true });
  }
}

export async function assertUnharmed(page) {
  assert.equal(await page.evaluate(() => window.attacked), undefined);
  assert.equal(await page.locator('img[src="x"], a[href^="javascript:" i]').count(), 0);
}

export const hasFocus = (target) => target.evaluate((element) => element.matches(":focus"));

/** Presses Tab until `target` has the focus, and checks that this can be seen. */
export async function tabTo(target) {
  await target.waitFor();
  for (let presses = 0; !(await hasFocus(target)); presses++) {
    assert(presses < MAX_TABS, `The keyboard cannot reach ${target}`);
    await target.page().keyboard.press("Tab");
  }
  assert.notEqual(await target.evaluate((element) => getComputedStyle(element).outlineStyle), "none");
}
