// The moments to take away.
import { plainRow, row } from "./cards.js";
import { $, empty, fill, paragraph } from "./dom.js";
import { count, overlap, sameSpan, span } from "./format.js";
import { isReady, nameOf } from "./recordings.js";
import { savedList } from "./saving.js";
import { listOf, whileSaving } from "./selection.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

const IN_THE_BROWSER = "whenabouts-collection-1"; // where earlier releases kept it
const LONGEST_QUERY = 2000;

const { change, bringUpToDate } = savedList("collection", "collection", async (response) => {
  const { moments, unserved } = await response.json();
  return { unserved, moments: moments.map((one) => ({ ...one, id: `collection:${one.id}`, key: one.id, isSentence: one.is_sentence })) };
});

export { bringUpToDate };

const titleOf = ({ query }) => query.trim().slice(0, LONGEST_QUERY) || "Untitled";
const stored = (one) => ({ video: one.video, query: titleOf(one), ...span(one), score: one.score, is_sentence: Boolean(one.isSentence && one.query) });
const keys = (moments) => ({ ids: moments.map(({ key }) => key) });

const alike = (moment, one) => one.video === moment.video && one.query === titleOf(moment) && sameSpan(one, moment);
const asSaved = (one) => ({ ...one, ...state.beingSaved.get(one.id) });
const onServer = (moment) => state.collection.moments.find((one) => alike(moment, one));

export const collected = (moment) => state.collection.moments.find((one) => alike(moment, asSaved(one)));
export const uncollect = (moments) => change(() => ({ path: "collection/remove", body: keys(moments), done: `Removed ${count(moments.length, "moment")} from the collection.` }));

// `visit.collected` is the collected moment that the stage's ends move, as it was before they did.
export function collect(moments) {
  const { visit, moment } = state.selected ?? {};
  const then = () => moment && (visit.collected = onServer(moment) ?? visit.collected);
  return change(() => !moments.every(onServer) && { body: { moments: moments.map(stored) }, done: `Collected ${count(moments.length, "moment")}.`, then });
}

watch("selected collection", () => {
  const { visit, origin, moment } = state.selected ?? {};
  const kept = visit && !visit.collected && (listOf(origin.id) === "collection" ? origin : collected(moment));
  if (kept) visit.collected = asSaved(kept);
});

// Ends that leave the collected moment altogether mark another one, so the first gets its own times back.
export function keepCollectedEnds({ moment, visit }, gesture) {
  const saving = change(() => {
    const now = state.collection.moments.find((one) => one.id === visit.collected?.id);
    if (!now) return null;
    const [ends, done] = overlap(moment, visit.collected) ? [moment, "Changed its times in the collection."] : [visit.collected, "The collected moment has its own times again."];
    return !sameSpan(ends, now) && { path: `collection/${now.key}/ends`, body: span(ends), done, gesture };
  });
  const isKept = visit.collected && overlap(moment, visit.collected) && state.collection.moments.some(({ id }) => id === visit.collected.id);
  return isKept ? whileSaving(visit.collected.id, moment, saving) : saving;
}

const inOrder = (moments) => ({ path: "collection/order", body: keys(moments), done: "Changed the order." });

const moveUp = ({ id }) =>
  change(() => {
    const at = state.collection.moments.findIndex((one) => one.id === id);
    return at > 0 && inOrder([state.collection.moments[at], state.collection.moments[at - 1]]);
  });

function itemRow(one) {
  const buttons = [["↑", "Move up", reporting(() => moveUp(one))], ["✕", "Remove", reporting(() => uncollect([one]))]];
  return isReady(one.video) ? row(asSaved(one), ...buttons) : plainRow(one.id, one.query, `${nameOf(one.video)} is not ready`, ...buttons);
}

watch("collection videos beingSaved", () => {
  const { moments, unserved, error } = state.collection;
  const waiting = unserved > 0 && paragraph("dim", `Also kept: ${count(unserved, "moment")} of videos that are not served now.`);
  const nothing = !error && empty("Nothing collected yet", "Collect moments, then download them here as clips or as an edit list.");
  $("collection-count").textContent = error ? "!" : moments.length || "";
  fill($("collection-notes"), [error && paragraph("wrong", error), waiting]);
  fill($("collection"), moments.length ? moments.map(itemRow) : [nothing]);
});

// Those of a folder that was served earlier stay in the browser until it is served again.
let isTakingOver = false;
watch("videos", reporting(async () => {
  const held = () => JSON.parse(localStorage.getItem(IN_THE_BROWSER) ?? "[]");
  const served = held().filter(({ video }) => state.videos.has(video));
  if (!served.length || isTakingOver) return;
  isTakingOver = true;
  await change(() => ({ body: { moments: served.map((one) => stored({ ...one, isSentence: !one.isLike })) } })).finally(() => (isTakingOver = false));
  localStorage.setItem(IN_THE_BROWSER, JSON.stringify(held().filter(({ video }) => !served.some((one) => one.video === video))));
}));

$("sort-collection").onclick = reporting(() => {
  const instant = ({ video, start }) => Date.parse(state.videos.get(video)?.recorded_at) + 1000 * start || Number.MAX_VALUE;
  const byName = (one, other) => nameOf(one.video).localeCompare(nameOf(other.video), undefined, { numeric: true });
  return change(() => inOrder(state.collection.moments.toSorted((one, other) => instant(one) - instant(other) || byName(one, other) || one.start - other.start)));
});
$("clear").onclick = reporting(() => uncollect(state.collection.moments));
