// Files that newer ones have replaced, and the way to have them back.

/** @import { ReplacedFile } from "../lib/types.js" */
import { send } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { pagedList, table } from "../lib/lists.js";
import { card, confirmed, empty, heading, linkButton, row, rowButton, toast } from "../lib/ui.js";
import { go } from "../lib/urls.js";
import { download } from "./document.js";

/** @param {ReplacedFile} file */
async function putBack(file) {
  const consequence = "It replaces the file that has its name now, and bots quote it again.";
  if (!(await confirmed(`Put back the earlier ${file.path}?`, consequence, "Put back"))) return;
  const receipt = await send("POST", `/v1/replaced/${file.id}/restore`);
  toast("It is being read, and will be in use in a moment.");
  go(`#/documents/${receipt.document_ids[0]}`);
}

export async function replacedPage() {
  /** @param {ReplacedFile} file */
  async function remove(file) {
    if (!(await confirmed(`Delete the earlier ${file.path}?`, "It can then no longer be put back.", "Delete"))) return;
    await send("DELETE", `/v1/replaced/${file.id}`);
    toast("The file was deleted.");
    list.remove(file);
  }

  /** @param {ReplacedFile[]} files */
  const fileTable = (files) =>
    table("Replaced files", files, {
      File: (file) => file.path,
      Collection: (file) => file.namespace,
      Uploaded: (file) => moment(file.uploaded_at),
      "Kept until": (file) => moment(file.expires_at),
      Actions: (file) =>
        row(
          rowButton("Download", file.path, () => download(file.id)),
          rowButton("Put back", file.path, () => putBack(file)),
          rowButton("Delete", file.path, () => remove(file)),
        ),
    });

  const nothing = () => empty("No replaced files", "A file comes here when you upload a newer one of the same name.");
  const list = pagedList("/v1/replaced", fileTable, nothing);
  await list.load();
  const lead = "Bots no longer quote these. Each is kept for 30 days.";
  return [heading("Replaced files", lead, linkButton("#/documents", "All documents")), card(null, list.node)];
}
