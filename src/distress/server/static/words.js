export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (score) => `${Math.round(100 * score)}%`;
export const titled = (name) => name.replaceAll("_", " ").replace(/^./u, (first) => first.toUpperCase());

export const DECISIONS = { agree: "Agreed", disagree: "Disagreed", labelled: "Labelled", skip: "Skipped" };

export const REASONS = {
  empty: ["Nothing to read", "It is empty, or only a link or a name."],
  deleted: ["Deleted", "Its text was removed before the file was made."],
  not_english: ["Not English", "The model reads only English. Someone who knows the language should read it."],
  too_long: ["Too long", "It has more than 100,000 characters."],
  unreadable: ["Unreadable", "Its row in the file is damaged, so the text here may be incomplete."],
};

export function answerInWords(labels, names) {
  const yes = names.filter((_, output) => labels[output] === 1);
  return yes.length ? yes.join(" and ") : names.length === 1 ? `not ${names[0]}` : "none of these";
}

export function scoresInWords(post, outputs) {
  if (post.status !== "ok") return `Not scored: ${REASONS[post.status][0]}.`;
  const each = (score, k) => `${titled(outputs.names[k])} ${percent(score)}${post.flags[k] ? ", flagged" : ""}.`;
  return (post.scores ?? []).map(each).join(" ");
}
