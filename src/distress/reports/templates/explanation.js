"use strict";
const STEP = 100;
const [controls, output, order, flagged, search, count, list, more] =
  ["controls", "output", "order", "flagged", "search", "count", "posts", "more"]
    .map((id) => document.getElementById(id));
const plain = (text) => text.toLowerCase().replaceAll("’", "'");

// In the order of their highest scores, as the page was written.
const posts = Array.from(list.children, (article) => {
  const buttons = [...article.querySelectorAll("button")];
  return {
    article,
    buttons,
    number: Number(article.dataset.number),
    scores: buttons.map((button) => Number(button.dataset.score)),
    flags: buttons.map((button) => button.classList.contains("flagged")),
    leading: buttons.findIndex((button) => button.getAttribute("aria-pressed") === "true"),
    text: plain(`${article.querySelector("bdi").textContent}\n${article.querySelector(".text").textContent}`),
  };
});
let matching = [];
let shown = 0;

function showOutput(post, chosen) {
  post.buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
  post.article.querySelectorAll("div").forEach((view, index) => (view.hidden = index !== chosen));
}

function outputOf(post) {
  return output.value === "" ? post.leading : Number(output.value);
}

function showMore() {
  for (const post of matching.slice(shown, shown + STEP)) {
    showOutput(post, outputOf(post));
    post.buttons.forEach((button, index) => (button.onclick = () => showOutput(post, index)));
    post.article.classList.add("shown");
    list.append(post.article);
    shown++;
  }
  more.hidden = shown === matching.length;
  count.textContent = `Showing ${shown.toLocaleString("en")} of ${matching.length.toLocaleString("en")}`;
}

// A search in quotation marks finds whole words only.
function searchPattern() {
  const [, quote, sought] = plain(search.value.trim()).match(/^("?)(.*)\1$/s);
  const literal = sought.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const edge = /^[\p{L}\p{N}]/u.test(sought) && quote ? "[\\p{L}\\p{N}]" : "[]";
  return new RegExp(`(?<!${edge})${literal}(?!'?${edge})`, "u");
}

function refresh() {
  const pattern = searchPattern();
  const score = (post) => post.scores[outputOf(post)] ?? -1;
  matching = posts.filter((post) => (!flagged.checked || post.flags[outputOf(post)]) && pattern.test(post.text));
  if (order.value === "file") matching.sort((a, b) => a.number - b.number);
  else if (output.value !== "") matching.sort((a, b) => score(b) - score(a));
  list.replaceChildren();
  shown = 0;
  showMore();
}

for (const button of document.querySelectorAll(".drivers button")) {
  button.onclick = () => {
    output.value = button.parentElement.dataset.output;
    flagged.checked = true;
    search.value = `"${button.value}"`;
    refresh();
  };
}
controls.oninput = refresh;
more.onclick = showMore;
controls.hidden = false;
refresh();
