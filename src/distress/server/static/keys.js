import { $, reported } from "./dom.js";
import * as post from "./post.js";
import { markNextEvidence } from "./reading.js";

const SHORTCUTS = {
  j: () => post.move(1),
  k: () => post.move(-1),
  a: post.agree,
  d: post.disagree,
  s: post.skip,
  u: post.undo,
  n: () => $("note").focus(),
  e: () => markNextEvidence($("post-reading")),
  "/": () => $("search").focus(),
  "?": () => $("keys-dialog").showModal(),
};
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

function actionFor({ key, target, shiftKey, repeat }) {
  if (target.matches("#note, #search")) {
    const leaves = key === "Escape" || (key === "Enter" && !shiftKey);
    return leaves && (() => (post.isOpen() ? $("post").focus({ preventScroll: true }) : target.blur()));
  }
  if (key in STEPS && target.matches("#posts button")) {
    const item = target.parentElement[STEPS[key] > 0 ? "nextElementSibling" : "previousElementSibling"];
    return () => item?.firstChild.focus();
  }
  if (key === "Escape") return post.cancelLabels;
  // A held key must not decide a row of posts that nobody has read.
  if (repeat && !"jk".includes(key)) return key === "Enter" && (() => {});
  if (key === "Enter") return !target.matches("button, summary, select") && post.saveLabels;
  if (!$("keys-on").checked || target.matches("select")) return undefined;
  return /^[1-9]$/.test(key) ? () => post.toggleLabel(key - 1) : SHORTCUTS[key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const elsewhere = $("review").hidden || $("work").hidden || document.querySelector("dialog[open]");
  if (elsewhere || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  reported(action)();
});

$("keys-on").checked = localStorage.getItem("shortcuts") !== "off";
$("keys-on").addEventListener("change", () => localStorage.setItem("shortcuts", $("keys-on").checked ? "on" : "off"));
