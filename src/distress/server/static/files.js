// Adding, choosing, exporting and deleting files, and following their progress.
import { $, announce, debounced, element, on, reported, showProblem } from "./dom.js";
import * as post from "./post.js";
import * as queue from "./queue.js";
import { call, download, upload } from "./server.js";
import { counted, number } from "./words.js";

const POLL_MILLISECONDS = 500;

let batch;
let maxUploadBytes = Infinity;
let withoutColumn;
let uploading = false;

export async function showFiles(chosenId = Number(location.hash.slice(1))) {
  const listed = await call("GET", "/batches");
  maxUploadBytes = listed.max_upload_bytes;
  const isRepeated = (name) => listed.batches.filter((other) => other.name === name).length > 1;
  const label = ({ name, added }) => (isRepeated(name) ? `${name} (${new Date(added).toLocaleString()})` : name);
  $("batch").replaceChildren(...listed.batches.map((each) => new Option(label(each), each.id)));
  batch = listed.batches.find((each) => each.id === chosenId) ?? listed.batches[0];
  $("welcome").hidden = Boolean(batch);
  $("work").hidden = !batch;
  post.forgetHistory();
  post.close(batch?.state === "scoring" ? "The most worrying post opens when the file is scored. You can choose one now." : "");
  queue.clear();
  if (!batch) return showProgress();
  history.replaceState(null, "", `#${batch.id}`);
  $("batch").value = batch.id;
  queue.setBatch(batch);
  await follow();
  if (batch.state !== "scoring" && !post.isOpen()) await showQueue();
}

export async function showQueue({ focus = false } = {}) {
  if (!batch || !(await queue.load())) return;
  $("posts").parentElement.scrollTop = 0;
  if (queue.firstId() === undefined) post.close("No post is open.");
  else await post.open(queue.firstId(), { focus });
}

export async function addFiles(files, column) {
  showProblem("");
  for (const file of files) {
    if (file.size > maxUploadBytes) {
      throw new Error(`${file.name} is over the limit of ${number(maxUploadBytes / 2 ** 20)} MiB. Split it.`);
    }
    let added;
    uploading = true;
    try {
      added = await upload(file, column, (share) => showProgress(`Reading ${file.name}`, share));
    } catch (error) {
      if (!error.columns?.length) throw error;
      return askForColumn(file, error);
    } finally {
      uploading = false;
      showProgress();
    }
    await showFiles(added.id);
  }
}

/** Brings the counts up to date and, while the file is being scored, the list too. */
export async function follow() {
  const followed = batch;
  if (!followed) return;
  const { batch: now, counts } = await call("GET", `/batches/${followed.id}`);
  if (followed !== batch) return;
  const { state, rows } = batch;
  Object.assign(batch, now);
  showBatch(counts);
  if (batch.state === "scoring") {
    followSoon();
    if (batch.rows > rows && !(post.isOpen() && rows)) await queue.load();
  } else if (state === "scoring") {
    announce(`${batch.name} is ready: ${counted(batch.rows, "post")}.`);
    await (post.isOpen() ? queue.load() : showQueue());
  }
}

const followSoon = debounced(follow, POLL_MILLISECONDS);

function showBatch(counts) {
  const scoring = batch.state === "scoring";
  const blind = queue.isBlind(batch.outputs);
  queue.showCounts(counts);
  $("tally").textContent = `${number(counts.all - counts.open)} of ${counted(counts.all, "post")} reviewed${blind ? ", scores hidden" : ""}`;
  const notes = [`Added ${new Date(batch.added).toLocaleString()}`, ...batch.notes];
  $("notes").replaceChildren(...notes.map((note) => element("li", "", note)));
  $("stopped").hidden = !batch.problem;
  $("stopped").textContent = `Only the first ${counted(batch.rows, "post")} of this file could be added. ${batch.problem}`;
  $("export-xlsx").disabled = $("export-csv").disabled = scoring || !batch.rows;
  if (uploading) return;
  showProgress(scoring && `${blind ? "Reading" : "Scoring"}: ${counted(batch.rows, "post")} so far`, batch.share);
}

function showProgress(text, share) {
  $("progress").hidden = !text;
  $("progress-text").textContent = text || "";
  if (share) $("progress-bar").value = share;
  else $("progress-bar").removeAttribute("value");
}

function askForColumn(file, { message, columns }) {
  showProblem(message);
  withoutColumn = file;
  const named = columns.filter((name) => message.includes(`'${name}'`));
  $("column").replaceChildren(...[...new Set([...named, ...columns])].map((name) => new Option(name, name)));
  $("column-form").hidden = false;
  $("column").focus();
}

async function exportAs(suffix) {
  showProgress("Writing the export");
  try {
    await download(`/batches/${batch.id}/export.${suffix}`, `${batch.name.replace(/(\.[a-z]+)+$/i, "")}-reviewed.${suffix}`);
  } finally {
    showProgress();
  }
}

on("batch", "change", () => showFiles(Number($("batch").value)));
on("choose", "click", () => $("file").click());
on("choose-first", "click", () => $("file").click());
on("file", "change", () => {
  const files = [...$("file").files];
  $("file").value = "";
  return addFiles(files);
});
on("column-form", "submit", () => addFiles([withoutColumn], $("column").value));
on("export-xlsx", "click", () => exportAs("xlsx"));
on("export-csv", "click", () => exportAs("csv"));
on("delete", "click", () => {
  $("delete-title").textContent = `Delete ${batch.name}?`;
  $("delete-dialog").showModal();
});
on("confirm-delete", "click", async () => {
  const { id, name } = batch;
  batch = undefined;
  $("delete-dialog").close();
  showProgress(`Deleting ${name}`);
  try {
    await call("DELETE", `/batches/${id}`);
    announce(`Deleted ${name}.`);
  } finally {
    await showFiles();
  }
});
document.addEventListener("answered", reported(follow));
