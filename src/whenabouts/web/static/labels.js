// The labels file.
import { plainRow, row } from "./cards.js";
import { $, action, empty, fill, paragraph } from "./dom.js";
import { count, overlap, sameSpan, span } from "./format.js";
import { nameOf, partsOf } from "./recordings.js";
import { savedList } from "./saving.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

const PAGE = 100; // drawing thousands of rows would hold up every accept

const eventOf = ({ video, query }) => `${video} ${query.trim().replace(/\s+/g, " ").toLowerCase()}`;

let readings = 0;
let own = { reading: 0 }; // the labels after this tab's last change

async function read(response) {
  const rows = (await response.json()).flatMap(({ video, query, spans, ids, contexts, is_wrong: isWrong }) => {
    const moments = spans.map(([start, end], at) => ({ id: `labels:${ids[at]}`, key: ids[at], start, end, context: contexts[at], score: 1, isSentence: true, isWrong }));
    return (moments.length ? moments : [{ isAbsent: true }]).map((one) => ({ ...one, video, query }));
  });
  const [moments, unserved] = [rows.filter((one) => !one.isAbsent), +response.headers.get("Whenabouts-Unserved")];
  return { rows, moments, unserved, byEvent: Map.groupBy(rows, eventOf), reading: ++readings };
}

const { change } = savedList("labels", "labels", read, (labels) => (own = labels), { wrong: true });

const labelsOf = (moment, labels = state.labels) => labels.byEvent?.get(eventOf(moment)) ?? [];
const subject = ({ video, query }) => ({ video, query });

export const savedSpans = (moment, labels) => labelsOf(moment, labels).filter((one) => !one.isAbsent && !one.isWrong);
export const isAbsent = (moment) => labelsOf(moment).some((one) => one.isAbsent);
export function markedWrong(moment) {
  const labels = partsOf(moment).flatMap((part) => labelsOf({ ...moment, ...part }).filter((one) => one.isWrong && sameSpan(one, part)));
  return labels.length ? labels : null;
}

// Changes when the search for this sentence has something new to learn from.
export function verdictsOn(query) {
  const words = (text) => text.trim().replace(/\s+/g, " ").toLowerCase().replace(/[.?! ]+$/, "");
  return (state.labels.rows ?? []).filter((one) => words(one.query) === words(query)).map((one) => one.key ?? one.video);
}

const matching = (moment, labels, test) => partsOf(moment).map((part) => savedSpans({ ...moment, ...part }, labels).filter((label) => test(label, part)));

// The labels that are this very moment: one for each file that it lies in. Null unless it is accepted.
export function accepted(moment, labels) {
  const same = matching(moment, labels, sameSpan);
  return same.every((inFile) => inFile.length) ? same.flat() : null;
}

// A correction is of the labels as they were when the moment was chosen. The page reads them again in the background,
// and if that counted, a change from another tab would be written over without a word.
const seenIn = (visit) => (visit.labels?.reading > own.reading ? visit.labels : own);

// `visit.followed` are the labels that the moment was last seen to be, before its ends were moved.
watch("selected labels", () => {
  if (!state.selected || !state.labels.reading) return;
  const { visit, moment, origin } = state.selected;
  if (!visit.labels || accepted(moment)) visit.labels = state.labels;
  visit.followed = accepted(moment) ?? visit.followed ?? accepted(origin);
});

// The labels that accepting the moment would replace. A moment elsewhere in the video is another occurrence.
export function corrected({ moment, visit }, labels) {
  const followed = visit.followed ?? [];
  const isFollowed = (label) => followed.some(({ id }) => id === label.id);
  const isMuchAlike = (label, part) => overlap(label, part) > Math.min(label.end - label.start, part.end - part.start) / 2;
  const near = matching(moment, labels, (label, part) => isMuchAlike(label, part) || (isFollowed(label) && overlap(label, part))).flat();
  return near.some(isFollowed) ? [...near.filter((one) => !isFollowed(one)), ...followed] : near;
}

export const accept = ({ moment, visit }) =>
  change(() => {
    if (accepted(moment)) return null;
    const [start, end] = moment.context ?? [];
    const ids = corrected({ moment, visit }, seenIn(visit)).map(({ key }) => key);
    // A label names one file, so a context in another cannot be saved.
    const context = start >= 0 && end <= state.videos.get(moment.video).duration + 0.01 ? { start, end } : null;
    const body = { action: "accept", ...subject(moment), span: span(moment), context, ids };
    return { body, done: ids.length ? "Corrected the label." : "Saved as a label.", then: () => (visit.followed = accepted(moment)) };
  });

export const markAbsent = (moment) => change(() => !isAbsent(moment) && { body: { action: "absent", ...subject(moment) }, done: "Saved: it is not in this video." });

export const markWrong = (moment) =>
  change(() => !markedWrong(moment) && { body: { action: "wrong", ...subject(moment), span: span(moment), box: moment.box }, done: "Saved: that is wrong." });

// `chosen` gives the labels once the changes before are saved.
export const removeLabels = (chosen) =>
  change(() => {
    const labels = chosen();
    return labels && { body: { action: "remove", ...subject(labels[0]), ids: labels.map(({ key }) => key).filter(Boolean) }, done: "Removed the label." };
  });

function labelRow(label) {
  const remover = ["✕", "Remove", reporting(() => removeLabels(() => [label]))];
  return label.isAbsent ? plainRow(eventOf(label), label.query, `Not in ${nameOf(label.video)}`, remover) : row({ ...label, fault: label.isWrong && "Marked as wrong" }, remover);
}

let shown = PAGE;

function draw() {
  const { rows = [], unserved, error } = state.labels;
  const where = rows.length > 0 && `Newest first. Saved in ${state.library.labels_file}, which “whenabouts train” and “eval” can read.`;
  const others = unserved > 0 && `The file also has ${count(unserved, "label")} of videos that are not served.`;
  const nothing = empty("No labels yet", "Accept a moment, or mark it as wrong. That search learns from it at once, and a model can be trained on it.");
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
