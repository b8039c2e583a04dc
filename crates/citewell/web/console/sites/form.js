// The form that adds a website or changes one.

/** @import { Session, Source } from "../lib/types.js" */
/** @import { Values } from "../lib/forms.js" */
import { ApiError, all, send } from "../lib/api.js";
import { collectionField } from "../lib/collections.js";
import { checkbox, columns, form, input, numberInput, select, textArea } from "../lib/forms.js";
import { confirmed, folded, toast } from "../lib/ui.js";
import { go, shortUrl, twinHosts, typedUrl } from "../lib/urls.js";
import { SCHEDULES, scheduleName } from "./status.js";

/** @typedef {Omit<Source, "id" | "paused" | "needs_attention" | "last_crawl_job_id" | "next_run_at">} Settings */

/** The API's own defaults suit a sample of a site. These are meant to take in all of one. */
const WHOLE_SITE = {
  seed_urls: [],
  allowed_domains: [],
  include_paths: [],
  exclude_paths: [],
  max_pages: 5000,
  max_depth: 8,
  rate_limit_rps: 2,
  respect_robots_txt: true,
  use_sitemaps: true,
  render: "never",
  interval_minutes: 1440,
};

/** The settings that decide which pages belong to a website. */
const SCOPE = ["seed_urls", "allowed_domains", "include_paths", "exclude_paths"];

const RENDERING = [
  ["never", "Do not use a browser"],
  ["auto", "Use a browser where needed"],
  ["always", "Use a browser for every page"],
];

/** @param {string[]} seeds */
const ownHosts = (seeds) => seeds.flatMap((seed) => twinHosts(typedUrl(seed)));

/** The hosts that a source allows, other than those of its seeds and their twins. @param {Settings} site */
const otherHosts = (site) => site.allowed_domains.filter((host) => !ownHosts(site.seed_urls).includes(host));

/** @param {Values} values @returns {Settings} */
function read(values) {
  const seeds = [values.text("seed_urls"), ...values.lines("more_seeds")].map((seed) => typedUrl(seed).href);
  const others = values.lines("allowed_domains").map((host) => (host.includes("/") ? typedUrl(host).host : host));
  return {
    namespace: values.text("namespace"),
    seed_urls: seeds,
    allowed_domains: [...new Set([...ownHosts(seeds), ...others])],
    include_paths: values.lines("include_paths"),
    exclude_paths: values.lines("exclude_paths"),
    max_pages: values.number("max_pages"),
    max_depth: values.number("max_depth"),
    rate_limit_rps: values.number("rate_limit_rps"),
    respect_robots_txt: values.has("respect_robots_txt"),
    use_sitemaps: values.has("use_sitemaps"),
    render: values.text("render"),
    interval_minutes: values.number("interval_minutes"),
  };
}

/** @param {Session} session @param {Settings} site */
function advancedOptions(session, site) {
  const rate = { name: "rate_limit_rps", value: site.rate_limit_rps, min: 0.1, max: 10, step: "any" };
  const renderHint = session.can_render ? "A browser is slower." : "A browser needs Chromium, which this server lacks.";
  return folded(
    "Advanced options",
    columns(
      numberInput("Page limit", { name: "max_pages", value: site.max_pages, min: 1, max: 100000 }),
      numberInput("Link depth", { name: "max_depth", value: site.max_depth, min: 1, max: 10 }),
      numberInput("Requests a second", rate),
    ),
    columns(
      textArea("Only these paths", { name: "include_paths" }, site.include_paths, "One a line, as /self-help/*"),
      textArea("Leave out these paths", { name: "exclude_paths" }, site.exclude_paths, "One a line, as /calendar/*"),
    ),
    columns(
      textArea(
        "More start addresses",
        { name: "more_seeds" },
        site.seed_urls.slice(1),
        "For pages with no link to them.",
      ),
      textArea("Other hosts to read", { name: "allowed_domains" }, otherHosts(site), "As forms.courts.example.gov"),
    ),
    columns(
      select("Pages built by scripts", "render", RENDERING, site.render, renderHint),
      collectionField(session, site.namespace),
    ),
    checkbox("Also read the pages that the sitemap lists", { name: "use_sitemaps", checked: site.use_sitemaps }),
    checkbox("Obey the site's robots.txt", { name: "respect_robots_txt", checked: site.respect_robots_txt }),
  );
}

/** @param {Session} session @param {Settings} site */
function fields(session, site) {
  const address = {
    name: "seed_urls",
    value: site.seed_urls[0],
    required: true,
    inputmode: "url",
    spellcheck: "false",
  };
  const intervals = new Set([...Object.keys(SCHEDULES).map(Number), site.interval_minutes]);
  const schedules = [...intervals].map((minutes) => [String(minutes), scheduleName(minutes)]);
  return [
    columns(
      input("Website address", address, "Its home page, such as www.courts.example.gov"),
      select("Refresh", "interval_minutes", schedules, String(site.interval_minutes), "How often to look for changes."),
    ),
    advancedOptions(session, site),
  ];
}

/** Equal for two websites that read the same pages into the same collection. @param {Settings} site */
function essence({ namespace, seed_urls: [first], include_paths: only }) {
  return JSON.stringify([namespace, shortUrl(first.toLowerCase()).replace(/^www\./, ""), only]);
}

/** @param {Session} session @param {string} namespace */
export function newSiteForm(session, namespace) {
  const create = async (/** @type {Values} */ values) => {
    const site = read(values);
    if ((await all("/v1/sources")).some((other) => essence(other) === essence(site))) {
      throw new ApiError("This website is already in that collection. Find it under “Websites”.", 409, "seed_urls");
    }
    const source = await send("POST", "/v1/sources", site);
    go(`#/sites/${source.id}`);
  };
  return form("Read this website", create, fields(session, { ...WHOLE_SITE, namespace }));
}

/** @param {Session} session @param {Source} source */
export function editSiteForm(session, source) {
  const save = async (/** @type {Values} */ values) => {
    // The server looks up any seeds that it is sent, which would keep a site that is down from being rescheduled.
    const changes = Object.entries(read(values)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(source[/** @type {keyof Settings} */ (name)]),
    );
    const namespace = values.text("namespace");
    const moving = `Its pages and blocks move at once. A bot that uses only “${source.namespace}” stops answering from them.`;
    if (namespace !== source.namespace && !(await confirmed(`Move it to “${namespace}”?`, moving, "Move"))) return;
    await send("PATCH", `/v1/sources/${source.id}`, Object.fromEntries(changes));
    const isRescoped = !source.paused && changes.some(([name]) => SCOPE.includes(name));
    const hasStarted = isRescoped && (await send("POST", `/v1/sources/${source.id}/run`).catch(() => false));
    toast(
      hasStarted ? "Saved. A refresh now removes what is left out." : "Saved. The changes hold from the next refresh.",
    );
    go(`#/sites/${source.id}`);
  };
  return form("Save changes", save, fields(session, source));
}
