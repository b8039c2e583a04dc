// The widget, on a page of another origin that has a strict style policy and hostile styles.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible, assertUnharmed, hasFocus } from "./support/browser.js";
import { HOSTILE, JURY_QUESTION } from "./support/court.js";
import { ending, piece } from "./support/events.js";
import { button, link, see, startWorld } from "./support/world.js";

const { server, court, tab, signIn, addCourt, addBot, stop } = await startWorld();
after(stop);
await addCourt(await signIn());
let bots = 0;

/** The court's home page, with the widget of a new bot. */
async function host(t, settings = {}, attributes = "") {
  const bot = await addBot(`bot-${++bots}`, settings);
  court.footer = `<script src="${server.url}/widget.js" data-key="${bot.publishable_key}" ${attributes} async></script>`;
  const page = await tab();
  t.after(() => page.context().close());
  await page.goto(court.url);
  return page;
}

const chat = (page) => page.locator(".log");

async function open(page) {
  await button(page, "Ask a question").click();
  await see(chat(page), "not legal advice");
  return page;
}

async function send(page, question) {
  await page.getByRole("textbox").fill(question);
  await page.keyboard.press("Enter");
}

async function ask(page, question) {
  await send(page, question);
  await page.locator("form button:not([aria-disabled])").waitFor();
}

/** Puts a stream that the test writes in the place of the next answer. */
async function fakeStream(page) {
  const stream = await page.evaluateHandle(() => {
    const { readable, writable } = new TextEncoderStream();
    window.fetch = async () => new Response(readable);
    return writable.getWriter();
  });
  return (text) => stream.evaluate((writer, text) => (text ? writer.write(text) : writer.close()), text);
}

test("it is under 25 KB as it is served", async (t) => {
  const size = (await (await fetch(`${server.url}/widget.js`)).arrayBuffer()).byteLength;
  t.diagnostic(`${size} bytes`);
  assert(size > 1000 && size < 25_000);
});

test("it is accessible closed, open and with an answer, and the page's styles do not reach it", async (t) => {
  const page = await host(t);
  await button(page, "Ask a question").waitFor();
  await assertAccessible(page, "widget-closed");
  await open(page);
  await see(page, "Automated assistant");
  await assertAccessible(page, "widget-open");
  await ask(page, JURY_QUESTION);
  await assertAccessible(page, "widget-answer");
  const style = await page.getByRole("dialog").evaluate((panel) => {
    const { position, fontSize, letterSpacing } = getComputedStyle(panel);
    return [position, fontSize, letterSpacing];
  });
  assert.deepEqual(style, ["fixed", "16px", "normal"]);
});

test("it is modal only where it covers the page, and Escape returns to the launcher", async (t) => {
  const page = await open(await host(t));
  assert.equal(await page.locator("dialog:modal").count(), 0);
  await page.setViewportSize({ width: 320, height: 640 });
  await page.locator("dialog:modal").waitFor();
  await page.keyboard.press("Escape");
  await button(page, "Ask a question").waitFor();
  assert(await hasFocus(button(page, "Ask a question")));
});

