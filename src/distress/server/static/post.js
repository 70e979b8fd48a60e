// The open post, and what the moderator says about it. "Saved" is shown only once the server has it on disk.
import { $, announce, element, on, showProblem } from "./dom.js";
import * as queue from "./queue.js";
import { showReading } from "./reading.js";
import { call } from "./server.js";
import { DECISIONS, answerInWords, number, scoresInWords, titled } from "./words.js";

let view = null;
let opens = 0;
let loading = false;
let deciding = false;
let saves = Promise.resolve();
const history = [];
// Notes that were typed and are not saved yet, by post.
const drafts = new Map();

export const isOpen = () => view !== null;

export function close(message) {
  opens += 1;
  view = null;
  loading = false;
  queue.setCurrent(undefined);
  $("post").hidden = true;
  $("nothing-open").hidden = false;
  $("nothing-open").textContent = message;
}

export function forgetHistory() {
  history.length = 0;
  $("undo").disabled = true;
  $("saved").textContent = "";
}

export async function open(id, { focus = true } = {}) {
  if (id === undefined) return;
  const ticket = ++opens;
  loading = true;
  queue.setCurrent(id);
  try {
    await saves;
    const loaded = await call("GET", `/posts/${id}`);
    if (ticket === opens) show(loaded, focus);
  } finally {
    if (ticket === opens) {
      loading = false;
      queue.setCurrent(view?.post.id, { reveal: false });
    }
  }
}

export const move = async (step) => open(await queue.neighbourId(step));
export const agree = () => view?.post.flags && decide({ labels: view.post.flags, skipped: false });
export const skip = () => decide({ labels: null, skipped: true });

/** With only one other answer, that is what disagreeing means. Otherwise the moderator says which part is wrong. */
export function disagree() {
  if (!view?.post.flags) return undefined;
  const { post, outputs } = view;
  if (outputs.names.length === (outputs.exclusive ? 2 : 1)) {
    return decide({ labels: post.flags.map((flag) => 1 - flag), skipped: false });
  }
  showLabels(true);
  announce($("labels-question").textContent);
  return $("labels").querySelector("input").focus();
}

export function toggleLabel(output) {
  const input = view && $("labels").querySelectorAll("input")[output];
  if (!input) return;
  showLabels(true);
  input.click();
  input.focus();
}

export function cancelLabels() {
  if (!view) return;
  showAnswer();
  $("post").focus({ preventScroll: true });
}

export function saveLabels() {
  if (!view || $("labels-form").hidden) return undefined;
  const labels = [...$("labels").querySelectorAll("input")].map((input) => Number(input.checked));
  if (view.outputs.exclusive && !labels.includes(1)) return showProblem("Choose one of the answers first.");
  return decide({ labels, skipped: false });
}

export async function undo() {
  await saves;
  const last = !deciding && history.at(-1);
  if (!last) return;
  deciding = true;
  try {
    const { post } = await call("GET", `/posts/${last.id}`);
    const untouched = JSON.stringify(post.answer) === JSON.stringify(last.after);
    if (untouched) await put(post, last.before);
    history.pop();
    $("undo").disabled = !history.length;
    await open(post.id);
    if (!untouched) throw new Error("This post was changed in another tab, so nothing was undone.");
    $("saved").textContent = `Undone for row ${number(post.row + 1)}.`;
  } finally {
    deciding = false;
  }
}

function show(loaded, focus) {
  const { post, outputs } = loaded;
  const isNew = post.id !== view?.post.id;
  view = loaded;
  $("nothing-open").hidden = true;
  $("post").hidden = false;
  $("post-title").textContent = `Row ${number(post.row + 1)}`;
  const details = Object.entries(post.details).map(([name, cell]) => element("bdi", "", `${name}: ${cell}`));
  $("post-details").replaceChildren(...details.flatMap((detail) => [" · ", detail]).slice(1));
  showReading($("post-reading"), view);
  showAnswer();
  $("note").value = drafts.get(post.id) ?? post.answer.note;
  queue.update(post);
  if (isNew) $("post-scroll").scrollTop = 0;
  if (!focus) return;
  $("post").focus({ preventScroll: true });
  $("post-title").scrollIntoView({ block: "nearest" });
  announce(`${post.pinned ? "Holds a listed phrase. " : ""}${scoresInWords(post, outputs)} ${post.text.slice(0, 600)}`);
}

