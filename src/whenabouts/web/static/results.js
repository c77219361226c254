// Searching. The address holds the search, so that it can be bookmarked, reloaded and gone back to.
import { get } from "./api.js";
import { card } from "./cards.js";
import { $, count, element, empty, times } from "./dom.js";
import { nameOf, on, sameEvent, sameSpan, select, state } from "./state.js";

const PAGE = 24;
const MOST = 500;
const NARROWING = ["without", "region", "in"];

let latest = 0;

export const narrowing = () => Object.fromEntries(NARROWING.map((name) => [name, $(name).value.trim()]).filter(([, value]) => value));

export function go(parameters) {
  const address = `/?${new URLSearchParams(parameters)}`;
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
  return followAddress();
}

export function followAddress() {
  const asked = new URLSearchParams(location.search);
  $("query").value = asked.get("q") ?? "";
  $("model").value = asked.get("model") ?? $("model").options[0]?.value;
  for (const name of NARROWING) $(name).value = asked.get(name) ?? "";
  $("sort").value = asked.get("sort") ?? "score";
  document.title = asked.get("q") ? `${asked.get("q")} · Whenabouts` : "Whenabouts";
  select(null);
  return search();
}

async function search({ isRefresh = false } = {}) {
  const [asked, turn] = [Object.fromEntries(new URLSearchParams(location.search)), ++latest];
  if (!asked.q?.trim() && !asked.video && !asked.activity) return show("", [welcome()]);
  if (!isRefresh) show("Searching…", []);
  try {
    const found = await get(asked.video ? "similar" : asked.activity ? "activity" : "search", { model: $("model").value, ...asked });
    if (turn === latest) showFound(found, asked);
  } catch (error) {
    if (turn === latest) show("", [empty("That search did not work", error.message)]);
  }
}

function show(summary, cards, ...after) {
  $("summary").textContent = summary;
  $("sort").hidden = cards.length < 2;
  $("moments").replaceChildren(...cards);
  $("moments-end").replaceChildren(...after.filter(Boolean));
}

const button = (label, parameters) => element("button", { onclick: () => go(parameters) }, label);

function showFound({ moments, best_guess: guess, more, searched, problems, notes: told, count: total }, asked) {
  const scope = searched < state.videos.size ? `${searched} of ${state.videos.size} videos` : count(searched, "video");
  const notes = [...told.map((note) => element("p", { className: "note" }, note)), ...problems.map((problem) => element("p", { className: "wrong" }, problem))];
  if (!searched) return show("", [empty("No video is ready yet", "The search will run when the first one is indexed.")]);
  if (!moments.length) {
    const advice = `Searched ${scope}.${!asked.q ? "" : " Try naming what is on screen: the things, the place, the colours."}`;
    const guesses = guess && button(`Show the best guesses (${Math.round(100 * guess.score)}% or less)`, { ...asked, min_score: 0 });
    return show("", [empty("Nothing found", advice, guesses)], ...notes);
  }
  // The moment on the stage stays there when more videos bring new results.
  const kept = state.selected?.origin;
  const shown = moments.map((one) => (kept && sameEvent(one, kept) && sameSpan(one, kept) ? kept : { ...one, isLike: Boolean(asked.video), isActivity: Boolean(asked.activity) }));
  const like = asked.video ? ` like ${nameOf(asked.video)}, ${times({ start: +asked.start, end: +asked.end })},` : "";
  const top = Math.min(+(asked.top ?? PAGE) + PAGE, MOST);
  const further = more && moments.length < MOST && button("Show more", { ...asked, top });
  show(`${total === null ? count(shown.length, "moment") : count(total, "time")}${like} in ${scope}`, shown.map((one) => card(one, shown)), further, ...notes);
  if (!state.selected) select(shown[0], shown, { play: false });
}

$("sort").onchange = () => go({ ...Object.fromEntries(new URLSearchParams(location.search)), sort: $("sort").value });

$("in").onchange = () => $("query").value.trim() && $("search").requestSubmit();
$("activity").onclick = () => go({ activity: 1, ...(narrowing().region && { region: narrowing().region }) });
$("narrow").onsubmit = (event) => {
  event.preventDefault();
  if (new URLSearchParams(location.search).has("activity")) $("activity").click();
  else $("search").requestSubmit();
};

function welcome() {
  return empty(
    "When does it happen?",
    "Describe what is on screen, such as “a dog on a beach”. Before, after, then and while work too: “the dog sits after it jumps”.",
  );
}

export const refreshWithLibrary = () => on("library", () => search({ isRefresh: true }));
