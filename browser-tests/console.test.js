// What an administrator does after the first five minutes. The tests share one server, and run in order.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { assertUnharmed, hasFocus } from "./support/browser.js";
import { HOSTILE, UNANSWERABLE } from "./support/court.js";
import { button, confirm, link, see, startWorld } from "./support/world.js";

const { server, court, tab, visit, signIn, addCourt, addBot, stop } = await startWorld();
after(stop);
const page = await signIn();
const source = await addCourt(page);
await addBot("clerk");

const row = (text) => page.getByRole("row").filter({ hasText: text });

async function ask(question) {
  await visit(page, "/bots/clerk/try");
  await page.getByLabel("Question", { exact: true }).fill(question);
  await button(page, "Ask").click();
  await page.locator(".exchange").waitFor();
  return page.locator(".exchange").innerText();
}

test("a wrong key is refused, the right one is not kept, and signing out ends the session", async () => {
  const stranger = await tab();
  await visit(stranger, "/bots");
  await stranger.getByLabel("API key").fill("wrong");
  await button(stranger, "Sign in").click();
  await see(stranger.getByRole("alert"), "not valid");

  const admin = await signIn();
  assert.deepEqual(await admin.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length]), [
    "",
    0,
    0,
  ]);
  await button(admin, "Sign out").click();
  await see(admin, "You are signed out.");
  await admin.reload();
  await admin.getByLabel("API key").waitFor();
});

test("a bare host gets https and its www twin, and a refusal is shown at the field", async () => {
  // Answered here, so that the server never looks the name up.
  const error = { message: "No such site.", param: "seed_urls[0]" };
  await visit(page, "/sites/new");
  await page.route("**/v1/sources", (route) => route.fulfill({ status: 400, json: { error } }), { times: 1 });
  const address = page.getByLabel("Website address");
  await address.fill(" Larkspur.test/courts ");
  const [request] = await Promise.all([page.waitForRequest("**/v1/sources"), address.press("Enter")]);
  assert.deepEqual(request.postDataJSON().seed_urls, ["https://larkspur.test/courts"]);
  assert.deepEqual(request.postDataJSON().allowed_domains, ["larkspur.test", "www.larkspur.test"]);
  await see(page.getByRole("alert"), error.message);
  assert.equal(await address.getAttribute("aria-invalid"), "true");

  await address.fill("javascript:alert(1)");
  await address.press("Enter");
  await see(page.getByRole("alert"), "is not a web address");
});

test("the report says why a page is missing", async () => {
  await visit(page, `/sites/${source.id}`);
  const chart = page.getByRole("table", { name: "What came of each address" });
  assert.match(await chart.innerText(), /New or changed\s+6\s+Error from the site\s+1\s+robots.txt or noindex\s+1/);
  for (const [path, reason] of [
    ["/staff/rota/", "robots.txt forbids it"],
    ["/old-forms#top", "HTTP 404"],
    ["/unlinked", "has not met that address"],
  ]) {
    await page.getByLabel("Address of the page").fill(court.url + path);
    await button(page, "Look up").click();
    await see(page.getByRole("status"), reason);
  }
  await page.getByLabel("Outcome").selectOption("Error from the site");
  await button(page, "Filter").click();
  await row("/jury").waitFor({ state: "detached" });
  await see(row("/old-forms"), "Broken link");
});

