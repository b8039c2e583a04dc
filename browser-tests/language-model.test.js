import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { see, startWorld } from "./support/world.js";

const model = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
await once(model, "listening");
process.env.CITEWELL_LLM_URL = `http://127.0.0.1:${model.address().port}`;
process.env.CITEWELL_LLM_MODEL = "broken";

const { server, signIn, visit, stop } = await startWorld();
after(() => model.close());
after(stop);

test("the overview warns of a language model that failed since it was loaded", async () => {
  const page = await signIn();
  await visit(page, "/upload");
  const buffer = Buffer.from("Jurors are paid 43 dollars for each day of service.");
  await page.getByLabel("Drop files here").setInputFiles({ name: "jury.txt", mimeType: "text/plain", buffer });
  await see(page, "1 file is ready");
  const messages = [{ role: "user", content: "How much are jurors paid?" }];
  await server.api("POST", "/v1/chat/completions", { model: "default", messages });
  await page.getByRole("link", { name: "Overview" }).click();
  await see(page, "The language model failed on 1 of the last 1 question.");
  await see(page, "The language model answered HTTP 503.");
});
