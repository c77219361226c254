// The labels file.
import { plainRow, row } from "./cards.js";
import { $, action, empty, fill, paragraph } from "./dom.js";
import { count, overlap, sameSpan, span } from "./format.js";
import { nameOf, partsOf } from "./recordings.js";
import { savedList } from "./saving.js";
import { onChoice } from "./selection.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

const PAGE = 100; // drawing thousands of rows would hold up every accept

const eventOf = ({ video, query }) => `${video} ${query.trim().replace(/\s+/g, " ").toLowerCase()}`;

const change = savedList("labels", async (response) => {
  const rows = (await response.json()).flatMap(({ video, query, spans, ids, contexts }) => {
    const moments = spans.map(([start, end], at) => ({ id: `labels:${ids[at]}`, key: ids[at], start, end, context: contexts[at], score: 1, isSentence: true }));
    return (moments.length ? moments : [{ isAbsent: true }]).map((one) => ({ ...one, video, query }));
  });
  const [moments, unserved] = [rows.filter((one) => !one.isAbsent), +response.headers.get("Whenabouts-Unserved")];
  return { rows, moments, unserved, byEvent: Map.groupBy(rows, eventOf) };
});

const labelsOf = (moment) => state.labels.byEvent?.get(eventOf(moment)) ?? [];
const subject = ({ video, query }) => ({ video, query });

export const savedSpans = (moment) => labelsOf(moment).filter((one) => !one.isAbsent);
export const isAbsent = (moment) => labelsOf(moment).some((one) => one.isAbsent);

const matching = (moment, test) => partsOf(moment).map((part) => savedSpans({ ...moment, ...part }).filter((label) => test(label, part)));

// The labels that are this very moment: one for each file that it lies in. Null unless it is accepted.
export function accepted(moment) {
  const labels = matching(moment, sameSpan);
  return labels.every((own) => own.length) ? labels.flat() : null;
}

// Those that the moment on the stage was last seen to be, before its ends were moved.
let followed = [];
onChoice(() => (followed = []));
watch("selected labels", () => {
  if (state.selected) followed = accepted(state.selected.moment) ?? (followed.length ? followed : (accepted(state.selected.origin) ?? []));
});

// The labels that accepting the moment would replace. A moment elsewhere in the video is another occurrence.
export function corrected(moment) {
  const isFollowed = (label) => followed.some(({ id }) => id === label.id);
  const isMuchAlike = (label, part) => overlap(label, part) > Math.min(label.end - label.start, part.end - part.start) / 2;
  const labels = matching(moment, (label, part) => isMuchAlike(label, part) || (isFollowed(label) && overlap(label, part))).flat();
  return labels.some(isFollowed) ? [...labels.filter((one) => !isFollowed(one)), ...followed] : labels;
}

export function accept(moment) {
  const [start, end] = moment.context ?? [];
  const ids = corrected(moment).map(({ key }) => key);
  // A label names one file, so a context in another cannot be saved.
  const context = start >= 0 && end <= state.videos.get(moment.video).duration + 0.01 ? { start, end } : null;
  return change("labels", { action: "accept", ...subject(moment), span: span(moment), context, ids }, ids.length ? "Corrected the label." : "Saved as a label.");
}

export const markAbsent = (moment) => change("labels", { action: "absent", ...subject(moment) }, "Saved: it is not in this video.");
export const removeLabels = (labels) => change("labels", { action: "remove", ...subject(labels[0]), ids: labels.map(({ key }) => key).filter(Boolean) }, "Removed the label.");

function labelRow(label) {
  const remover = ["✕", "Remove", reporting(() => removeLabels([label]))];
  return label.isAbsent ? plainRow(eventOf(label), label.query, `Not in ${nameOf(label.video)}`, remover) : row(label, remover);
}

let shown = PAGE;

function draw() {
  const { rows = [], unserved, error } = state.labels;
  const where = rows.length > 0 && `Newest first. Saved in ${state.library.labels_file}, which “whenabouts train” and “eval” can read.`;
  const others = unserved > 0 && `The file also has ${count(unserved, "label")} of videos that are not served, or were moved.`;
  const nothing = empty("No labels yet", "Accept a moment, or mark it as not in its video. A model can then be trained on those.");
  $("labels-count").textContent = error ? "!" : rows.length || "";
  fill($("labels-notes"), error ? [] : [where, others].map((note) => note && paragraph("dim", note)));
  fill($("labels"), error ? [empty("The labels cannot be read", error)] : rows.length ? rows.slice(-shown).reverse().map(labelRow) : [nothing]);
  fill($("labels-end"), [!error && rows.length > shown && action("Show more", showMore)]);
}

function showMore() {
  shown *= 2;
  draw();
}

watch("labels videos", draw);
