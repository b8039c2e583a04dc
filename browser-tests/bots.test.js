// A clerk sets a bot's wording, topics and staff answers, and tries them. Each test has a bot of its own.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible, hasFocus } from "./support/browser.js";
import { JURY_QUESTION } from "./support/court.js";
import { button, confirm, link, see, startWorld } from "./support/world.js";

const { server, visit, signIn, addCourt, addBot, stop } = await startWorld();
after(stop);
const page = await signIn();
await addCourt(page);

const stored = (id) => server.api("GET", `/v1/bots/${id}`);
const field = (label) => page.getByLabel(label, { exact: true });
const item = (title) => page.getByRole("listitem").filter({ hasText: title });

/** Does something that saves, and waits for the page to be drawn again. */
async function saving(act) {
  const before = await page.locator("h1").elementHandle();
  await act();
  await page.waitForFunction((heading) => !heading.isConnected, before);
}

const save = (verb) => saving(() => button(page, verb).click());

async function tryOut(id, question) {
  await visit(page, `/bots/${id}/try`);
  await field("Question").fill(question);
  await button(page, "Ask").click();
  await page.getByText("Why this reply?").click();
  return page.locator("section", { has: page.locator(".exchange") });
}

test("Try it names the outcome, and says why on request", async () => {
  await addBot("why");
  const reply = await tryOut("why", JURY_QUESTION);
  await see(reply, "Answered from your documents");
  await see(reply, /The bot is \d+% sure that the best passage answers/);
  assert.match(await reply.getByRole("row").nth(1).innerText(), /\$35 a day[^]*\d+%\s+Good enough to answer/);
  await assertAccessible(page, "bot-why");
});

test("Try it lists the pages that may help", async () => {
  await addBot("near");
  const suggestions = [
    { title: "Filing fees", link: `${server.url}/docs` },
    { title: "upload.pdf", link: null },
  ];
  await page.route(
    "**/v1/chat/completions",
    async (route) => {
      const reply = await (await route.fetch()).json();
      await route.fulfill({ json: { ...reply, outcome: "suggested", citations: [], suggestions } });
    },
    { times: 1 },
  );
  const reply = await tryOut("near", "What does an appeal cost?");
  await see(reply, "No answer, but pages that may help");
  await link(reply.locator(".sources"), "Filing fees").waitFor();
  await see(item("upload.pdf"), "the widget leaves it out");
});

test("contact details and starters are saved, in the main wording and in another language", async () => {
  await addBot("words");
  await visit(page, "/bots/words/wording");
  await field("Contact details").fill("Call 555-010-0142.");
  await field("Starter questions").fill("1\n2\n3\n4\n5\n6\n7");
  await button(page, "Save changes").click();
  await see(page.getByRole("alert"), "There is room for 6 lines, not 7.");
  assert(await hasFocus(field("Starter questions")));
  await field("Starter questions").fill(`${JURY_QUESTION}\n\nWhere do I park?`);
  await save("Save changes");

  await field("Language").selectOption("Spanish");
  await button(page, "Show").click();
  await see(page, "they get the standard translation: “Hola.");
  await see(page, "they get the main wording: “Call 555-010-0142.”");
  await field("Contact details").fill("Llame al 555-010-0142.");
  await save("Save changes");
  await assertAccessible(page, "bot-wording-spanish");
  const { contact, starters, translations } = await stored("words");
  assert.deepEqual([contact, starters], ["Call 555-010-0142.", [JURY_QUESTION, "Where do I park?"]]);
  const untouched = { greeting: null, fallback: null, disclaimer: null, starters: null };
  assert.deepEqual(translations, { es: { ...untouched, contact: "Llame al 555-010-0142." } });

  await field("Contact details").fill("");
  await save("Save changes");
  assert.deepEqual((await stored("words")).translations, {});
});

