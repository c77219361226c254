// The labels file. Only single changes are sent, so another tab's work is never written over.
import { get, post } from "./api.js";
import { plainRow, row, rowButton } from "./cards.js";
import { $, empty, reporting } from "./dom.js";
import { announce, nameOf, on, sameEvent, state } from "./state.js";

function labelOf({ video, query }) {
  const event = { video, query: query.trim().replace(/\s+/g, " ") };
  return state.labels.find((one) => sameEvent(one, event));
}

const spansOf = (label) => (label?.spans ?? []).map(([start, end]) => ({ start, end }));

export const savedSpans = (moment) => spansOf(labelOf(moment));
export const isAbsent = (moment) => labelOf(moment)?.spans.length === 0;

export async function loadLabels() {
  state.labels = await get("labels");
  announce("labels");
}

export async function changeLabel(action, { video, query }, details = {}) {
  state.labels = await post("labels", { action, video, query, ...details });
  announce("labels");
}

const remover = (label, span) => rowButton("✕", "Remove", reporting(() => changeLabel("remove", label, { span })));

const labelRow = ({ label, span }) =>
  span
    ? row({ video: label.video, query: label.query, ...span, score: 1, saved: span }, [], remover(label, span))
    : plainRow(label.query, `Not in ${nameOf(label.video)}`, remover(label));

const PAGE = 100; // drawing thousands of rows would hold up every accept

let drawn;
let shown = PAGE;

function draw() {
  const all = state.labels.flatMap((label) => (label.spans.length ? spansOf(label).map((span) => ({ label, span })) : [{ label }]));
  const newest = all.slice(-shown).reverse();
  const outline = JSON.stringify([all.length, newest, [...state.videos.values()].map((video) => video.state)]);
  if (outline === drawn) return;
  drawn = outline;
  $("labels-count").textContent = all.length || "";
  $("labels-note").textContent = all.length ? `Newest first. Saved in ${state.labelsFile}, which “whenabouts train” and “eval” can read.` : "";
  $("labels").replaceChildren(...(all.length ? newest.map(labelRow) : [empty("No labels yet", "Accept a moment, or mark it as not in its video. A model can then be trained on those.")]));
  $("more-labels").hidden = all.length <= shown;
}

on("labels library", draw);

$("more-labels").onclick = () => {
  shown *= 2;
  draw();
};
