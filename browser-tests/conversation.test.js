// What a visitor can do in the widget beyond asking and reading, in Chromium and in Firefox.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertAccessible } from "./support/browser.js";
import { HOSTILE, JURY_QUESTION, startCourt } from "./support/court.js";
import { ending, piece } from "./support/events.js";
import { startServer } from "./support/server.js";
import { BROWSERS, visitWidget } from "./support/visitor.js";

const CONTACT = "Clerk's office, Room 911\n(555) 010-0142\nclerk@larkspur.example\nwww.larkspur.example/contact";
const LAST_REPLY = ".log > .message:last-child";

const [server, court] = await Promise.all([startServer(), startCourt()]);
after(() => Promise.all([server.stop(), court.stop()]));
court.edits["/interpreters"] = [
  "Interpreters",
  `<p>The court provides an interpreter free of charge.</p>
   <p><a class="btn" role="button" href="/request">Request an interpreter</a></p>`,
];
const crawl = await server.api("POST", "/v1/ingest/crawl", {
  namespace: "default",
  seed_urls: [court.url],
  rate_limit_rps: 10,
});
const crawlStatus = async () => (await server.api("GET", `/v1/ingest/crawl/${crawl.crawl_job_id}`)).status;
while (!/^completed|^failed/.test(await crawlStatus())) await sleep(200);

const staff = (question, answer, translations = {}) => ({
  staff_answers: [{ questions: [question], answer, translations }],
});
const cited = (more) => ({ index: 1, title: "Traffic", link: `${court.url}/traffic`, lang: "en", ...more });
let bots = 0;

