// One post as it is read: why it is pinned or unscored, its scores, and its text with the evidence marked.
import { element } from "./dom.js";
import { REASONS, percent, titled } from "./words.js";

export function showReading(container, { post, outputs, pieces, explained, cut }) {
  const text = element("p", "text");
  const legend = element("p", "small");
  const cards = (post.scores ?? []).map((_, output) => scoreCard(post, outputs, output));

  function markEvidence(output) {
    cards.forEach((card, place) => card.setAttribute("aria-pressed", place === output));
    text.replaceChildren();
    for (const piece of pieces) text.append(pieceNode(piece, output));
    if (!post.scores) return;
    const name = outputs.names[output];
    legend.textContent = !explained
      ? "Another model gave these scores, so no words are marked."
      : text.querySelector("mark")
        ? `The marked words raise the ${name} score; the stronger the colour, the more.`
        : `None of the words that count most raises the ${name} score.`;
  }
  cards.forEach((card, output) => card.addEventListener("click", () => markEvidence(output)));
  markEvidence(post.scores?.indexOf(Math.max(...post.scores)));

  const reason = REASONS[post.status];
  const parts = [
    post.pinned && callout("pinned", "Holds a listed phrase.", "This comes from a list of phrases, not a risk assessment."),
    reason && callout("", `Not scored: ${reason[0]}.`, reason[1]),
    cards.length && element("div", "scores", ...cards),
    text,
    post.scores && legend,
    cut && element("p", "small", "The post goes on. The export has all of it."),
  ];
  container.replaceChildren(...parts.filter(Boolean));
}

export function markNextEvidence(container) {
  const marked = container.querySelector('.score[aria-pressed="true"]');
  (marked?.nextElementSibling ?? container.querySelector(".score"))?.click();
}

const callout = (kind, lead, rest) => element("p", `callout ${kind}`, element("strong", "", lead), ` ${rest}`);

function scoreCard(post, outputs, output) {
  const flagged = post.flags[output];
  const threshold = percent(outputs.thresholds[output]);
  const meter = element("span", outputs.exclusive ? "meter" : "meter cut");
  meter.style.setProperty("--score", percent(post.scores[output]));
  meter.style.setProperty("--threshold", threshold);
  const verdict = outputs.exclusive
    ? flagged ? "The likeliest" : "Less likely"
    : flagged ? `Flagged: ${threshold} or more` : `Not flagged: under ${threshold}`;
  return element(
    "button",
    flagged && output !== outputs.calm ? "score flagged" : "score",
    element("span", "", titled(outputs.names[output])),
    element("span", "value", percent(post.scores[output])),
    meter,
    element("span", "small", verdict),
  );
}

function pieceNode({ text, raises, phrase }, output) {
  let node = text;
  if (raises?.[output] !== undefined) {
    node = element("mark", "", text);
    node.style.setProperty("--share", raises[output]);
  }
  return phrase ? element("span", "phrase", node) : node;
}
