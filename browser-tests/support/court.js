// The website of an invented court, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";

/** Markup that leaves a mark if anything ever runs it. */
export const HOSTILE = `<img src=x onerror="window.attacked=1">`;
export const JURY_QUESTION = "How much are jurors paid?";
export const UNANSWERABLE = "Which planet has the most moons?";

const escaped = (text) => text.replaceAll("<", "&lt;");
const links = (paths) => paths.map((path) => `<li><a href="${path}">${path.slice(1)}</a></li>`).join("");

const PAGES = {
  "/": [
    "Larkspur County Superior Court",
    `<p>The courthouse at 40 Alder Street is open Monday to Friday, from 8:30 a.m. to 4:30 p.m.</p>
     <ul>${links(["/jury", "/fees", "/small-claims", "/interpreters", "/lost-property", "/old-forms", "/staff/rota", "/seal.png"])}</ul>`,
  ],
  "/jury": [
    "Jury service",
    `<h2>Pay</h2><p>Jurors are paid $35 a day, starting on the second day of service. Checks are mailed within three weeks.</p>
     <h2>Postponing</h2><p>You may postpone jury service once, for up to six months. Call the jury office at least five days before your date.</p>`,
  ],
  "/fees": [
    "Filing fees",
    `<p>The fee to file for divorce is $410. If you cannot afford a fee, ask the clerk for a fee waiver.</p>`,
  ],
  "/small-claims": [
    "Small claims",
    `<p>You can sue for up to $9,000 in small claims court. Lawyers may not appear for either side.</p>`,
  ],
  "/interpreters": [
    "Interpreters",
    `<p>The court provides an interpreter free of charge. Ask for one ten days before your hearing.</p>`,
  ],
  "/lost-property": [
    `Lost property ${escaped(HOSTILE)}`,
    `<p>Lost umbrellas are kept at the security desk ${escaped(HOSTILE)} for thirty days.</p>
     <p><a href="javascript:window.attacked=1">Claim an item</a></p>`,
  ],
};

/** Rules that would wreck a widget that was not isolated from them. */
const STYLES = `
  html { font-size: 62.5%; }
  body { margin: 0; font: 1.8rem/1.6 Georgia, serif; letter-spacing: 0.3px; color: #222; background: #fbfaf7; }
  header { padding: 2rem 4rem; background: #3d2a22; color: #fff; }
  main { max-width: 46rem; padding: 1rem 4rem; }
  button, dialog, input, body > :not(header, main) { display: none !important; color: red !important; }`;

const html = (title, body, { lang, footer }) => `<!doctype html><html lang="${lang}"><meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1"><title>${title}</title>
  <link rel="icon" href="data:,"><link rel="stylesheet" href="/site.css">
  <header>Larkspur County Superior Court</header><main><h1>${title}</h1>${body}</main>${footer}</html>`;

export async function startCourt() {
  const court = {
    /** What the webmaster has pasted at the foot of every page. */
    footer: "",
    /** The language that every page says it is in. */
    lang: "en",
    /** The status that every page answers with instead, during an outage. */
    outage: null,
    /** Titles and bodies, by path, that take the place of the usual ones. Null takes a page down. */
    edits: {},
    /** Pages other than the home page wait for this. */
    gate: Promise.resolve(),
  };
  const server = createServer(async (request, response) => {
    const send = (status, type, body) => {
      const policy = "style-src 'self'; require-trusted-types-for 'script'";
      response.writeHead(status, { "Content-Type": type, "Content-Security-Policy": policy }).end(body);
    };
    const page = { ...PAGES, ...court.edits }[request.url];
    if (request.url === "/robots.txt") return send(200, "text/plain", "User-agent: *\nDisallow: /staff/\n");
    if (request.url === "/site.css") return send(200, "text/css", STYLES);
    if (!page || court.outage) return send(court.outage ?? 404, "text/plain", "Not here.");
    if (request.url !== "/") await court.gate;
    send(200, "text/html", html(...page, court));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return Object.assign(court, { url: `http://127.0.0.1:${server.address().port}`, stop });
}
