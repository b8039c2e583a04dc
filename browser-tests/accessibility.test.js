// axe on every page of the console, empty and filled, and on the reference. The widget's turn is in widget.test.js.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "./support/browser.js";
import { JURY_QUESTION, UNANSWERABLE } from "./support/court.js";
import { button, see, startWorld } from "./support/world.js";

const { server, court, tab, visit, signIn, addBot, stop } = await startWorld();
after(stop);
const page = await signIn();

const unfold = (page) => page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));

async function check(name, route) {
  await visit(page, route);
  assert.doesNotMatch(await page.title(), /could not be shown|no such page/);
  await unfold(page);
  await assertAccessible(page, name);
}

test("signing in, with an error", async () => {
  const stranger = await tab();
  await visit(stranger, "/");
  await stranger.getByLabel("API key").fill("wrong");
  await button(stranger, "Sign in").click();
  await see(stranger, "not valid");
  await assertAccessible(stranger, "sign-in");
});

test("an empty server's pages", async () => {
  for (const route of [
    "",
    "sites",
    "sites/new",
    "upload",
    "documents",
    "documents/replaced",
    "blocked",
    "bots",
    "bots/new",
  ]) {
    await check(`empty-${route.replace("/", "-") || "overview"}`, `/${route}`);
  }
  await visit(page, "/documents/unknown");
  await assertAccessible(page, "not-found");
});

test("a crawl under way, and its pages once it has ended", async () => {
  let release;
  court.gate = new Promise((resolve) => (release = resolve));
  const source = await server.api("POST", "/v1/sources", { namespace: "default", seed_urls: [court.url] });
  await visit(page, `/sites/${source.id}`);
  await page.getByRole("rowheader", { name: "Waiting" }).waitFor();
  await assertAccessible(page, "crawling");
  release();
  await see(page, "6 pages ready");
  await page.getByLabel("Address of the page").fill(`${court.url}/old-forms`);
  await button(page, "Look up").click();
  await see(page.getByRole("status"), "HTTP 404");
  await assertAccessible(page, "site");

  await server.api("POST", "/v1/namespaces/default/blocklist", { pattern: "/sealed/*" });
  const { data: documents } = await server.api("GET", "/v1/documents?contains=jury");
  await check("next-step", "/");
  await check("run", `/sites/runs/${source.last_crawl_job_id}`);
  await check("site-settings", `/sites/${source.id}/settings`);
  for (const route of ["sites", "documents", "blocked"]) await check(route, `/${route}`);
  await check("document", `/documents/${documents[0].id}`);
  await button(page, "Delete").click();
  await assertAccessible(page, "confirmation");
});

test("a bot's pages", async () => {
  await check("new-bot", "/bots/new");
  const closure = {
    questions: ["Is the court open on Friday?"],
    answer: "The court is closed this Friday for repairs.",
  };
  await addBot("clerk", { keep_unanswered_days: 30, staff_answers: [closure] });
  await check("empty-activity", "/bots/clerk/activity");
  await check("empty-try", "/bots/clerk/try");
  for (const question of [UNANSWERABLE, JURY_QUESTION]) {
    await page.getByLabel("Question", { exact: true }).fill(question);
    await button(page, "Ask").click();
    await page.getByRole("heading", { name: question }).waitFor();
  }
  await assertAccessible(page, "bot-try");
  for (const name of ["widget", "wording", "staff", "topics", "activity", "settings"])
    await check(`bot-${name}`, `/bots/clerk/${name}`);
  await check("bots", "/bots");
});

test("the overview when removals were held", async () => {
  await page.route("**/v1/sources?*", async (route) => {
    const json = await (await route.fetch()).json();
    json.data[0].needs_attention = "removals_held";
    await route.fulfill({ json });
  });
  await check("overview", "/");
  await see(page, "those pages are still in use");
});

test("the reference shows every operation, without a key", async () => {
  const reader = await tab();
  await reader.goto(`${server.url}/docs#start_crawl`);
  await see(reader.locator("#start_crawl"), "Whether to obey robots.txt.");
  const { paths } = await server.api("GET", "/openapi.json");
  assert.equal(await reader.locator(".operation").count(), Object.values(paths).flatMap(Object.keys).length);
  await unfold(reader);
  await assertAccessible(reader, "reference");
});