test("a save leaves alone what a colleague changed meanwhile", async () => {
  await addBot("shared", { namespaces: ["default", "private"] });
  await visit(page, "/bots/shared/settings");
  await see(page, "There is nothing to answer from in: private.");
  await server.api("PATCH", "/v1/bots/shared", { namespaces: ["default"] });
  await field("Name").fill("Help desk");
  await save("Save changes");
  const { name, namespaces } = await stored("shared");
  assert.deepEqual([name, namespaces], ["Help desk", ["default"]]);
});

test("a standard topic is reworded, put back and switched off", async () => {
  await addBot("standard");
  await visit(page, "/bots/standard/topics");
  const danger = item(/^Someone is in danger/);
  await see(danger, "call 911");
  await link(danger, "Edit").click();
  await field("What the bot says first").fill("Call 911, or our advocate.");
  await button(page, "Add a translation").click();
  assert.match(await field("In Spanish").inputValue(), /llame al 911/);
  await page.getByText("The standard text in each language").click();
  await assertAccessible(page, "bot-topic");
  await field("In Spanish").fill("Llame al 911.");
  await save("Save the topic");
  await see(danger, "Translated into Spanish.");
  const changed = { id: "danger", enabled: true, examples: [], translations: { es: "Llame al 911." } };
  assert.deepEqual((await stored("standard")).topics, [{ ...changed, text: "Call 911, or our advocate." }]);

  await link(danger, "Edit").click();
  await button(page, "Put the standard text back").click();
  await save("Save the topic");
  await button(danger, "Switch off").click();
  await see(page.getByRole("dialog"), "no longer be told to call 911");
  await saving(() => confirm(page, "Switch off"));
  assert.deepEqual((await stored("standard")).topics, [{ ...changed, text: null, enabled: false }]);
});

test("a topic of one's own is added from examples, is given, and is deleted", async () => {
  await addBot("own");
  await visit(page, "/bots/own/topics");
  await link(page, "Add a topic").click();
  await field("Name").fill("Scam calls");
  await field("What the bot says first").fill("The court never asks for gift cards.");
  await field("Example messages").fill("Someone called and wants gift cards");
  await save("Save the topic");
  await assertAccessible(page, "bot-topics-own");
  const reply = await tryOut("own", "Someone called and wants gift cards");
  await see(reply, "The court never asks for gift cards.");
  await link(reply, "Topic: Scam calls").click();
  await link(page, "Cancel").click();
  await button(item("Scam calls"), "Delete").click();
  await saving(() => confirm(page, "Delete"));
  assert.deepEqual((await stored("own")).topics, []);
});

test("a staff answer is translated, and saving one for the same question warns", async () => {
  const question = "¿Está abierto el tribunal el viernes?";
  await addBot("staff");
  await visit(page, "/bots/staff/staff");
  await field("Ways of asking").fill(question);
  await field("Answer").fill("It is closed on Friday.");
  await button(page, "Add a translation").click();
  assert(await hasFocus(field("In Spanish")));
  await field("In Spanish").fill("Está cerrado el viernes.");
  await save("Save the answer");
  const reply = await tryOut("staff", question);
  for (const text of ["Está cerrado el viernes.", "Asked in Spanish", `means the same as “${question}”`])
    await see(reply, text);

  await link(page, "Staff answers").click();
  await field("Ways of asking").fill(question);
  await field("Answer").fill("It is open after all.");
  await save("Save the answer");
  await see(page.getByRole("status"), "The newer answer is given.");
  await assertAccessible(page, "bot-staff-overlap");
  await button(page, "Dismiss").click();
});

test("a draft is not lost without a question", async () => {
  await addBot("draft", { staff_answers: [{ questions: ["Is there parking?"], answer: "Yes." }] });
  await visit(page, "/bots/draft/staff");
  await field("Answer").fill("Half a thought");
  for (const leave of [button(page, "Edit"), link(page, "Topics")]) {
    await leave.click();
    await confirm(page, "Cancel");
    await page.waitForURL(/staff$/);
    assert.equal(await field("Answer").inputValue(), "Half a thought");
  }
  await link(page, "Topics").click();
  await confirm(page, "Discard");
  await see(page, "Standard topics");
});
