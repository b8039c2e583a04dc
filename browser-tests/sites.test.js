// Keeping a website's pages true: changes, held removals and blocks. The tests share one server, and run in order.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible } from "./support/browser.js";
import { button, confirm, link, see, startWorld } from "./support/world.js";

const { server, court, visit, signIn, addCourt, stop } = await startWorld();
after(stop);
const page = await signIn();
const source = await addCourt(page);

const table = (name) => page.getByRole("table", { name });
const documents = async () => (await server.api("GET", "/v1/documents")).data;

test("the same website is not added twice", async () => {
  await visit(page, "/sites/new");
  await page.getByLabel("Website address").fill(`${court.url}/`);
  await button(page, "Read this website").click();
  await see(page.getByRole("alert"), "already in that collection");
});

test("a refresh names what was added, changed and removed", async () => {
  court.edits = {
    "/fees": ["Filing fees", `<p>The fee to file for divorce is $435. See <a href="/waivers">waivers</a>.</p>`],
    "/waivers": ["Fee waivers", "<p>Ask the clerk for the form.</p>"],
    "/interpreters": null,
  };
  await visit(page, `/sites/${source.id}`);
  await button(page, "Refresh now").click();
  await see(table("Added: 1"), "/waivers");
  await see(table("Changed: 1"), "/fees");
  await see(table("Removed: 1"), "HTTP 404. Its document was removed.");
  await assertAccessible(page, "changes");
});

test("a page that is blocked from the report says so, and is looked up by its path", async () => {
  await button(table("Added: 1"), "Block").click();
  await confirm(page, "Block");
  await see(table("Addresses"), "It is blocked.");
  await page.getByLabel("Address of the page").fill("/waivers");
  await button(page, "Look up").click();
  await see(table("The page that you looked up"), "Blocked");
});

test("a block shows what it would delete, and says when that is nothing", async () => {
  await visit(page, "/blocked");
  await page.getByLabel("Address or pattern").fill(`${court.url}/*`);
  await page.getByLabel("Address or pattern").press("Enter");
  await see(page.getByRole("dialog"), "5 of the collection's 5 documents");
  await confirm(page, "Cancel");
  await page.getByLabel("Address or pattern").fill("order.pdf");
  await page.getByLabel("Address or pattern").press("Enter");
  await see(page.getByRole("dialog"), "No document matches");
  await confirm(page, "Block");
  await see(page, "it matches no document");
});

test("a change of collection is explained, and takes the pages along", async () => {
  await visit(page, `/sites/${source.id}/settings`);
  await page.getByText("Advanced options").click();
  await page.getByLabel("Collection").fill("public");
  await button(page, "Save changes").click();
  await confirm(page, "Move");
  await see(page, "Saved.");
  // Saving starts a refresh, which must not meet the next test's outage.
  await see(page, "5 pages ready");
  assert.deepEqual(new Set((await documents()).map(({ namespace }) => namespace)), new Set(["public"]));
});

test("held removals are kept, and then confirmed", async () => {
  court.outage = 404;
  await button(page, "Refresh now").click();
  await see(page, "Removals held.");
  await button(page, "Keep them").click();
  await table("Failing, but still in use: 5").waitFor();
  await button(page, "Refresh now").click();
  await button(page, "Remove them now").click();
  await confirm(page, "Remove");
  await table("Removed: 5").waitFor();
  assert.deepEqual(await documents(), []);
});

test("a website whose collection was deleted is paused until it is resumed", async () => {
  await server.api("DELETE", "/v1/namespaces/public");
  await visit(page, `/sites/${source.id}`);
  await button(page, "Resume").click();
  await see(page, "Next refresh:");
});

test("a complaint about the server goes once it is back, and signing out ends every tab", async () => {
  await page.route("**/run", (route) => route.abort(), { times: 1 });
  await button(page, "Refresh now").click();
  await see(page, "could not be reached");
  await link(page, "Overview").click();
  await page.getByText("could not be reached").waitFor({ state: "detached" });

  const second = await page.context().newPage();
  await visit(second, "/sites");
  await button(page, "Sign out").click();
  await see(second, "You are signed out.");
});
