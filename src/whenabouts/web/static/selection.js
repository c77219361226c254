// Which moment is on the stage, and where the user has moved its ends. Both are in the address.
import { navigate, view } from "./address.js";
import { overlap } from "./format.js";
import { isReady } from "./recordings.js";
import { state, update, watch } from "./state.js";

export const NARROW = matchMedia("(max-width: 860px)");
export const NO_SELECTION = { moment: null, player: null };

let turn = 0; // counts the choices, so that choosing a moment again plays it again
let plays = false;

export const spanId = (list, { video, start, end }) => [list, video, start, end].join(":");
export const listOf = (id) => id.split(":")[0];

function movedEnds() {
  const moved = (state.address.ends ?? "").split(" ").map((one) => one.split("_"));
  return new Map(moved.filter(([, start, end]) => +start >= 0 && +end >= +start).map(([id, start, end]) => [id, { start: +start, end: +end }]));
}

const written = (ends) => [...ends].map(([id, { start, end }]) => `${id}_${start}_${end}`).join(" ");

// A chapter keeps its new ends, as it is part of a list to download. Other moments have them only while on the stage.
export const lastingEnds = () => written([...movedEnds()].filter(([id]) => listOf(id) === "chapters"));
export const edited = (moment) => ({ ...moment, ...movedEnds().get(moment.id) });

export function choose(id) {
  [turn, plays] = [turn + 1, true];
  const opens = NARROW.matches && !state.address.player; // Back then closes the player
  const ends = id === state.selected?.moment.id ? state.address.ends : lastingEnds();
  navigate({ moment: id, ends, ...(opens && { player: 1 }) }, opens ? "push" : "replace");
}

export function setEnds({ start, end }, how = "replace") {
  const { id } = state.selected.moment;
  navigate({ moment: id, ends: written(movedEnds().set(id, { start, end })) }, how);
}

function wanted() {
  const id = state.address.moment;
  if (!id) return state[{ activity: "activity", chapters: "chapters" }[view()]]?.moments[0] ?? state.found.moments[0];
  const [list, video, start, end] = id.split(":");
  // With the last query, so that a moment which the search missed can be marked by hand.
  if (list === "videos") return { id, video, query: state.address.q ?? "", start: 0, end: state.videos.get(video)?.duration, score: 1, isSentence: true };
  const moments = state[list]?.moments ?? [];
  const same = moments.find((one) => one.id === id);
  if (same || !["found", "activity"].includes(list)) return same ?? (state.selected?.moment.id === id ? state.selected.origin : null);
  // The full pass over a video, or its camera's next file, moves a result's ends.
  const shared = (one) => (one.video === video ? overlap(one, { start, end }) : 0);
  const [nearest] = moments.filter(shared).sort((one, other) => shared(other) - shared(one));
  return nearest ? { ...nearest, id, listedAs: nearest.id } : state.selected?.moment.id === id ? state.selected.origin : moments[0];
}

watch("address videos found activity chapters words labels collection", () => {
  const [origin, old] = [wanted(), state.selected];
  if (!origin || !isReady(origin.video)) return old && update({ selected: null });
  const moment = edited(origin);
  const isAnother = !old || old.moment.id !== moment.id || old.moment.video !== moment.video;
  if (isAnother && old?.turn === turn) [turn, plays] = [turn + 1, false];
  const list = listOf(origin.id);
  const siblings = ["found", "activity", "chapters"].includes(list) ? state[list].moments.map(edited) : [];
  const selected = { origin, moment, siblings, turn, plays };
  plays = false;
  update({ selected });
});

// Calls `listener` when another moment comes on the stage, or the same is chosen again.
export function onChoice(listener) {
  let last;
  watch("selected", () => {
    if (state.selected?.turn === last) return;
    last = state.selected?.turn;
    listener(state.selected);
  });
}
