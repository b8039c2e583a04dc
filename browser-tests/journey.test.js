// From an empty server to a cited answer in a widget on another origin.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hasFocus, tabTo } from "./support/browser.js";
import { JURY_QUESTION } from "./support/court.js";
import { button, link, see, startWorld } from "./support/world.js";

const MOUSE = { press: (target) => target.click(), write: (target, text) => target.fill(text) };

const KEYBOARD = {
  async press(target) {
    await tabTo(target);
    await target.page().keyboard.press("Enter");
  },
  async write(target, text) {
    await tabTo(target);
    await target.page().keyboard.type(text);
  },
};

for (const [name, { press, write }] of Object.entries({ "with a mouse": MOUSE, "by keyboard alone": KEYBOARD })) {
  test(`from an empty server to a cited answer, ${name}`, async (t) => {
    const { server, court, tab, stop } = await startWorld();
    t.after(stop);

    const admin = await tab();
    await admin.goto(server.url);
    await write(admin.getByLabel("API key"), server.key);
    await press(button(admin, "Sign in"));
    await write(admin.getByLabel("Website address"), court.url);
    await press(button(admin, "Read this website"));
    await see(admin, "6 pages ready");
    await press(link(admin, "Create a bot"));
    await press(button(admin, "Create the bot"));
    await write(admin.getByLabel("Question", { exact: true }), JURY_QUESTION);
    await press(button(admin, "Ask"));
    await see(admin.locator(".sources"), "$35 a day");
    await press(link(admin, "Add to your site"));
    await press(button(admin, "Copy the line"));
    await see(admin, "The line was copied.");
    court.footer = await admin.evaluate(() => navigator.clipboard.readText());
    assert.match(court.footer, /^<script src="http:[^"]+\/widget\.js" data-key="pk_[\w-]+" async><\/script>$/);

    const visitor = await tab();
    await visitor.goto(court.url);
    await press(button(visitor, "Ask a question"));
    const chat = visitor.getByRole("group", { name: "Conversation" });
    await see(chat, "not legal advice");
    await write(visitor.getByLabel("Your question"), JURY_QUESTION);
    await press(button(visitor, "Send"));
    await see(chat, "$35 a day");
    const [cited] = await Promise.all([visitor.context().waitForEvent("page"), press(link(chat, "Jury service"))]);
    await cited.waitForURL((url) => url.href.startsWith(`${court.url}/jury`));
    await cited.close();

    await press(button(visitor, "Close the chat"));
    await button(visitor, "Ask a question").waitFor();
    assert(await hasFocus(button(visitor, "Ask a question")));
  });
}
