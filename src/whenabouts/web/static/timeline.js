// The curve and the moments around the selected one, and below them the whole of its files.
import { get } from "./api.js";
import { $, element, text } from "./dom.js";
import { draftEnds, keepEnds } from "./ends.js";
import { clamp, clock } from "./format.js";
import { savedSpans } from "./labels.js";
import { versionOf } from "./library.js";
import * as player from "./player.js";
import { fileAt, filesOf, isReady, recordedAt } from "./recordings.js";
import { onChoice } from "./selection.js";
import { state, watch } from "./state.js";

const LEAST_SECONDS = 60;

let view, whole;
let [curves, curvesOf] = [[], null];

const isShown = () => state.selected && view && isReady(state.selected.moment.video);
const files = () => filesOf({ video: state.selected.moment.video, ...whole });
const shifted = ({ start, end }, by) => ({ start: start + by, end: end + by });

function lookAt(start, end) {
  const length = Math.min(Math.max(2 * (end - start), LEAST_SECONDS), whole.end - whole.start);
  const first = clamp((start + end - length) / 2, whole.start, whole.end - length);
  view = { start: first, end: first + length };
}

const share = (time, within) => (time - within.start) / (within.end - within.start);

function place(node, span, within) {
  const [left, right] = [span.start, span.end].map((time) => clamp(100 * share(time, within), 0, 100));
  Object.assign(node.style, { left: `${left}%`, width: `${right - left}%` });
  node.hidden = span.end < within.start || span.start > within.end;
  return node;
}

function bands(within, withSelected) {
  const { moment, origin, siblings } = state.selected;
  const contextOf = ({ context }, by) => (context ? [shifted({ start: context[0], end: context[1] }, by)] : []);
  const kinds = { context: contextOf(moment, 0), moment: withSelected ? [moment] : [], saved: [], joint: [] };
  for (const { file, start } of files()) {
    const others = siblings.filter((one) => one.video === file.id && one.id !== (origin.listedAs ?? origin.id));
    kinds.context.push(...others.flatMap((one) => contextOf(one, start)));
    kinds.moment.push(...others.map((one) => shifted(one, start)));
    kinds.saved.push(...savedSpans({ ...moment, video: file.id }).map((one) => shifted(one, start)));
    if (start > whole.start) kinds.joint.push({ start, end: start });
  }
  return Object.entries(kinds).flatMap(([kind, spans]) => spans.map((span) => place(element("div", { className: `band ${kind}` }), span, within)));
}

function curvePath({ edges, values, start }) {
  const x = (at) => clamp(1000 * share(start + edges[at], view), 0, 1000).toFixed(1);
  return `M${x(0)} 100${values.map((value, at) => `H${x(at)}V${(97 - 90 * value).toFixed(1)}`).join("")}H${x(values.length)}V100Z`;
}

function draw() {
  if (!isShown()) return;
  const { moment } = state.selected;
  $("curve").setAttribute("d", curves.map(curvePath).join(""));
  $("bands").replaceChildren(...bands(view, false));
  $("marks").replaceChildren(...bands(whole, true));
  place($("selection"), moment, view);
  place($("viewport"), view, whole);
  $("overview").hidden = view.end - view.start >= whole.end - whole.start - 0.001;
  const ticks = [0, 1, 2, 3, 4].map((part) => view.start + (part * (view.end - view.start)) / 4);
  $("ticks").replaceChildren(...ticks.map((time) => text("", clock(time))));
  for (const end of ["start", "end"]) {
    Object.assign($(end), { ariaValueMin: 0, ariaValueMax: whole.end, ariaValueNow: moment[end], ariaValueText: clock(moment[end]) });
  }
}

