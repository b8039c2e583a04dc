// A run's progress and outcomes, kept live while it goes on.

/** @import { CrawlSummary } from "../lib/types.js" */
import { get, poll, send } from "../lib/api.js";
import { fill, focusOn, h } from "../lib/dom.js";
import { count, moment, number } from "../lib/format.js";
import { button, card, confirmed, figures, hint, notice, row, showError, stack } from "../lib/ui.js";
import { changesCard } from "./changes.js";
import { lookUpCard, pagesCard } from "./pages.js";
import { OUTCOMES, runBadge } from "./status.js";

/** @param {CrawlSummary} crawl */
const isRunning = (crawl) => crawl.status === "processing";

/** A bar chart that is a table, and so its own text alternative. @param {Record<string, number>} outcomes */
function outcomeChart(outcomes) {
  const most = Math.max(...Object.values(outcomes));
  const present = Object.entries(OUTCOMES).filter(([outcome]) => outcomes[outcome]);
  const rows = present.map(([outcome, [tone, label]]) => {
    const bar = h("span", { class: `bar ${tone}` });
    bar.style.width = `${(85 * outcomes[outcome]) / most}%`;
    return h("tr", {}, h("th", { scope: "row" }, label), h("td", {}, h("div", {}, bar, number(outcomes[outcome]))));
  });
  const caption = h("caption", {}, "What came of each address");
  return rows.length > 0 && h("table", { class: "bars" }, caption, h("tbody", {}, rows));
}

/** @param {CrawlSummary} crawl */
function details(crawl) {
  const found = Object.values(crawl.outcomes).reduce((sum, amount) => sum + amount, 0);
  const settled = found - (crawl.outcomes.pending ?? 0);
  const failure = crawl.needs_attention !== "stopped" && crawl.errors.find(({ url }) => url === "crawl");
  return [
    isRunning(crawl) && h("progress", { max: found || 1, value: settled || null, "aria-label": "Addresses done" }),
    isRunning(crawl) && hint("You can leave this page. The reading goes on."),
    failure && notice("bad", "The run was cut off.", failure.error),
    figures([
      ["Addresses found", number(found)],
      ["Pages fetched", number(crawl.pages_crawled)],
      ["Ready for answers", number(crawl.pages_indexed)],
      ["Removed", number(crawl.pages_removed)],
    ]),
    outcomeChart(crawl.outcomes),
  ];
}

/** @param {string} id @param {AbortSignal} signal @param {() => Promise<void>} [onEnd] */
export async function crawlReport(id, signal, onEnd) {
  const path = `/v1/ingest/crawl/${id}`;
  /** @type {CrawlSummary} */
  let crawl = await get(`${path}/summary`);
  const pages = await pagesCard(path, crawl.namespace);
  const [state, body] = [h("div", { role: "status", class: "row" }), stack()];
  const changes = stack();
  const stop = button("Stop reading", cancel, "small");

  async function cancel() {
    const consequence = "The pages read so far stay in use.";
    if (await confirmed("Stop reading this website?", consequence, "Stop")) await send("POST", `${path}/cancel`);
  }

  // Apart from the counts, so that a screen reader hears of the end and not of every page.
  function showState() {
    const ready = `${count(crawl.pages_indexed, "page")} ready`;
    fill(state, runBadge(crawl), crawl.finished_at && hint(`${ready}, ${moment(crawl.finished_at)}`));
    if (document.activeElement === stop) focusOn(state);
    stop.hidden = !isRunning(crawl);
  }

  async function showChanges() {
    const content = !isRunning(crawl) && (await changesCard(path, crawl));
    fill(changes, content);
    changes.hidden = !content;
  }

  async function update() {
    crawl = await get(`${path}/summary`);
    fill(body, details(crawl));
    if (isRunning(crawl)) {
      await pages.keepLive();
      return true;
    }
    await Promise.all([pages.reload(), showChanges(), onEnd?.()]);
    showState();
    return false;
  }

  await showChanges();
  showState();
  fill(body, details(crawl));
  if (isRunning(crawl)) poll(signal, update, showError);
  const progress = card(null, row(h("h2", {}, "Progress"), state, stop), body);
  return { crawl, cards: [progress, changes, lookUpCard(path, crawl), pages.node] };
}
