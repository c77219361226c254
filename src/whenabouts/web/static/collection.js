// The moments to take away.
import { plainRow, row } from "./cards.js";
import { $, empty, fill, paragraph } from "./dom.js";
import { count, overlap, sameSpan, span } from "./format.js";
import { isReady, nameOf } from "./recordings.js";
import { savedList } from "./saving.js";
import { listOf, onChoice, setEnds } from "./selection.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

const IN_THE_BROWSER = "whenabouts-collection-1"; // where earlier releases kept it
const LONGEST_QUERY = 2000;

const change = savedList("collection", async (response) => {
  const { moments, unserved } = await response.json();
  return { unserved, moments: moments.map((one) => ({ ...one, id: `collection:${one.id}`, key: one.id, isSentence: one.is_sentence })) };
});

const titleOf = ({ query }) => query.trim().slice(0, LONGEST_QUERY) || "Untitled";
const stored = (one) => ({ video: one.video, query: titleOf(one), ...span(one), score: one.score, is_sentence: Boolean(one.isSentence && one.query) });
const keys = (moments) => ({ ids: moments.map(({ key }) => key) });

export const collected = (moment) => state.collection.moments.find((one) => one.video === moment.video && one.query === titleOf(moment) && sameSpan(one, moment));
export const uncollect = (moments) => change("collection/remove", keys(moments), `Removed ${count(moments.length, "moment")} from the collection.`);

// The collected moment that the stage's ends move, as it was before they did.
let followed = null;
let collecting = null; // the ends may be moved before the server has answered

export async function collect(moments) {
  const { turn, moment } = state.selected ?? {};
  collecting = change("collection", { moments: moments.map(stored) }, `Collected ${count(moments.length, "moment")}.`)
    .then(() => moment && state.selected?.turn === turn && (followed = collected(moment) ?? followed))
    .finally(() => (collecting = null));
  await collecting;
}

// Ends that leave the collected moment altogether mark another one, so the first gets its own times back.
export async function followEnds() {
  if (collecting) await collecting;
  const now = state.collection.moments.find((one) => one.id === followed?.id);
  if (!now) return;
  const { moment, turn } = state.selected;
  const [ends, before] = [span(overlap(moment, followed) ? moment : followed), span(now)];
  const done = overlap(moment, followed) ? "Changed its times in the collection." : !sameSpan(ends, now) && "The collected moment has its own times again.";
  await change(`collection/${now.key}/ends`, ends, done, () => state.selected?.turn === turn && setEnds(before));
}

onChoice(() => (followed = null));
watch("selected collection", () => {
  if (state.selected) followed ??= listOf(state.selected.origin.id) === "collection" ? state.selected.origin : collected(state.selected.moment);
});

const reorder = (moments) => change("collection/order", keys(moments), "Changed the order.");

function moveUp({ id }) {
  const at = state.collection.moments.findIndex((one) => one.id === id);
  return at > 0 && reorder([state.collection.moments[at], state.collection.moments[at - 1]]);
}

function itemRow(one) {
  const buttons = [["↑", "Move up", reporting(() => moveUp(one))], ["✕", "Remove", reporting(() => uncollect([one]))]];
  return isReady(one.video) ? row(one, ...buttons) : plainRow(one.id, one.query, `${nameOf(one.video)} is not ready`, ...buttons);
}

watch("collection videos", () => {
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
  await change("collection", { moments: served.map((one) => stored({ ...one, isSentence: !one.isLike })) }).finally(() => (isTakingOver = false));
  localStorage.setItem(IN_THE_BROWSER, JSON.stringify(held().filter(({ video }) => !served.some((one) => one.video === video))));
}));

$("sort-collection").onclick = reporting(() => {
  const instant = ({ video, start }) => Date.parse(state.videos.get(video)?.recorded_at) + 1000 * start || Number.MAX_VALUE;
  const byName = (one, other) => nameOf(one.video).localeCompare(nameOf(other.video), undefined, { numeric: true });
  return reorder(state.collection.moments.toSorted((one, other) => instant(one) - instant(other) || byName(one, other) || one.start - other.start));
});
$("clear").onclick = reporting(() => uncollect(state.collection.moments));