function drawPosition() {
  if (!isShown()) return;
  const [time, { video }] = [state.position, state.selected.moment];
  const file = fileAt(video, time);
  if (time < view.start - 0.1 || time > view.end + 0.1) {
    whole = { start: Math.min(whole.start, file.start), end: Math.max(whole.end, file.end) }; // it may have played into the next
    lookAt(time - (view.end - view.start) / 4, time + (view.end - view.start) / 4);
    draw();
  }
  $("playhead").style.left = `${clamp(100 * share(time, view), 0, 100)}%`;
  $("clock").textContent = `${clock(time)} / ${clock(whole.end)}`;
  $("time-of-day").textContent = recordedAt(video, time).split(" ")[1] ?? "";
}

function withEnd(end, time) {
  const least = player.frameSeconds();
  const to = end === "start" ? clamp(time, 0, whole.end - least) : clamp(time, least, whole.end);
  const span = { ...state.selected.moment, [end]: +to.toFixed(3) };
  // An end that is set past the other takes that along, as in an editor.
  if (span.end - span.start < least / 2) span[end === "start" ? "end" : "start"] = +(to + (end === "start" ? least : -least)).toFixed(3);
  return span;
}

export function moveEnd(end, time) {
  draftEnds(withEnd(end, time));
  keepEnds();
}

function timeAt(x, node, within) {
  const box = node.getBoundingClientRect();
  return within.start + clamp((x - box.left) / box.width, 0, 1) * (within.end - within.start);
}

function drag(node, begin, finish) {
  node.onpointerdown = (event) => {
    event.stopPropagation();
    node.setPointerCapture(event.pointerId);
    (node.onpointermove = begin(event))(event);
  };
  node.onpointerup = node.onpointercancel = () => {
    if (node.onpointermove) finish?.();
    node.onpointermove = null;
  };
}

for (const end of ["start", "end"]) {
  const move = (time) => {
    if (!state.selected) return;
    const { moment } = state.selected;
    draftEnds(withEnd(end, end === "start" ? Math.min(time, moment.end) : Math.max(time, moment.start)));
    player.setPlaying(false);
    player.seek(state.selected.moment[end]);
  };
  const begin = (down) => {
    const held = down.clientX - $("selection").getBoundingClientRect()[end === "start" ? "left" : "right"];
    return (event) => event !== down && move(timeAt(event.clientX - held, $("detail"), view));
  };
  drag($(end), begin, keepEnds);
  $(end).onkeydown = (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    move(state.selected.moment[end] + direction * (event.shiftKey ? player.frameSeconds() : 1));
  };
  $(end).onkeyup = ({ key }) => ["ArrowLeft", "ArrowRight"].includes(key) && keepEnds();
}
drag($("detail"), () => (event) => player.seek(timeAt(event.clientX, $("detail"), view)));
drag($("overview"), () => (event) => player.seek(timeAt(event.clientX, $("overview"), whole)));

onChoice((selected) => {
  if (!selected) return;
  const { video, start, end, context } = selected.moment;
  const around = { video, start: Math.min(start, context?.[0] ?? start), end: Math.max(end, context?.[1] ?? end) };
  whole = { start: Math.min(filesOf(around)[0].start, 0), end: filesOf(around).at(-1).end };
  lookAt(around.start, around.end);
  [curves, curvesOf] = [[], null];
  drawPosition();
});

// The full pass over a video changes its curve.
watch("selected comebacks", async () => {
  if (!isShown()) return;
  const { video, query, isSentence, literal, sources = ["seen"] } = state.selected.moment;
  if (!query || !isSentence || !sources.includes("seen")) return; // the curve is the picture's
  const version = [video, query, literal, state.comebacks, ...files().map(({ file }) => versionOf(file.id))].join();
  if (version === curvesOf) return;
  curvesOf = version;
  const asked = files().map(async ({ file, start }) => ({ ...(await get(`videos/${file.id}/curve`, { q: query, literal: literal ?? false })), start }));
  const found = await Promise.all(asked).catch(() => []);
  if (version !== curvesOf) return;
  curves = found;
  draw();
});
watch("selected labels", draw);
watch("position", drawPosition);
