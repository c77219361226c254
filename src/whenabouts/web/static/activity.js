// What moved before the fixed cameras, and what was heard: a bar for each recording, and a card for each time.
import { navigate, view } from "./address.js";
import { get } from "./api.js";
import { card, opener } from "./cards.js";
import { $, action, element, entry, fill, text } from "./dom.js";
import { filters, regionNote } from "./filters.js";
import { clock, count, times } from "./format.js";
import { keepLoaded } from "./loading.js";
import { notesOf, scopeOf, whyNothing } from "./reasons.js";
import { fileAt, isReady, recordedAt } from "./recordings.js";
import { spanId } from "./selection.js";
import { state, watch } from "./state.js";

const PAGE = 100;
const MOST = 500;

const isWanted = () => view() === "activity" || state.address.moment?.startsWith("activity:");

keepLoaded(
  "activity",
  () => (isWanted() ? { subject: filters("region", "in"), details: [state.address.shown ?? PAGE, state.revision] } : null),
  async (parameters, [top]) => {
    const found = await get("activity", { ...parameters, top });
    return { ...found, moments: found.moments.map((one) => ({ ...one, id: spanId("activity", one) })) };
  },
);

const isSeen = ({ sources }) => sources.includes("seen");
const nameOf = (one) => (isSeen(one) ? one.query : `${one.query} (${one.sources[0]})`);

// Times count from the start of the recording's first file. The bar covers the files in which something moved.
function bar([first, moments]) {
  const [from, to] = [fileAt(first.id, moments[0].start).start, fileAt(first.id, moments.at(-1).end - 0.01).end];
  const ends = [from, to].map((time) => recordedAt(first.id, time)).map((shown, at) => (shown.includes(":") ? shown : clock([from, to][at])));
  const title = first.camera ? `${first.camera} · ${first.title}` : first.title;
  return entry(first.id, [title, ends, moments], () => {
    const hasBoth = moments.some(isSeen) && !moments.every(isSeen);
    const bands = moments.map((one) => {
      const band = Object.assign(opener(one.id, "band moment"), { tabIndex: -1, title: `${nameOf(one)}, ${recordedAt(first.id, one.start) || times(one)}` });
      Object.assign(band.style, { left: `${(100 * (one.start - from)) / (to - from)}%`, width: `${(100 * (one.end - one.start)) / (to - from)}%` });
      if (hasBoth) Object.assign(band.style, { top: isSeen(one) ? 0 : "52%", height: "48%" }); // so that neither hides the other
      return band;
    });
    const axis = element("div", { className: "ticks dim" }, ...ends.map((end) => text("", end)));
    return element("div", { className: "bar" }, text("name", title), element("div", { className: "timeline" }, ...bands), axis);
  });
}

const COUNTED = { "a person": ["person", "people"], "a vehicle": ["vehicle", "vehicles"], "an animal": ["animal", "animals"], something: ["other thing", "other things"] };

function tally(moments) {
  const moved = Object.entries(COUNTED).map(([name, words]) => [moments.filter((one) => isSeen(one) && one.query === name).length, words]);
  const heard = moments.filter((one) => !isSeen(one)).length;
  return [...moved.map(([number, words]) => number && `${number} ${words[+(number > 1)]}`), heard && count(heard, "sound")].filter(Boolean).join(", ");
}

function byRecording(moments) {
  const recordings = new Map();
  for (const moment of moments.filter(({ video }) => isReady(video))) {
    const { file, start } = fileAt(moment.video, -Infinity);
    if (!recordings.has(file)) recordings.set(file, []);
    recordings.get(file).push({ ...moment, start: moment.start - start, end: moment.end - start });
  }
  return [...recordings];
}

watch("activity videos", () => {
  const { moments, isLoading, more, searched, error } = state.activity;
  const times = more ? `The first ${moments.length}` : tally(moments);
  const advice = more && moments.length >= MOST ? ". Set “Since” to see the later ones" : "";
  $("activity-summary").textContent = isLoading ? "Looking…" : moments.length ? `${times} in ${scopeOf(state.activity)}${advice}` : "";
  fill($("activity-notes"), [regionNote(), ...notesOf(state.activity)]);
  fill($("activity-bars"), byRecording(moments).map(bar));
  const isAnswered = error || searched !== undefined;
  fill($("activity"), moments.length ? moments.map((one) => card(one, nameOf(one))) : [isAnswered && whyNothing(state.activity, "Activity is what moves before a fixed camera, and what is heard where sounds are indexed.")]);
  fill($("activity-end"), [more && moments.length < MOST && action("Show more", () => navigate({ shown: Math.min(state.activity.moments.length + PAGE, MOST) }, "replace"))]);
});
