// The filters above the moments and the activity.
import { bind, navigate, pick, view } from "./address.js";
import { $, fillMenu, paragraph } from "./dom.js";
import { listSourcesIn } from "./library.js";
import { NARROW, NO_SELECTION } from "./selection.js";
import { state, watch } from "./state.js";

const FIELDS = ["since", "until", "without", "region", "in"];
const ALL = [...FIELDS, "camera", "within", "folder", "literal"];

// As the API takes them. `names` are those that not every kind of search has.
export function filters(...names) {
  const { within, ...rest } = pick("since", "until", "camera", "within", "folder", ...names);
  if (rest.region && state.address.region_of) rest.camera_of = state.address.region_of;
  return within ? { ...rest, video: within } : rest;
}

export function typedFilters() {
  const [, kind, place] = $("where").value.match(/^(within|folder):(.*)$/s) ?? [];
  const typed = Object.fromEntries([...FIELDS, "camera"].map((name) => [name, $(name).value.trim()]));
  return { ...typed, literal: $("literal").checked || null, within: null, folder: null, ...(kind && { [kind]: place }), ...(!typed.region && { region_of: null }), top: null, ...NO_SELECTION };
}

// A region that was drawn belongs to the camera that it was drawn on.
export function regionNote() {
  const video = state.address.region && state.videos.get(state.address.region_of);
  return video && paragraph("dim", `The region was drawn on ${video.camera ?? video.title}, so other cameras are left out.`);
}

export const clearFilters = () => navigate({ ...Object.fromEntries(ALL.map((name) => [name, null])), region_of: null, ...NO_SELECTION });

export const isRegionOf = (video) => !state.address.region_of || video?.camera_id === state.videos.get(state.address.region_of)?.camera_id;

// Each folder that holds some of the videos but not all, named from the one that they share.
function folders() {
  const counts = new Map();
  for (const { path } of state.videos.values()) {
    for (const { index } of path.matchAll(/(?<=.)[\\/]/g)) counts.set(path.slice(0, index), (counts.get(path.slice(0, index)) ?? 0) + 1);
  }
  const shared = Math.max(0, ...[...counts].filter(([, number]) => number === state.videos.size).map(([path]) => path.length));
  return [...counts.keys()].filter((path) => path.length > shared).sort().map((path) => [`folder:${path}`, `${path.slice(shared + 1)}/`]);
}

function offer(menu, all, options, chosen) {
  const unknown = chosen && !options.some(([value]) => value === chosen) ? [[chosen, chosen.replace(/^(within|folder):/, "")]] : [];
  fillMenu(menu, [["", all], ...unknown, ...options], chosen);
}

let drawn;

watch("address videos", () => {
  const { within, folder, camera = "" } = state.address;
  $("filters").hidden = !["moments", "activity", "report"].includes(view());
  const isLikeness = view() === "moments" && !state.address.q && Boolean(state.address.like);
  $("without").hidden = $("literal-choice").hidden = view() !== "moments";
  $("in").hidden = $("region").hidden = isLikeness || view() === "report";
  $("filters-count").textContent = Object.keys(pick(...ALL)).length || "";
  $("clear-filters").hidden = !$("filters-count").textContent;
  const now = [within, folder, camera, state.videos];
  if (drawn?.every((one, at) => one === now[at])) return;
  drawn = now;
  const videos = [...state.videos.values()].map(({ id, title }) => [`within:${id}`, title]);
  offer($("where"), "All videos", [...folders(), ...videos], within ? `within:${within}` : folder ? `folder:${folder}` : "");
  offer($("camera"), "All cameras", (state.library?.cameras ?? []).map((name) => [name, name]), camera);
  $("camera").hidden = $("camera").length < 2;
});

listSourcesIn($("in"), (address) => address.in ?? "", ["", "All sources"], ["seen", "What is seen"]);
for (const name of FIELDS) bind($(name), (address) => address[name]);
watch("address", () => ($("literal").checked = ["true", "1"].includes(state.address.literal)));
$("in").onchange = $("literal").onchange = () => $("narrow").requestSubmit();
$("where").onchange = $("camera").onchange = () => {
  if (state.address.region_of && $("camera").value !== (state.address.camera ?? "")) $("region").value = "";
  const chosen = state.videos.get($("where").value.replace(/^within:/, ""));
  if (chosen && !isRegionOf(chosen)) $("region").value = "";
  $("narrow").requestSubmit();
};
$("narrow").onsubmit = (event) => {
  event.preventDefault();
  const typed = $("query").value.trim();
  navigate({ ...typedFilters(), ...(typed && view() === "moments" && { q: typed }) });
};
$("clear-filters").onclick = clearFilters;
$("filters").open = !NARROW.matches;