function showAnswer() {
  const { post, outputs } = view;
  const labels = post.answer.labels ?? post.flags ?? [];
  const choices = outputs.names.map((name, output) => {
    const input = Object.assign(element("input"), { name: "label", type: outputs.exclusive ? "radio" : "checkbox" });
    input.checked = labels[output] === 1;
    return element("label", "", input, titled(name), output < 9 && element("kbd", "", `${output + 1}`));
  });
  $("labels").replaceChildren(...choices);
  $("labels-question").textContent = outputs.exclusive ? "Which one is it?" : "Tick what the post shows signs of";
  showLabels(!post.flags);
  showStanding();
}

function showLabels(shown) {
  $("labels-form").hidden = !shown;
  $("agree").hidden = $("disagree").hidden = !view.post.flags;
  $("agree").classList.toggle("primary", !shown);
}

function showStanding() {
  const { post, outputs } = view;
  const labels = post.answer.labels ?? (post.decision ? null : post.flags);
  const lead = DECISIONS[post.decision] ?? (post.flags ? "The model says" : "");
  $("standing").textContent = labels ? `${lead}: ${answerInWords(labels, outputs.names)}` : lead;
}

/** A key that comes before the next post is on the screen is dropped: it was not about that post. */
async function decide(change) {
  if (!view || loading || deciding) return;
  deciding = true;
  try {
    const { post } = view;
    await save(post, change);
    if (post !== view?.post || loading) return;
    const following = await queue.followingId();
    if (following === undefined) close("That was the last post in this list.");
    else await open(following);
  } finally {
    deciding = false;
  }
}

/** Saves go one after another, so that each carries the version that the one before it got. */
function save(post, change) {
  const saving = saves.then(async () => {
    const before = post.answer;
    const note = drafts.get(post.id) ?? before.note;
    await put(post, { ...before, note, ...change });
    if (drafts.get(post.id) === note) drafts.delete(post.id);
    history.push({ id: post.id, before, after: post.answer });
    $("undo").disabled = false;
    const what = "labels" in change ? DECISIONS[post.decision].toLowerCase() : "note";
    $("saved").textContent = `Saved: row ${number(post.row + 1)}, ${what}.`;
  });
  saves = saving.catch(() => {});
  return saving.catch(async (error) => {
    $("saved").textContent = `Not saved: row ${number(post.row + 1)}.`;
    if (error.status === 409) await showOtherAnswer(post.id, error);
    throw error;
  });
}

async function showOtherAnswer(id, error) {
  await open(id);
  const theirs = view?.post.answer.note;
  if (theirs && drafts.has(id)) error.message += ` The note saved there is: “${theirs}”. Yours is still in the box.`;
}

async function put(post, answer) {
  $("saved").textContent = "Saving…";
  const { version, decision, answer: stored } = await call("PUT", `/posts/${post.id}`, { answer, version: post.version });
  Object.assign(post, { version, decision, answer: stored });
  showProblem("");
  queue.update(post);
  if (post === view?.post) showStanding();
  document.dispatchEvent(new Event("answered"));
}

const saveNote = () => view && drafts.has(view.post.id) && save(view.post, {});

on("agree", "click", agree);
on("disagree", "click", disagree);
on("skip", "click", skip);
on("undo", "click", undo);
on("next", "click", () => move(1));
on("previous", "click", () => move(-1));
on("labels-form", "submit", saveLabels);
on("note", "input", () => drafts.set(view.post.id, $("note").value));
on("note", "blur", saveNote);
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
