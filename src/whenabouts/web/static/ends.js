// Keeps the ends that the user has just moved, wherever their moment is kept, as one change to undo.
import { inTurn } from "./api.js";
import { keepChapterEnds } from "./chapters.js";
import { keepCollectedEnds } from "./collection.js";
import { sameSpan, span } from "./format.js";
import { listOf, setEnds } from "./selection.js";
import { state } from "./state.js";
import { reporting } from "./toast.js";
import { remember } from "./undo.js";

let before = null;

export function draftEnds(ends) {
  const { moment, visit } = state.selected;
  if (before?.visit !== visit) before = { ...span(moment), visit };
  setEnds(ends, "draft");
}

export const keepEnds = reporting(async () => {
  const [from, selected, gesture] = [before, state.selected, {}];
  before = null;
  if (!selected || from?.visit !== selected.visit || sameSpan(from, selected.moment)) return;
  const { moment, visit } = selected;
  setEnds(moment);
  if (listOf(moment.id) === "chapters") return Promise.all([keepChapterEnds(moment, gesture), keepCollectedEnds(selected, gesture)]);
  const takeBack = () => setEnds(sameSpan(from, state.selected.origin) ? null : from);
  inTurn(() => visit === state.selected?.visit && remember({ done: "Moved an end.", gesture, visit, takeBack }));
  await keepCollectedEnds(selected, gesture);
});
