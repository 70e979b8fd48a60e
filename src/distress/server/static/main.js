import "./check.js";
import { $, debounced, on, reported, showProblem } from "./dom.js";
import { addFiles, showFiles, showQueue } from "./files.js";
import "./keys.js";
import "./phrases.js";
import * as post from "./post.js";
import * as queue from "./queue.js";

function showView(shown) {
  for (const name of ["review", "check"]) {
    $(name).hidden = name !== shown;
    $(`show-${name}`).ariaCurrent = name === shown ? "page" : null;
  }
  if (shown === "check") $("pasted").focus();
}

on("show-review", "click", () => showView("review"));
on("show-check", "click", () => showView("check"));
on("show-keys", "click", () => $("keys-dialog").showModal());
on("dismiss", "click", () => showProblem(""));
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}

on("filters", "submit", showQueue);
on("show", "change", showQueue);
on("order", "change", showQueue);
on("search", "input", debounced(showQueue, 200));
on("more", "click", () => queue.load({ more: true }));
$("posts").addEventListener("click", (event) => {
  const id = event.target.closest("button")?.dataset.id;
  if (id) reported(post.open)(Number(id));
});

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  showView("review");
  reported(addFiles)([...event.dataTransfer.files]);
});

reported(showFiles)();
