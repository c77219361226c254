// Starts the page, and handles its views, theme and keys.
import { step } from "./cards.js";
import "./chapters.js";
import { $, reporting } from "./dom.js";
import { loadLabels } from "./labels.js";
import { watchLibrary } from "./library.js";
import * as player from "./player.js";
import { followAddress, go, narrowing, refreshWithLibrary } from "./results.js";
import "./stage.js";
import { state } from "./state.js";
import { moveEnd } from "./timeline.js";
import "./words.js";

const THEME = "whenabouts-theme";
const root = document.documentElement;

function showView(name) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.ariaCurrent = String(tab.dataset.view === name);
    $(`${tab.dataset.view}-view`).hidden = tab.dataset.view !== name;
  }
}

function search(parameters) {
  showView("moments");
  go($("sort").value === "time" ? { ...parameters, sort: "time" } : parameters);
}

const press = (id) => () => !$(id).hidden && $(id).click();
const skip = (direction) => (event) => player.seek(player.position() + direction * (event.shiftKey ? player.frameSeconds() : 1));

const KEYS = { "/": () => $("query").select(), "?": press("show-keys"), j: () => step(1), k: () => step(-1) };
const STAGE_KEYS = {
  " ": press("play"),
  arrowleft: skip(-1),
  arrowright: skip(1),
  i: () => moveEnd("start", player.position()),
  o: () => moveEnd("end", player.position()),
  a: press("accept"),
  x: press("absent"),
  c: press("collect"),
  m: press("similar"),
};

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || $("keys").open) return;
  if (target.matches("input, textarea, select")) return void (event.key === "Escape" && target.blur());
  if (event.key === " " && target.matches("button:not([data-moment]):focus-visible")) return;
  const action = KEYS[event.key.toLowerCase()] ?? (state.selected && STAGE_KEYS[event.key.toLowerCase()]);
  if (!action) return;
  event.preventDefault();
  action(event);
});

for (const tab of document.querySelectorAll("[data-view]")) tab.onclick = () => showView(tab.dataset.view);
$("search").onsubmit = (event) => {
  event.preventDefault();
  $("query").blur(); // so that the keys work
  search({ q: $("query").value.trim(), ...narrowing(), ...($("model").hidden ? {} : { model: $("model").value }) });
};
$("model").onchange = () => $("query").value.trim() && !$("moments-view").hidden && $("search").requestSubmit();
$("similar").onclick = () => {
  const { video, start, end } = state.selected.moment;
  search({ video, start, end });
};
$("show-keys").onclick = () => $("keys").showModal();
$("theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (root.dataset.theme = isDark ? "light" : "dark"));
};
addEventListener("popstate", () => {
  showView("moments");
  followAddress();
});
addEventListener("focus", () => loadLabels().catch(() => {})); // another tab may have saved some

if (localStorage.getItem(THEME)) root.dataset.theme = localStorage.getItem(THEME);
showView("moments");
await watchLibrary();
refreshWithLibrary();
if (location.search) $("query").blur();
await Promise.all([followAddress(), reporting(loadLabels)()]);
