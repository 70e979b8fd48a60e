// A pasted post, scored as it is typed.
import { $, announce, debounced } from "./dom.js";
import { showReading } from "./reading.js";
import { call } from "./server.js";
import { scoresInWords } from "./words.js";

async function check() {
  const text = $("pasted").value;
  let view;
  try {
    view = text.trim() && (await call("POST", "/check", { text }));
  } finally {
    if (!view) $("check-reading").replaceChildren();
  }
  if (!view || text !== $("pasted").value) return;
  showReading($("check-reading"), view);
  announce(scoresInWords(view.post, view.outputs));
}

$("pasted").addEventListener("input", debounced(check, 200));
