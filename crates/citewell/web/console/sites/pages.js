// Why a page is, or is not, among a run's documents.

/** @import { Crawl, CrawlPage } from "../lib/types.js" */
import { blockPage } from "../documents/blocked.js";
import { each, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { inlineForm, input, select } from "../lib/forms.js";
import { pagedList, table } from "../lib/lists.js";
import { badge, card, hint, notice, rowButton } from "../lib/ui.js";
import { go, outsideLink, shortUrl, typedUrl, webUrl } from "../lib/urls.js";
import { OUTCOMES, pageWording } from "./status.js";

/** The server names settings as the API does. @type {Record<string, string>} */
const SETTING_NAMES = {
  allowed_domains: "“Other hosts to read”",
  exclude_paths: "“Leave out these paths”",
  include_paths: "“Only these paths”",
  max_depth: "“Link depth”",
};

/** @param {CrawlPage} page */
function explanation(page) {
  const { detail, document_id: id } = page;
  const cause = detail?.replace(/\b[a-z]+_[a-z]+\b/g, (name) => SETTING_NAMES[name] ?? name);
  const advice = pageWording(page)[2];
  return [cause, advice && hint(advice), id && h("div", {}, h("a", { href: `#/documents/${id}` }, "See the document"))];
}

/** @param {CrawlPage} page */
function outcomeBadge(page) {
  const [tone, label] = pageWording(page);
  return badge(tone, label);
}

/** @param {string} caption @param {CrawlPage[]} pages @param {string} namespace */
export const pageTable = (caption, pages, namespace) =>
  table(caption, pages, {
    Address: ({ url, found_on: from }) => [outsideLink(url, shortUrl(url)), from && hint(`Found on ${shortUrl(from)}`)],
    Outcome: outcomeBadge,
    Details: explanation,
    Action: ({ url, document_id: id }) =>
      id && rowButton("Block", url, async () => (await blockPage(namespace, url)) && go()),
  });

/** @param {string} crawlPath @param {string} namespace */
export async function pagesCard(crawlPath, namespace) {
  let isUntouched = true;
  const render = (/** @type {CrawlPage[]} */ pages) => pageTable("Addresses", pages, namespace);
  const list = pagedList(`${crawlPath}/pages`, render, () => hint("No address has this outcome."));
  const outcomes = [["", "Any outcome"], ...Object.entries(OUTCOMES).map(([outcome, [, label]]) => [outcome, label])];
  const choice = select("Outcome", "outcome", outcomes, "");
  const filter = inlineForm("Filter", (values) => list.load({ outcome: values.text("outcome") }), choice);
  list.node.addEventListener("focusin", () => (isUntouched = false));
  await list.load();
  return {
    node: card("Every address", filter, list.node),
    reload: () => list.load(),
    /** Keeps the list live, but never redraws it under someone who has begun to use it. */
    keepLive: () => isUntouched && list.load(),
  };
}

/** What an address has in common with other spellings of the same page. @param {URL} url */
function essence(url) {
  const query = [...url.searchParams].filter(([name]) => !name.startsWith("utm_"));
  return `${url.host.replace(/^www\./, "")}${url.pathname.replace(/\/+$/, "")}?${query.join("&")}`;
}

/** Other spellings count too, since the one that was typed may only redirect. @param {string} crawlPath @param {URL} wanted */
async function findPages(crawlPath, wanted) {
  /** @type {CrawlPage[]} */
  const found = [];
  const sought = essence(wanted);
  for await (const page of each(`${crawlPath}/pages`)) {
    const url = webUrl(page.url);
    if (url && essence(url) === sought) found.push(page);
    if (found.at(-1)?.document_id) break;
  }
  return found;
}

/** Why a run has no row for an address. @param {string} crawlPath */
async function whyUnmet(crawlPath) {
  const { status, outcomes } = await get(`${crawlPath}/summary`);
  if (status === "processing") return "It is still reading, and may yet come to it.";
  if (outcomes.not_reached) return `It ended before it had read every page. ${OUTCOMES.not_reached[2]}`;
  return (
    "No page that it read links there. Link to it from your site, or add it under “More start addresses” in the " +
    "website's advanced options."
  );
}

/** @param {string} crawlPath @param {Crawl} crawl */
export function lookUpCard(crawlPath, { namespace, seed_urls: [site] }) {
  const result = h("div", { role: "status" });
  const address = input("Address of the page", { name: "url", required: true, inputmode: "url" });
  const search = inlineForm(
    "Look up",
    async (values) => {
      const typed = values.text("url");
      const pages = await findPages(crawlPath, typed.startsWith("/") ? new URL(typed, site) : typedUrl(typed));
      if (pages.length) fill(result, pageTable("The page that you looked up", pages, namespace));
      else fill(result, notice("warn", "This run has not met that address.", await whyUnmet(crawlPath)));
    },
    address,
  );
  return card("Is a page missing?", search, result);
}
