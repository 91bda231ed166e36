// The queue page: wires clicks, filters and live updates to the modules beside this one.
import { coalesced } from "../request.js";
import { follow } from "../socket.js";
import "../steps.js";
import { toast } from "../toast.js";
import { actions, submit } from "./actions.js";
import "./labels.js"; // Before the keys, so that Ctrl+Enter ticks what was typed and then sends it.
import "./keys.js";
import { entries, listRefresh, selected } from "./list.js";
import { entryOpen, moving, review, reviewClear, reviewRefresh } from "./review.js";

const filters = document.getElementById("filters");
const queueUrl = document.querySelector(".desk").dataset.url;

const attempt = (work) => Promise.resolve(work).catch((error) => toast(error.message, { tone: "bad" }));

async function listChange(query) {
  history.replaceState(null, "", queueUrl + query);
  filters.elements.tab.value = new URLSearchParams(query).get("tab") ?? "";
  document.getElementById("scripts-link").search = query;
  await listRefresh({ afresh: true });
  if (!selected()) await (entries().length ? entryOpen(entries()[0], { quietly: true }) : reviewClear());
}

function filtersApply() {
  const query = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  return listChange(`?${query}`);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  const link = event.target.closest(".entry > a, #queue-tabs a, .queue-pages a");
  if (button) attempt(actions[button.dataset.do](button));
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  attempt(link.matches(".entry > a") ? entryOpen(link.parentElement) : listChange(link.search));
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-editor], #filters")) return;
  event.preventDefault();
  if (event.target === filters) review().focus();
  else attempt(submit(event.target));
});

filters.addEventListener("input", coalesced(filtersApply, 150));

const refresh = coalesced(async () => {
  await Promise.all([reviewRefresh(), listRefresh()]);
  // An empty desk takes up the first review to arrive; an occupied one never moves.
  if (!review().dataset.url && !moving()) await entryOpen(entries()[0], { quietly: true, arrived: true });
}, 300);

follow(
  () => "/live/changes/",
  refresh,
  (connected) => (document.getElementById("connection").textContent = connected ? "" : "Reconnecting…"),
);
// A tab that slept may have lost its connection without hearing of it.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
