// One website: its latest run, an earlier run, and its settings.

/** @import { Source, Visit } from "../lib/types.js" */
import { get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { button, card, confirmed, heading, hint, linkButton, notice, row, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";
import { editSiteForm } from "./form.js";
import { crawlReport } from "./report.js";
import { attentionNotice, scheduleName, siteName } from "./status.js";

/** @param {Visit} visit */
export async function sitePage({ params: [id], signal }) {
  const path = `/v1/sources/${id}`;
  /** @type {[Source, {data: unknown[]}]} */
  const [source, bots] = await Promise.all([get(path), get("/v1/bots", { limit: 1 })]);
  const advice = h("div", { role: "status" });

  /** @param {Source} latest */
  function advise(latest) {
    const create = h("a", { href: `#/bots/new?collection=${source.namespace}` }, "Create a bot");
    const next = notice("info", "Next step.", create, " to try questions. It can answer from each page that is ready.");
    const paused = latest.paused && notice("info", "Paused.", "It is not refreshed until you resume it.");
    fill(advice, paused || (attentionNotice(latest) ?? (!bots.data.length && next)));
  }

  advise(source);
  const job = source.last_crawl_job_id;
  const report = job ? await crawlReport(job, signal, () => get(path).then(advise)) : null;
  const refresh = button("Refresh now", () => send("POST", `${path}/run`).then(() => go()));
  const resume = source.paused && button("Resume", () => send("PATCH", path, { paused: false }).then(() => go()));
  const next = source.paused ? "" : ` Next refresh: ${moment(source.next_run_at)}.`;
  const settings = linkButton(`#/sites/${id}/settings`, "Schedule and settings");
  return [
    heading(siteName(source), `${scheduleName(source.interval_minutes)}.${next}`, resume, refresh, settings),
    advice,
    report?.cards ?? card(null, hint("No run is on record. Choose “Refresh now” to start one.")),
  ];
}

/** @param {Visit} visit */
export async function crawlPage({ params: [id], signal }) {
  const { crawl, cards } = await crawlReport(id, signal);
  const lead = `The run that started ${moment(crawl.created_at)}.`;
  return [heading(siteName(crawl), lead, linkButton("#/sites", "All websites")), cards];
}

/** @param {Visit} visit */
export async function siteSettingsPage({ params: [id], session }) {
  /** @type {Source} */
  const source = await get(`/v1/sources/${id}`);
  const staying = "It is no longer refreshed. Its documents stay, and bots go on answering from them.";
  const going = "It is no longer refreshed, and its documents are deleted. Bots stop using them at once.";

  /** @param {boolean} withPages */
  async function remove(withPages) {
    if (!(await confirmed(`Remove ${siteName(source)}?`, withPages ? going : staying, "Remove"))) return;
    const { documents_deleted: deleted } = await send("DELETE", `/v1/sources/${id}?delete_documents=${withPages}`);
    toast(withPages ? `The website was removed, with ${count(deleted, "document")}.` : "The website was removed.");
    go("#/sites");
  }

  const choices = row(
    button("Remove with its pages", () => remove(true)),
    button("Remove, keep its pages", () => remove(false)),
  );
  return [
    heading("Schedule and settings", siteName(source), linkButton(`#/sites/${id}`, "Back to the website")),
    card(null, editSiteForm(session, source)),
    card("Remove this website", hint("Pages that you keep are never brought up to date again."), choices),
  ];
}
