import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { button, confirm, link, see, startWorld } from "./support/world.js";

const { court, visit, signIn, addBot, stop } = await startWorld();
const page = await signIn();
after(stop);

async function upload(name, content) {
  await visit(page, "/upload");
  await page
    .getByLabel("Drop files here")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
}

/** A page whose second line is under a black bar. */
function redactedPdf() {
  const content = "BT /F 11 Tf 72 700 Td (The order is granted.) Tj 0 -20 Td (12 Larch Row) Tj ET 70 676 90 15 re f";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Count 1/Kids[3 0 R]>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R>>",
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    `<</Length ${content.length}>>stream\n${content}\nendstream`,
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`;
}

test("the overview of an installation with only files counts the ready ones, and ticks no website", async () => {
  await upload("parking.txt", "Parking in the Alder Street garage is free for jurors.");
  await see(page, "1 file is ready");
  await upload("broken.pdf", "%PDF-1.7");
  await see(page, "could not be read");
  await visit(page, "/");
  assert.match(await page.locator(".figures").innerText(), /Documents\s+1\b/);
  assert.match(await page.locator(".steps .done").innerText(), /^Upload files/);
});

test("the upload page names the public bots of the chosen collection", async () => {
  await addBot("clerk");
  await addBot("internal", { name: "Staff Helper", allowed_origins: [] });
  await visit(page, "/upload");
  await see(page, `“Court Assistant” on ${court.url}`);
  assert.equal(await page.getByText("Staff Helper").count(), 0);
  await page.getByLabel("Collection").fill("drafts");
  await see(page, "No bot on a public website");
});

test("a newer file replaces its namesake, which can be downloaded and put back", async () => {
  const old = "A certified copy costs 25 dollars.";
  await upload("fees.txt", old);
  await see(page, "1 file is ready");
  await upload("fees.txt", "A certified copy costs 40 dollars.");
  await see(page, "Replaced the earlier fees.txt.");
  await link(page, "See the replaced files").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.equal(await readFile(await download.path(), "utf8"), old);
  await button(page, "Put back").click();
  await confirm(page, "Put back");
  await see(page, old);
});

test("live text under a redaction is reported at upload, on the overview and on the document", async () => {
  const alert = "order.pdf has live text under a redaction.";
  await upload("order.pdf", redactedPdf());
  await see(page, alert);
  await visit(page, "/");
  await see(page, alert);
  await link(page, "See which pages").click();
  await see(page, "page 1 has live text");
  assert.equal(await page.getByText("Larch").count(), 0);
});