test("a file is chosen, found, read, downloaded and deleted, and its hostile name and text stay text", async () => {
  const name = "<img src=x onerror=attacked=1>.txt";
  const text = `Parking in the Alder Street garage is free for jurors. ${HOSTILE}`;
  await visit(page, "/upload");
  await page.getByLabel("Drop files here").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await link(page, "See the uploaded documents").click();
  await link(page, name).click();
  await see(page, "garage is free");
  await assertUnharmed(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.equal(await readFile(await download.path(), "utf8"), text);
  await button(page, "Delete").click();
  await confirm(page, "Delete");
  await page.getByLabel("Title or address").fill("onerror=attacked");
  await button(page, "Filter").click();
  await see(page, "No document matches");
});

test("dropped files are read, a long list comes in pages, and a refused file is explained", async () => {
  async function drop(names) {
    const dataTransfer = await page.evaluateHandle((names) => {
      const transfer = new DataTransfer();
      for (const name of names) transfer.items.add(new File([`The notice ${name} is posted in the lobby.`], name));
      return transfer;
    }, names);
    await page.locator(".drop-zone").dispatchEvent("drop", { dataTransfer });
  }
  await visit(page, "/upload");
  await page.getByLabel("Collection").fill("notices");
  await drop(["program.exe"]);
  await see(page, "Nothing was uploaded.");
  await drop(Array.from({ length: 26 }, (_, at) => `notice-${at}.txt`));
  await link(page, "See the uploaded documents").click();
  await button(page, "Show more").click();
  await see(page, "26 shown.");
  assert.equal(await row("notice-").count(), 26);
  await button(row("notice-7.txt"), "Delete").click();
  await confirm(page, "Delete");
  await row("notice-7.txt").waitFor({ state: "detached" });
  assert.equal(await row("notice-").count(), 25);
  await see(page, "25 shown.");
});

test("hostile text from a crawled page stays text in an answer and its sources", async () => {
  assert((await ask("Where are lost umbrellas kept?")).includes("<img src=x"));
  await assertUnharmed(page);
});

test("a citation whose address is a script is not a link", async () => {
  const citation = { index: 1, document_id: "d", title: HOSTILE, link: "javascript:window.attacked=1", quote: HOSTILE };
  const hostile = { choices: [{ message: { content: `${HOSTILE} [1]` } }], citations: [citation] };
  const tamper = async (route) => route.fulfill({ json: { ...(await (await route.fetch()).json()), ...hostile } });
  await page.route("**/v1/chat/completions", tamper, { times: 1 });
  assert((await ask("Anything?")).includes(HOSTILE));
  await assertUnharmed(page);
});

test("an unanswered question is kept masked and becomes a staff answer, until that expires", async () => {
  await visit(page, "/bots/clerk/settings");
  await page.getByLabel("Days to keep unanswered questions").fill("30");
  await button(page, "Save changes").click();
  await see(page, "Saved.");
  await ask(`${UNANSWERABLE} 555-010-0199`);

  await link(page, "Activity").click();
  await link(row(`${UNANSWERABLE} [number]`), "Write a staff answer").click();
  assert.equal(await page.getByLabel("Ways of asking").inputValue(), `${UNANSWERABLE} [number]`);
  await page.getByLabel("Ways of asking").fill(UNANSWERABLE);
  await page.getByLabel("Answer", { exact: true }).fill("Please ask the county library.");
  await button(page, "Save the answer").click();
  await see(page, "In use");
  assert.match(await ask(UNANSWERABLE), /county library[^]*This is a staff answer/);

  await link(page, "Staff answers").click();
  await button(page, "Edit").click();
  assert(await hasFocus(page.getByLabel("Ways of asking")));
  await page.getByLabel("Stop giving it at").fill("2020-01-06T08:00");
  await button(page, "Save the answer").click();
  await see(page, "Expired Jan 6, 2020");
  assert.match(await ask(UNANSWERABLE), /No document answers this/);

  await link(page, "Activity").click();
  await page.getByText("Show as a table").click();
  const { data: counts } = await server.api("GET", "/v1/bots/clerk/counts");
  const { day, answered, unanswered } = counts.at(-1);
  assert.deepEqual(await row(day).getByRole("cell").allInnerTexts(), [day, `${answered}`, `${unanswered}`]);
});

test("a page is blocked and unblocked", async () => {
  await visit(page, "/blocked");
  await page.getByLabel("Address or pattern").fill(`${new URL(court.url).host}/fee*`);
  await button(page, "Block").click();
  await confirm(page, "Block");
  await see(page, "1 document was deleted");
  await button(page, "Unblock").click();
  await see(page, "Nothing is blocked");
});

test("the schedule is changed, and a failed refresh is plain on the first page", async () => {
  await visit(page, `/sites/${source.id}/settings`);
  await page.getByLabel("Refresh", { exact: true }).selectOption("Every week");
  await button(page, "Save changes").click();
  await see(page, "Every week. Next refresh");
  // Saving starts a refresh, which must not meet the outage.
  await see(page, /\d+ pages ready/);
  court.outage = 500;
  await button(page, "Refresh now").click();
  await see(page, "Your site did not answer.");
  await link(page, "Overview").click();
  await link(page, "Look at").waitFor();
});

test("a run is stopped", async () => {
  Object.assign(court, { outage: null, gate: new Promise(() => {}) });
  await visit(page, `/sites/${source.id}`);
  await button(page, "Refresh now").click();
  await button(page, "Stop reading").click();
  await confirm(page, "Stop");
  await see(page, /\d+ pages? ready/);
  await see(page, "Stopped.");
  assert.equal(await page.getByText("timed out").count(), 0);
  assert(await button(page, "Stop reading").isHidden());
});

test("a website and a bot are removed", async () => {
  await visit(page, `/sites/${source.id}/settings`);
  await button(page, "Remove with its pages").click();
  await confirm(page, "Remove");
  await see(page, /removed, with \d+ documents/);
  await see(page, "No website yet");
  await visit(page, "/bots/clerk/settings");
  await button(page, "Delete bot").click();
  await confirm(page, "Delete");
  await see(page, "No bot yet");
});
