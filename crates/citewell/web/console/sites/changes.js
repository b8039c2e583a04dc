// What a run added, changed and removed, and what is still in use though the site did not confirm it.

/** @import { CrawlPage, CrawlSummary } from "../lib/types.js" */
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { pagedList } from "../lib/lists.js";
import { button, card, confirmed, hint, row, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";
import { pageTable } from "./pages.js";
import { CHANGES } from "./status.js";

/** @param {string} crawlPath @param {number} pages */
function decision(crawlPath, pages) {
  async function remove() {
    if (!(await confirmed(`Remove ${count(pages, "page")}?`, "Bots stop using them at once.", "Remove"))) return;
    await send("POST", `${crawlPath}/removals/confirm`);
    toast("They were removed.");
    go();
  }

  async function keep() {
    await send("POST", `${crawlPath}/removals/dismiss`);
    toast("They stay in use. If the next refresh finds them gone, it asks again.");
    go();
  }

  return row(button("Remove them now", remove), button("Keep them", keep));
}

/** @param {string} crawlPath @param {CrawlSummary} crawl @param {string} change */
async function section(crawlPath, crawl, change) {
  const pages = crawl.changes[change];
  const title = `${CHANGES[change][1]}: ${number(pages)}`;
  /** @type {(rows: CrawlPage[]) => HTMLElement} */
  const render = (rows) => pageTable(title, rows, crawl.namespace);
  const list = pagedList(`${crawlPath}/pages`, render, () => hint("None are left."));
  await list.load({ change });
  return h("div", { class: "stack" }, h("h3", {}, title), change === "held" && decision(crawlPath, pages), list.node);
}

/** @param {string} crawlPath @param {CrawlSummary} crawl */
export async function changesCard(crawlPath, crawl) {
  // A first run adds every page, and the list of all addresses has those.
  const isNews = (/** @type {string} */ change) => change !== "added" || crawl.changes.added < crawl.pages_indexed;
  const changes = Object.keys(CHANGES).filter((change) => crawl.changes[change] && isNews(change));
  const sections = await Promise.all(changes.map((change) => section(crawlPath, crawl, change)));
  return sections.length > 0 && card("What changed", sections);
}
