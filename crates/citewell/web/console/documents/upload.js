/** @import { Visit } from "../lib/types.js" */
import { get, poll, send } from "../lib/api.js";
import { collectionField, collectionNames, usualCollection } from "../lib/collections.js";
import { fill, h } from "../lib/dom.js";
import { count, messageOf } from "../lib/format.js";
import { input } from "../lib/forms.js";
import { card, heading, linkButton, notice, showError, stack } from "../lib/ui.js";

const FORMATS = "PDF, Word, Excel, PowerPoint, OpenDocument, RTF, CSV, HTML or text. Up to 100 files of 50 MiB each.";

/** @param {{documents_indexed: number, errors: {filename: string, error: string}[]}} job */
function outcome({ documents_indexed: ready, errors }) {
  const see = h("a", { href: "#/documents?source_type=upload" }, "See the uploaded documents");
  return [
    ready > 0 && notice("good", `${count(ready, "file is", "files are")} ready for answers.`, see),
    ...errors.map(({ filename, error }) => notice("bad", `${filename} could not be read.`, error)),
  ];
}

/** @param {File[]} files @param {string} namespace @param {HTMLElement} report @param {AbortSignal} signal */
async function upload(files, namespace, report, signal) {
  const body = new FormData();
  body.append("namespace", namespace);
  for (const file of files) body.append("files", file);
  const amount = count(files.length, "file");
  fill(report, notice("info", `Sending ${amount}…`, "Keep this tab open."));
  try {
    const { job_id: id } = await send("POST", "/v1/ingest/files", body);
    fill(report, notice("info", `Reading ${amount}…`, "You can leave this page."));
    const check = async () => {
      const job = await get(`/v1/ingest/jobs/${id}`);
      if (job.status !== "processing") fill(report, outcome(job));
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
  const collection = collectionField(session, usualCollection(session, await collectionNames()));
  const fields = h("form", { class: "stack", submit: (event) => event.preventDefault() }, collection, zone);

  /** @param {FileList | null | undefined} files */
  function take(files) {
    if (files?.length && fields.reportValidity()) {
      const report = stack();
      reports.prepend(report);
      upload([...files], String(new FormData(fields).get("namespace")), report, signal);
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
