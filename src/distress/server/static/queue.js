// The list of posts, with its filters. The server sends a page at a time.
import { $, element } from "./dom.js";
import { call, query } from "./server.js";
import { DECISIONS, REASONS, number, percent, titled } from "./words.js";

const FILTERS = {
  open: "To review",
  all: "All posts",
  pinned: "With a listed phrase",
  flagged: "Flagged",
  unscored: "Not scored",
  decided: "Decided",
  disagree: "Disagreed",
  skip: "Skipped",
};
const ABOUT_SCORES = ["flagged", "unscored", "disagree"];
const MOST_TAGS = 3;

let batch;
let posts = [];
let currentId;
let loads = 0;
const buttons = new Map();

export const isBlind = (outputs) => !outputs.fingerprint;

export function setBatch(chosen) {
  batch = chosen;
  const blind = isBlind(batch.outputs);
  const filters = Object.keys(FILTERS).filter((name) => !(blind && ABOUT_SCORES.includes(name)));
  $("show").replaceChildren(...filters.map((name) => new Option(FILTERS[name], name)));
  const byOutput = batch.outputs.names.map((name, output) => new Option(`Highest ${name} first`, output));
  const usual = new Option(blind ? "In the sheet's order" : "Most worrying first", "");
  $("order").replaceChildren(usual, ...(blind ? [] : byOutput));
  $("search").value = "";
  clear();
}

export function clear() {
  loads += 1;
  posts = [];
  buttons.clear();
  $("posts").replaceChildren();
}

export function showCounts(counts) {
  for (const option of $("show").options) option.text = `${FILTERS[option.value]} (${number(counts[option.value])})`;
}

/** Loads the first page, or with `more` the next one. A reply that a later request overtook is dropped. */
export async function load({ more = false } = {}) {
  const ticket = ++loads;
  const wanted = { show: $("show").value, search: $("search").value, output: $("order").value };
  const page = await call("GET", `/batches/${batch.id}/posts?${query({ ...wanted, after: more ? posts.at(-1)?.id : null })}`);
  if (ticket !== loads) return false;
  if (!more) clear();
  for (const post of page.posts) {
    const button = element("button");
    button.dataset.id = post.id;
    buttons.set(post.id, button);
    posts.push(post);
    fill(button, post);
    $("posts").append(element("li", "", button));
  }
  $("more").hidden = !page.more;
  $("no-posts").hidden = posts.length > 0 || batch.state === "scoring";
  $("no-posts").textContent = wanted.show === "open" && !wanted.search ? "Nothing is left to review." : "No post matches.";
  setCurrent(currentId, { reveal: false });
  return true;
}

export function setCurrent(id, { reveal = true } = {}) {
  currentId = id;
  // The list is one stop for the Tab key.
  const stop = buttons.has(id) ? id : posts[0]?.id;
  for (const [own, button] of buttons) {
    button.setAttribute("aria-current", own === id);
    button.tabIndex = own === stop ? 0 : -1;
  }
  const item = reveal && buttons.get(id);
  if (!item) return;
  // Not scrollIntoView: on a narrow screen that would move the page away from the post.
  const list = item.closest(".scroll");
  list.scrollTop = Math.min(item.offsetTop, Math.max(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight));
}

/** A decided post keeps its place until the list is loaded again, so that the list does not jump. */
export function update({ id, decision, answer }) {
  const post = posts.find((listed) => listed.id === id);
  if (post) fill(buttons.get(id), Object.assign(post, { decision, answer }));
}

export const firstId = () => posts[0]?.id;

export async function neighbourId(step) {
  const place = posts.findIndex((post) => post.id === currentId) + step;
  if (place === posts.length && !$("more").hidden) await load({ more: true });
  return posts[place]?.id;
}

/** Where to go after a decision: the next post, and at the end of the list any that was passed over. */
export async function followingId() {
  const reviewing = $("show").value === "open";
  const later = () => posts.slice(posts.findIndex((post) => post.id === currentId) + 1);
  const next = () => later().find((post) => !(reviewing && post.decision));
  if (!next() && !$("more").hidden) await load({ more: true });
  return (next() ?? posts.find((post) => !post.decision))?.id;
}

function fill(button, post) {
  const tag = (kind, ...text) => element("span", `tag ${kind}`, ...text);
  const { names, calm } = batch.outputs;
  let shown = post.scores ? [...names.keys()] : [];
  if (shown.length > MOST_TAGS) shown = shown.sort((a, b) => post.scores[b] - post.scores[a]).slice(0, MOST_TAGS);
  const scores = shown.map((k) => {
    const flagged = post.flags[k] && k !== calm;
    const text = `${titled(names[k])} ${percent(post.scores[k])}`;
    return flagged ? tag("flagged", text, element("span", "unseen", " flagged")) : tag("", text);
  });
  const said = [DECISIONS[post.decision], post.answer.note && "Note"].filter(Boolean).join(" · ");
  const tags = element(
    "span",
    "tags",
    post.pinned && tag("pinned", "Listed phrase"),
    post.status !== "ok" && tag("", `Not scored: ${REASONS[post.status][0]}`),
    ...scores,
    said && tag("decision", said),
  );
  button.className = post.decision ? "settled" : "";
  const preview = element("span", "preview", post.text.trim() || "(no text)");
  button.replaceChildren(preview, ...(tags.childElementCount ? [tags] : []));
}
