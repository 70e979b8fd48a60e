import { $, on } from "./dom.js";
import { follow, showQueue } from "./files.js";
import { call } from "./server.js";

let defaults = [];

on("edit-phrases", "click", async () => {
  const listed = await call("GET", "/phrases");
  defaults = listed.defaults;
  $("phrases").value = listed.lines.join("\n");
  $("phrases-problem").textContent = "";
  $("phrases-dialog").showModal();
});

on("default-phrases", "click", () => {
  $("phrases").value = defaults.join("\n");
});

on("phrases-form", "submit", async () => {
  try {
    await call("PUT", "/phrases", { lines: $("phrases").value.split("\n") });
  } catch (error) {
    $("phrases-problem").textContent = error.message;
    return;
  }
  $("phrases-dialog").close();
  await Promise.all([follow(), showQueue()]);
});
