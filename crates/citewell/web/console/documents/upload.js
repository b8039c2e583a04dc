/** @import { Bot, Doc, ReplacedFile, Visit } from "../lib/types.js" */
/** @import { List } from "../lib/api.js" */
import { all, get, poll, send } from "../lib/api.js";
import { collectionField, collectionNames, usualCollection } from "../lib/collections.js";
import { fill, h } from "../lib/dom.js";
import { count, messageOf } from "../lib/format.js";
import { Values, checkbox, input } from "../lib/forms.js";
import { card, heading, hint, linkButton, notice, showError, stack } from "../lib/ui.js";
import { redactionAlert } from "./document.js";

const FORMATS = "PDF, Word, Excel, PowerPoint, OpenDocument, RTF, CSV, HTML or text. Up to 100 files of 50 MiB each.";

/** Says who will see what is added to a collection. @param {Bot[]} bots @param {string} namespace */
function audience(bots, namespace) {
  const quoting = bots.filter((bot) => bot.namespaces.includes(namespace) && bot.allowed_origins.length > 0);
  if (!quoting.length) return hint("No bot on a public website answers from this collection at present.");
  const places = quoting.map((bot) => `“${bot.name}” on ${bot.allowed_origins.join(", ")}`).join("; ");
  return notice("warn", "Visitors can get these files quoted.", `The collection is used by ${places}.`);
}

/**
 * @param {{documents_indexed: number, errors: {filename: string, error: string}[]}} job
 * @param {string[]} ids Those of its documents.
 * @param {string} namespace
 */
async function outcome({ documents_indexed: ready, errors }, ids, namespace) {
  /** @type {[List<ReplacedFile>, List<Doc>]} */
  const [earlier, leaking] = await Promise.all([
    get("/v1/replaced", { namespace, limit: 1000 }),
    get("/v1/documents", { namespace, failed_redaction: "true", details: "true" }),
  ]);
  const replaced = earlier.data.filter((file) => ids.includes(file.replaced_by ?? "")).map((file) => file.path);
  const see = h("a", { href: "#/documents?source_type=upload" }, "See the uploaded documents");
  const undo = h("a", { href: "#/documents/replaced" }, "See the replaced files");
  return [
    ready > 0 && notice("good", `${count(ready, "file is", "files are")} ready for answers.`, see),
    replaced.length > 0 && notice("info", `Replaced the earlier ${replaced.join(", ")}.`, undo),
    ...leaking.data.filter((doc) => ids.includes(doc.id)).map(redactionAlert),
    ...errors.map(({ filename, error }) => notice("bad", `${filename} could not be read.`, error)),
    errors.length > 0 && hint("A file that fails replaces nothing: any earlier one of its name is still in use."),
  ];
}

/** @param {File[]} files @param {Values} values @param {HTMLElement} report @param {AbortSignal} signal */
async function upload(files, values, report, signal) {
  const namespace = values.text("namespace");
  const body = new FormData();
  body.append("namespace", namespace);
  body.append("replace", String(values.has("replace")));
  for (const file of files) body.append("files", file);
  const amount = count(files.length, "file");
  fill(report, notice("info", `Sending ${amount}…`, "Keep this tab open."));
  try {
    const { job_id: id, document_ids: ids } = await send("POST", "/v1/ingest/files", body);
    fill(report, notice("info", `Reading ${amount}…`, "You can leave this page."));
    const check = async () => {
      const job = await get(`/v1/ingest/jobs/${id}`);
      if (job.status !== "processing") fill(report, await outcome(job, ids, namespace));
      return job.status === "processing";
    };
    poll(signal, check, showError);
  } catch (error) {
    fill(report, notice("bad", "Nothing was uploaded.", messageOf(error)));
  }
}

/** @param {Visit} visit */
export async function uploadPage({ session, signal }) {
  const reports = h("div", { class: "stack", "aria-live": "polite" });
  const zone = input("Drop files here, or choose them", { type: "file", multiple: true }, FORMATS);
  const picker = /** @type {HTMLInputElement} */ (zone.querySelector("input"));
  const [names, bots] = await Promise.all([collectionNames(), all("/v1/bots")]);
  const collection = collectionField(session, usualCollection(session, names));
  const readers = h("div", { "aria-live": "polite" });
  const undo = "The earlier file can be put back for 30 days.";
  const replace = checkbox("Replace files of the same name", { name: "replace", checked: true }, undo);
  const fields = h(
    "form",
    { class: "stack", submit: (event) => event.preventDefault() },
    collection,
    readers,
    replace,
    zone,
  );
  const showAudience = () => fill(readers, audience(bots, new Values(fields).text("namespace")));
  collection.addEventListener("input", showAudience);
  showAudience();

  /** @param {FileList | null | undefined} files */
  function take(files) {
    if (files?.length && fields.reportValidity()) {
      const report = stack();
      reports.prepend(report);
      upload([...files], new Values(fields), report, signal);
    }
    // Otherwise choosing the same file again would raise no event.
    picker.value = "";
  }

  zone.classList.add("drop-zone");
  picker.addEventListener("change", () => take(picker.files));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    take(event.dataTransfer?.files);
  });
  const lead = "Add what your website lacks. A bot quotes to the public whatever is in its collections.";
  return [heading("Upload files", lead, linkButton("#/documents", "All documents")), card(null, fields, reports)];
}