test("a follow-up carries the earlier turns, and nothing is kept in the browser", async (t) => {
  const page = await open(await host(t));
  await ask(page, "Can I file for divorce?");
  const [request] = await Promise.all([page.waitForRequest("**/completions"), ask(page, "How much is it?")]);
  assert.deepEqual(
    request.postDataJSON().messages.map(({ role }) => role),
    ["user", "assistant", "user"],
  );
  assert.match(await page.locator(".message").last().innerText(), /\$410/);
  assert.deepEqual(await page.context().storageState({ indexedDB: true }), { cookies: [], origins: [] });
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("an answer is shown as it streams, and announced once when it is whole", async (t) => {
  const page = await open(await host(t));
  const heard = await page.getByRole("status").evaluateHandle((region) => {
    const texts = [];
    new MutationObserver(() => texts.push(region.textContent)).observe(region, {
      childList: true,
      characterData: true,
      subtree: true,
    });
    return texts;
  });
  const write = await fakeStream(page);
  await send(page, "When?");
  await write(`: keep-alive\n\n${piece("On Monday.")}${piece("\nAt nine. [1]").slice(0, 20)}`);
  await see(chat(page), "On Monday.");
  await write(piece("\nAt nine. [1]").slice(20));
  await see(chat(page), "At nine.");
  assert.deepEqual(await heard.jsonValue(), []);
  await write(ending([{ index: 1, title: "Hours", link: `${court.url}/` }]));
  await link(page, "Source [1]").waitFor();
  assert.deepEqual(await heard.jsonValue(), ["Automated answer: On Monday.\nAt nine. [1] Sources: Hours"]);
});

test("an answer that breaks off is withdrawn, and the question is put back", async (t) => {
  const page = await open(await host(t));
  const write = await fakeStream(page);
  await send(page, "Is it free?");
  await write(piece("It is free unless"));
  await write(null);
  await see(chat(page), "something went wrong");
  assert.doesNotMatch(await chat(page).innerText(), /unless/);
  assert.equal(await page.getByRole("textbox").inputValue(), "Is it free?");
});

test("hostile text stays text, and a script's address is never a link", async (t) => {
  const page = await open(await host(t, { name: HOSTILE, greeting: HOSTILE }));
  await ask(page, "Where are lost umbrellas kept?");
  assert((await page.locator(".message").last().innerText()).includes("<img src=x"));
  const write = await fakeStream(page);
  await send(page, HOSTILE);
  const addresses = ["javascript:window.attacked=1//https://", " JavaScript:window.attacked=1", "data:text/html,x"];
  await write(
    piece(`${HOSTILE} [1][2][3]`) + ending(addresses.map((link, at) => ({ index: at + 1, title: HOSTILE, link }))),
  );
  const reply = page.locator(".message").last();
  await see(reply, "Sources");
  assert.equal(await reply.locator("a").count(), 0);
  await assertUnharmed(page);
});

test("it speaks Spanish when the tag, the page or the visitor asks", async (t) => {
  const page = await host(t, {}, 'data-lang="es"');
  await button(page, "Haga una pregunta").click();
  await see(chat(page), "no asesoría legal");
  await assertAccessible(page, "widget-spanish");
  await page.getByLabel("Idioma").selectOption("English");
  await see(chat(page), "not legal advice");
  await page.getByLabel("Your question").waitFor();

  const spanish = await host(t);
  await spanish.addInitScript(() => Object.defineProperty(HTMLHtmlElement.prototype, "lang", { value: "es-MX" }));
  await spanish.reload();
  await button(spanish, "Haga una pregunta").waitFor();
});

test("a color is taken only if white text can be read on it", async (t) => {
  for (const [color, shown] of [
    ["#7a1f2b", "rgb(122, 31, 43)"],
    ["#ffcc00", "rgb(20, 40, 75)"],
  ]) {
    const launcher = button(await host(t, {}, `data-color="${color}"`), "Ask a question");
    assert.equal(await launcher.evaluate((element) => getComputedStyle(element).backgroundColor), shown);
  }
});

test("limits and a wrong origin are explained kindly", async (t) => {
  for (const [settings, message] of [
    [{ visitor_rpm: 1 }, "wait a minute"],
    [{ daily_cap: 1 }, "limit for today"],
  ]) {
    const page = await open(await host(t, settings));
    // A minute or a day may turn between two questions, but not twice among three.
    for (let asked = 0; asked < 3; asked++) await ask(page, JURY_QUESTION);
    await see(chat(page), message);
  }
  const page = await host(t, { allowed_origins: [] });
  await button(page, "Ask a question").click();
  await see(chat(page), "not available on this page");
  await assertAccessible(page, "widget-refused");
});
