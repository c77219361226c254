// Which moment is on the stage, and where the user has moved its ends. Both are in the address.
import { navigate, view } from "./address.js";
import { overlap, span } from "./format.js";
import { followMoves } from "./moves.js";
import { isReady } from "./recordings.js";
import { state, update, watch } from "./state.js";

export const NARROW = matchMedia("(max-width: 860px)");
export const NO_SELECTION = { moment: null, player: null, ends: null };

const SEARCHES = ["found", "activity"];

// One stay of a moment on the stage. Choosing it again begins another, which plays it again.
// A change that waits for its turn keeps its visit, and other modules note in it what they have saved.
let visit = {};
let last = null; // the moment that was last chosen, which outlasts its list and its video

export const spanId = (list, { video, start, end }) => [list, video, start, end].join(":");
export const listOf = (id) => id.split(":")[0];

function movedEnds({ id }) {
  const [moved, start, end] = (state.address.ends ?? "").split("_");
  return moved === id && +start >= 0 && +end >= +start ? { start: +start, end: +end } : null;
}

export const edited = (moment) => ({ ...moment, ...state.beingSaved.get(moment.id), ...movedEnds(moment) });

export function choose(id) {
  visit = { plays: true };
  const opens = NARROW.matches && !state.address.player; // Back then closes the player
  const ends = id === state.selected?.moment.id ? state.address.ends : null;
  navigate({ moment: id, ends, ...(opens && { player: 1 }) }, opens ? "push" : "replace");
}

export function setEnds(ends, how = "replace") {
  const { id } = state.selected.moment;
  navigate({ moment: id, ends: ends && `${id}_${ends.start}_${ends.end}` }, how);
}

// A kept moment has its ends on the server, and not in the address, where Back would bring old ones back.
// Until they have got there, it is shown with the new ones.
export async function whileSaving(id, moment, saving) {
  const ends = span(moment);
  update({ beingSaved: state.beingSaved.set(id, ends) });
  if (id === state.selected?.moment.id) setEnds(null);
  try {
    await saving;
  } finally {
    if (state.beingSaved.get(id) === ends) state.beingSaved.delete(id);
    update({ beingSaved: state.beingSaved });
  }
}

// A list's first moment stays on the stage while the same list is found again.
function wantedId() {
  if (state.address.moment) return state.address.moment;
  const own = { activity: "activity", chapters: "chapters" }[view()];
  // While a view's own list is on its way, a moment of the search would be taken for its first.
  const list = own && (state[own].moments.length || state[own].isLoading || state[own].error) ? own : "found";
  const stays = last?.isFirst && listOf(last.origin.id) === list && !state[list].isLoading && last.asked === state[list].asked;
  return stays ? followMoves(last.origin.id) : state[list].moments[0]?.id;
}

function originOf(id) {
  const [list, video, start, end] = id.split(":");
  const marked = { id, video, query: state.address.q ?? "", score: 1, isSentence: true };
  // With the last query, so that a moment which the search missed can be marked by hand.
  if (list === "videos") return { ...marked, start: 0, end: state.videos.get(video)?.duration };
  const { moments = [], doubtful = [], revision, asked } = state[list] ?? {};
  const same = [...moments, ...doubtful].find((one) => followMoves(one.id) === id);
  const held = last && followMoves(last.origin.id) === id ? last.origin : null;
  if (same || !SEARCHES.includes(list)) return same ?? held;
  // The full pass over a video, or its camera's next file, moves a result's ends.
  const shared = (one) => (one.video === video ? overlap(one, { start, end }) : 0);
  const [nearest] = moments.filter(shared).sort((one, other) => shared(other) - shared(one));
  if (nearest) return { ...nearest, listedAs: nearest.id };
  const isWithdrawn = revision === state.revision && isReady(video);
  if (held) return { ...held, isWithdrawn: isWithdrawn || (held.isWithdrawn && asked === last.asked) };
  if (!isWithdrawn) return null;
  return +start >= 0 && +end >= +start ? { ...marked, start: +start, end: +end, isSentence: list === "found", isWithdrawn } : null;
}

watch("address videos found activity chapters words labels collection beingSaved", () => {
  const [id, old] = [wantedId(), state.selected];
  const listed = id && originOf(id);
  const origin = listed && { ...listed, id, video: followMoves(listed.video) };
  const before = last;
  last = origin ? { origin, isFirst: !state.address.moment, asked: state[listOf(id)]?.asked } : null;
  if (!origin || !isReady(origin.video)) {
    const unavailable = origin?.video ?? null;
    return (old || unavailable !== state.unavailable) && update({ selected: null, unavailable });
  }
  const isAnother = !old || old.moment.id !== id || old.moment.video !== origin.video;
  if (isAnother && visit.hasBegun) visit = {};
  visit.hasBegun = true;
  visit.hasMoved ||= Boolean(before) && before.origin.video !== origin.video && followMoves(before.origin.id) === id && followMoves(before.origin.video) === origin.video;
  const siblings = [...SEARCHES, "chapters"].includes(listOf(id)) ? state[listOf(id)].moments.map(edited) : [];
  update({ selected: { origin, moment: edited(origin), siblings, visit }, unavailable: null });
});

// Calls `listener` when another moment comes on the stage, or the same is chosen again.
export function onChoice(listener) {
  let heard;
  watch("selected", () => {
    if (state.selected?.visit === heard) return;
    heard = state.selected?.visit;
    listener(state.selected);
  });
}
