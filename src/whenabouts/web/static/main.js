// Starts the page, and handles its views and theme.
import "./selection.js"; // first, since the others draw what it selects
import "./activity.js";
import { navigate, readAddress, view } from "./address.js";
import "./answer.js";
import "./chapters.js";
import { $ } from "./dom.js";
import "./doubts.js";
import "./export.js";
import "./keys.js";
import { followLibrary } from "./library.js";
import "./names.js";
import "./picture.js";
import "./report.js";
import "./stage.js";
import { state, watch } from "./state.js";
import "./videos.js";
import "./words.js";

const THEME = "whenabouts-theme";
const root = document.documentElement;

for (const tab of document.querySelectorAll("[data-view]")) {
  const name = tab.dataset.view;
  // The moment on the stage stays there, unless the view has a first one of its own.
  const moment = () => (["moments", "activity"].includes(name) ? state.address.moment : state.selected?.moment.id);
  tab.onclick = () => navigate({ view: name === "moments" ? null : name, player: null, moment: moment() });
  watch("address", () => {
    tab.ariaCurrent = String(name === view());
    $(`${name}-view`).hidden = name !== view();
  });
}

$("theme").onclick = () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (root.dataset.theme = isDark ? "light" : "dark"));
};

if (localStorage.getItem(THEME)) root.dataset.theme = localStorage.getItem(THEME);
if (location.search) $("query").blur();
readAddress();
followLibrary();
