// Why a search shows nothing, and what it left out.
import { navigate } from "./address.js";
import { action, empty, paragraph } from "./dom.js";
import { clearFilters } from "./filters.js";
import { count } from "./format.js";
import { isPending } from "./library.js";
import { state } from "./state.js";

const AGAIN = "This search runs again by itself.";

// The bar at the top tells of unread videos, so they are named here only if they may be why nothing was found.
export function notesOf({ moments, notes = [], problems = [], unsearched = [] }) {
  const told = moments.length ? notes : [...notes, ...unsearched];
  return [...told.map((note) => paragraph("note", note)), ...problems.map((problem) => paragraph("wrong", problem))];
}

export function scopeOf({ searched, period }) {
  const videos = searched < state.videos.size ? `${searched} of ${state.videos.size} videos` : count(searched, "video");
  return period ? `${videos}, ${period}` : videos;
}

// `advice` is given only if nothing else can be the cause.
export function whyNothing(list, advice, button) {
  if (list.error) return empty("That search did not work", list.error);
  const videos = [...state.videos.values()];
  const pending = videos.filter(isPending).length;
  if (!videos.length) return empty("There are no videos yet", `Add some to the folder. ${AGAIN}`);
  if (videos.every((video) => video.state === "failed")) {
    return empty("No video could be read", "So there is nothing to search.", action("See why", () => navigate({ view: "videos" })));
  }
  if (!videos.some((video) => video.duration)) return empty("No video is ready yet", "The search will run when the first one is indexed.");
  if (pending) return empty("Nothing found so far", `Indexing is not finished for ${count(pending, "video")}. ${AGAIN}`, button);
  if (!list.searched) return empty("No video passes the filters", "So nothing was searched.", action("Clear the filters", clearFilters));
  return empty("Nothing found", `Searched ${scopeOf(list)}. ${advice}`, button);
}
