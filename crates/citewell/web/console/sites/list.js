/** @import { Crawl, Source, Visit } from "../lib/types.js" */
import { all } from "../lib/api.js";
import { collectionNames, usualCollection } from "../lib/collections.js";
import { h } from "../lib/dom.js";
import { moment, number } from "../lib/format.js";
import { pagedList, table } from "../lib/lists.js";
import { card, empty, heading, hint, linkButton } from "../lib/ui.js";
import { newSiteForm } from "./form.js";
import { healthBadge, runBadge, scheduleName, siteName } from "./status.js";

/** @param {Source[]} sources */
export const siteTable = (sources) =>
  table("Websites", sources, {
    Website: (source) => h("a", { href: `#/sites/${source.id}` }, siteName(source)),
    State: healthBadge,
    Schedule: (source) => scheduleName(source.interval_minutes),
    "Next refresh": (source) => (source.paused ? "None" : moment(source.next_run_at)),
  });

/** @param {Crawl[]} crawls */
const runTable = (crawls) =>
  table("Runs", crawls, {
    Website: siteName,
    Started: (crawl) => h("a", { href: `#/sites/runs/${crawl.crawl_job_id}` }, moment(crawl.created_at)),
    Result: runBadge,
    "Pages ready": (crawl) => number(crawl.pages_indexed),
  });

export async function sitesPage() {
  const runs = pagedList("/v1/ingest/crawl", runTable, () => hint("Each reading of a website will be listed here."));
  const [sources] = await Promise.all([all("/v1/sources"), runs.load()]);
  const add = linkButton("#/sites/new", "Add a website", "primary");
  const none = () => empty("No website yet", "Paste your site's address, and its pages and PDFs are read.", add);
  return [
    heading("Websites", "Each is read again on its schedule, so answers follow the site.", sources.length > 0 && add),
    card(null, sources.length ? siteTable(sources) : none()),
    card("History", runs.node),
  ];
}

/** @param {Visit} visit */
export async function newSitePage({ session }) {
  return [
    heading("Add a website", "Its pages, and the documents that they link to, are read and kept up to date."),
    card(null, newSiteForm(session, usualCollection(session, await collectionNames()))),
  ];
}