for (const [name, launch] of Object.entries(BROWSERS)) {
  describe(name, () => {
    const faults = [];
    let browser;
    before(async () => (browser = await launch()));
    after(async () => {
      await browser.close();
      assert.deepEqual(faults, []);
    });

    /** The court's home page in a language, with the widget of a new bot. */
    async function arrive(t, settings = {}, lang = "en") {
      const basics = { id: `bot-${++bots}`, name: "Court Assistant", namespaces: ["default"] };
      const bot = await server.api("POST", "/v1/bots", { ...basics, allowed_origins: [court.url], ...settings });
      court.lang = lang;
      court.footer = `<script src="${server.url}/widget.js" data-key="${bot.publishable_key}" async></script>`;
      const visitor = await visitWidget(browser, court.url, faults);
      t.after(() => visitor.page.close());
      await visitor.open();
      return visitor;
    }

    const checkAccessible = ({ page }, scene) => assertAccessible(page, `${name}-${scene}`);
    const links = (visitor, within = LAST_REPLY) => visitor.read(`${within} a`, "textContent", "href");

    test("a starter asks its question, and the starters then make way", async (t) => {
      const visitor = await arrive(t, { starters: [JURY_QUESTION, HOSTILE], list_sources: true });
      assert.deepEqual(await visitor.read(".starters button", "textContent"), [[JURY_QUESTION], [HOSTILE]]);
      await checkAccessible(visitor, "starters");
      await visitor.click(".starters button", JURY_QUESTION);
      await visitor.find(".sources", "Jury service");
      const [[reply]] = await visitor.read(LAST_REPLY, "innerText");
      assert.match(reply, /\$35 a day/);
      assert.equal(reply.match(/Sources/g).length, 1);
      assert.deepEqual(await visitor.read(".starters", "id"), []);
      assert.deepEqual(await visitor.read(":focus", "className"), [["log"]]);
    });

    test("the contact card is at hand after any question, with links that dial, write and open", async (t) => {
      const visitor = await arrive(t, { contact: CONTACT });
      await visitor.ask(JURY_QUESTION);
      await visitor.click("button[aria-expanded=false]", "Contact us");
      assert.deepEqual(await links(visitor, ".contact"), [
        ["(555) 010-0142", "tel:5550100142"],
        ["clerk@larkspur.example", "mailto:clerk@larkspur.example"],
        ["www.larkspur.example/contact", "https://www.larkspur.example/contact"],
        ["911", "tel:911"],
      ]);
      await checkAccessible(visitor, "contact");
      await visitor.click("button[aria-expanded=true]", "Contact us");
      assert.deepEqual(await visitor.read(".contact", "id"), []);
    });

    test("addresses in a staff answer are links, and the visitor's own stay text", async (t) => {
      const question = "Is https://pay.example or 555-010-0111 yours?";
      const answer = `Pay at https://larkspur.example/pay?a=1&b=(2). See courts.example.gov/fees (or https://a.example/b),
        call 1-800-555-0199 or +52 55 5010 0123, 或访问https://larkspur.example/zh查看. Case 24-555-010-0199 costs $911 at
        911 Alder Street on 2027-01-04. javascript:alert(1) ftp://files.example ${HOSTILE}`;
      const visitor = await arrive(t, staff(question, answer));
      await visitor.ask(question);
      assert.deepEqual(await links(visitor, ".asked"), []);
      assert.deepEqual(await links(visitor), [
        ["https://larkspur.example/pay?a=1&b=(2)", "https://larkspur.example/pay?a=1&b=(2)"],
        ["courts.example.gov/fees", "https://courts.example.gov/fees"],
        ["https://a.example/b", "https://a.example/b"],
        ["1-800-555-0199", "tel:18005550199"],
        ["+52 55 5010 0123", "tel:+525550100123"],
        ["https://larkspur.example/zh", "https://larkspur.example/zh"],
      ]);
      assert.deepEqual(await visitor.read(`${LAST_REPLY} .paragraphs`, "textContent"), [[answer]]);
    });

    test("a crawled page's button comes with its quotation", async (t) => {
      const visitor = await arrive(t);
      await visitor.ask("Does the court provide an interpreter free of charge?");
      const buttons = (await links(visitor, ".paragraphs")).filter(([text]) => text !== "[1]");
      assert.deepEqual(buttons, [["Request an interpreter", `${court.url}/request`]]);
    });

    test("a page's links stand in its quotation, or under it if their place is unsure", async (t) => {
      const visitor = await arrive(t);
      const own = [
        { text: "Pay Now Online", url: "https://pay.example/" },
        { text: "here", url: "mailto:traffic@larkspur.example" },
        { text: "Call us", url: "tel:5550100142" },
        { text: "fine", url: "javascript:window.attacked=1" },
        { text: "Elsewhere", url: "data:text/html,x" },
      ];
      await visitor.scriptAnswer(
        piece("Wherever you got the fine, use Pay Now Online. [1]") + ending([cited({ links: own })]),
      );
      await visitor.ask("Where do I pay?");
      assert.deepEqual(await links(visitor, ".paragraphs p"), [
        ["Pay Now Online", "https://pay.example/"],
        ["[1]", `${court.url}/traffic`],
      ]);
      assert.deepEqual(await links(visitor, ".links"), [
        ["here", "mailto:traffic@larkspur.example"],
        ["Call us", "tel:5550100142"],
      ]);
    });

    test("when nothing answers, the pages that can be opened are suggested", async (t) => {
      const visitor = await arrive(t);
      const suggestions = [
        { title: "Filing fees", link: `${court.url}/fees` },
        { title: "upload.pdf", link: null },
      ];
      await visitor.scriptAnswer(piece("I don't know.") + ending([], { suggestions }));
      await visitor.ask("What does an appeal cost?");
      assert.deepEqual(await links(visitor), [["Filing fees", `${court.url}/fees`]]);
      assert.deepEqual(await visitor.read("[role=status]", "textContent"), [
        ["Automated answer: I don't know. These pages may help: Filing fees"],
      ]);
      await checkAccessible(visitor, "suggestions");
    });

    test("a long quotation is cut at a line's end until more is asked for", async (t) => {
      const visitor = await arrive(t);
      const steps = Array.from(
        { length: 12 },
        (_, at) => `${at + 1}. Take form TR-${at + 101} to the window and wait to be called.`,
      );
      const quoted = `${steps.join("\n")} [1]`;
      await visitor.scriptAnswer(piece(quoted) + ending([cited()]));
      await visitor.ask("What are the steps?");
      const shown = () => visitor.read(".paragraphs p", "textContent");
      assert.deepEqual(await shown(), [[`${steps.slice(0, 7).join("\n")}\u00a0…`]]);
      await checkAccessible(visitor, "long");
      await visitor.click("button[aria-expanded=false]", "Show more");
      assert.deepEqual(await shown(), [[quoted]]);
      await visitor.page.keyboard.press("Enter");
      await visitor.find("button[aria-expanded=false]", "Show more");
    });

    test("canceling hangs up, withdraws the half answer, and leaves it out of the conversation", async (t) => {
      const stalling = createServer((_, response) => {
        const headers = { "Access-Control-Allow-Origin": "*", "Content-Type": "text/event-stream" };
        response.writeHead(200, headers).write(piece("It is free unless"));
        response.on("close", () => stalling.emit("hung-up"));
      });
      await once(stalling.listen(0, "127.0.0.1"), "listening");
      t.after(() => stalling.close());
      const hungUp = once(stalling, "hung-up");
      const visitor = await arrive(t);
      await visitor.page.evaluate((url) => {
        const original = window.fetch;
        window.fetch = (_, { signal }) => {
          window.fetch = original;
          return original(url, { signal });
        };
      }, `http://127.0.0.1:${stalling.address().port}`);

      await visitor.send("Is it free?");
      await visitor.find(LAST_REPLY, "unless");
      await checkAccessible(visitor, "waiting");
      await visitor.click("button", "Cancel");
      await Promise.all([hungUp, visitor.answered()]);
      assert.deepEqual(await visitor.read(LAST_REPLY, "textContent"), [["The question was canceled."]]);
      assert.deepEqual(await visitor.read(":focus", "value"), [["Is it free?"]]);
      const requests = await visitor.watchRequests();
      await visitor.ask(JURY_QUESTION);
      assert.deepEqual((await requests())[0].messages, [{ role: "user", content: JURY_QUESTION }]);
    });

    test("an Arabic page gets Arabic from right to left, and an English text keeps its own direction", async (t) => {
      const question = "هل المحكمة مفتوحة اليوم؟";
      const closure = staff(question, "The court is closed today.", {
        ar: "المحكمة مغلقة اليوم. اتصل بالرقم (555) 010-0142.",
      });
      const visitor = await arrive(t, { ...closure, greeting: "Welcome to the court." }, "ar-EG");
      const marks = (selector) => visitor.read(selector, "lang", "dir");
      assert.deepEqual(await visitor.root.evaluate(({ lang, dir }) => [lang, dir]), ["ar", "rtl"]);
      assert.deepEqual(await marks("#greeting, #disclaimer"), [
        ["en", "ltr"],
        ["ar", "rtl"],
      ]);
      const requests = await visitor.watchRequests();
      await visitor.ask(question);
      assert.equal((await requests())[0].language, "ar");
      assert.deepEqual(await marks(".paragraphs > *"), [["ar", "rtl"]]);

      const notice = "هذه الصفحة باللغة الإنجليزية:";
      await visitor.scriptAnswer(piece(`${notice}\n\nFine: $35. [1]`) + ending([cited()], { language: "ar" }));
      await visitor.ask("كم الغرامة؟");
      assert.deepEqual(await marks(`${LAST_REPLY} .paragraphs > *`), [
        ["ar", "rtl"],
        ["en", "ltr"],
      ]);
      await checkAccessible(visitor, "arabic");
    });

    test("a language without labels gets English ones, the bot's own texts, and replies marked as they are", async (t) => {
      const question = "O tribunal está aberto hoje? Preciso falar com um advogado";
      const closure = staff(question, "The courthouse is closed today because of the snow.");
      const visitor = await arrive(t, { ...closure, translations: { pt: { greeting: "Olá." } } }, "pt-BR");
      await visitor.find("label", "Your question");
      assert.deepEqual(await visitor.read("#greeting", "textContent", "lang"), [["Olá.", "pt"]]);
      await visitor.ask(question);
      assert.deepEqual(await visitor.read(".paragraphs > *", "lang"), [["en"]]);
    });

    test("the visitor can choose each of the eight languages, and each has every label", async (t) => {
      const visitor = await arrive(t, { starters: ["Hours?"], translations: { es: { starters: ["¿Horario?"] } } });
      const menu = await visitor.find("select");
      const others = (await menu.evaluate(({ options }) => [...options].map(({ value }) => value))).slice(1);
      assert.deepEqual(others, ["es", "zh", "vi", "ko", "tl", "ru", "ar"]);
      const script = await (await fetch(`${server.url}/widget.js`)).text();
      const phrases = [.../ENGLISH = \{([^}]*)/.exec(script)[1].matchAll(/^(\w+):/gm)].map(([, phrase]) => phrase);
      for (const code of others) {
        const labels = await (await fetch(`${server.url}/widget/labels/${code}.json`)).json();
        assert.deepEqual(Object.keys(labels), phrases, code);
        await menu.select(code);
        await visitor.find(`#greeting[lang=${code}]`);
        await visitor.find("form button", labels.send);
        await visitor.find(".starters button", code === "es" ? "¿Horario?" : "Hours?");
        assert.match(labels.emergency, /911/);
      }
    });

    test("over the limit, a question is pointed to 911 and a crisis still gets its text", async (t) => {
      const visitor = await arrive(t, { daily_cap: 1 });
      // A day may turn between two questions, but not twice among three.
      for (let asked = 0; asked < 3; asked++) await visitor.ask(JURY_QUESTION);
      await visitor.find(".trouble", "limit for today");
      assert.deepEqual((await links(visitor, ".trouble"))[0], ["911", "tel:911"]);
      await visitor.ask("My husband is hitting me right now and I am scared");
      assert.deepEqual(await links(visitor, ".crisis"), [
        ["911", "tel:911"],
        ["1-800-799-7233", "tel:18007997233"],
      ]);
      await checkAccessible(visitor, "crisis");
    });

    test("an outage is told in the page's language, with 911", async (t) => {
      const visitor = await arrive(t, {}, "es");
      await visitor.page.evaluate(() => (window.fetch = () => Promise.reject(new TypeError("Failed to fetch"))));
      await visitor.ask("¿A qué hora abren?");
      await visitor.find(".trouble", "En caso de emergencia, llame al 911.");
    });

    test("a transform on the page does not move it, and a long name does not crowd a phone", async (t) => {
      const visitor = await arrive(t, { name: "The Superior Court of Larkspur County ".repeat(5) });
      const box = async (selector) => (await visitor.find(selector)).boundingBox();
      const corner = await box("dialog");
      await visitor.page.evaluate(() => (document.body.style.transform = "translateX(-50px)"));
      assert.deepEqual(await box("dialog"), corner);
      await visitor.page.setViewport({ width: 320, height: 640 });
      await visitor.find("dialog:modal");
      assert((await box(".top")).height < 100);
    });
  });
}
