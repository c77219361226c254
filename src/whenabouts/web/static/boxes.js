// Parts of the picture: a moment's box, its objects' paths, and what the user draws: a region to search in, or an example.
import { navigate } from "./address.js";
import { $ } from "./dom.js";
import { asExample, lookFor } from "./examples.js";
import { isRegionOf } from "./filters.js";
import { clamp } from "./format.js";
import { setPlaying } from "./player.js";
import { fileAt } from "./recordings.js";
import { NO_SELECTION } from "./selection.js";
import { state, watch } from "./state.js";

const SVG = "http://www.w3.org/2000/svg";
const SMALLEST = 0.02; // a shorter drag is a click
const BEYOND = 1; // seconds for which an object is shown past the ends of its path

const screen = document.querySelector("video");
let drawn = null;

// An object's box at this time, between its waypoints. Null if it is not there.
function boxAt(path, time) {
  if (time < path[0][0] - BEYOND || time > path.at(-1)[0] + BEYOND) return null;
  const [from, to] = [path.findLast(([then]) => then <= time) ?? path[0], path.find(([then]) => then > time) ?? path.at(-1)];
  const share = from === to ? 0 : (time - from[0]) / (to[0] - from[0]);
  return from.map((value, at) => value + share * (to[at] - value)).slice(1);
}

// The drawing has the picture's shape, so it is letterboxed as that is.
export function overlay({ moment, time, region }, width, height) {
  const svg = document.createElementNS(SVG, "svg");
  const attributes = (node, values) => Object.entries(values).forEach(([name, value]) => node.setAttribute(name, value));
  const add = (name, values) => attributes(svg.appendChild(document.createElementNS(SVG, name)), values);
  const rectangle = (kind, [x, y, w, h]) => add("rect", { class: kind, x: x * width, y: y * height, width: w * width, height: h * height });
  attributes(svg, { class: "boxes", viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });
  const paths = (moment?.paths ?? []).filter((path) => path.length);
  for (const path of paths) {
    const box = boxAt(path, time);
    // In a crowd, only those who are there now have their paths drawn.
    if (box || paths.length === 1) add("polyline", { points: path.map(([, x, y, w, h]) => `${(x + w / 2) * width},${(y + h / 2) * height}`).join(" ") });
    if (box) rectangle("box", box);
  }
  if (moment?.box && !paths.length) rectangle("box", moment.box);
  if (region) rectangle("region", region);
  return svg;
}

function draw() {
  const typed = (state.address.region ?? "").split(",").map(Number);
  const moment = state.selected?.moment;
  const video = state.videos.get(moment?.video);
  const region = drawn ?? (isRegionOf(video) && typed.length === 4 && typed.every(Number.isFinite) ? typed : null);
  $("boxes").replaceChildren(overlay({ moment, time: state.position, region }, screen.videoWidth || 16, screen.videoHeight || 9));
  $("draw-region").hidden = !video?.is_fixed;
}

function pointAt({ clientX, clientY }) {
  const svg = $("boxes").firstChild;
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [clamp(x / svg.viewBox.baseVal.width, 0, 1), clamp(y / svg.viewBox.baseVal.height, 0, 1)];
}

const TOOLS = { "draw-region": "Draw a region", "draw-example": "Draw an example" };
let tool = null;

function setTool(chosen) {
  tool = chosen;
  $("boxes").classList.toggle("drawing", Boolean(tool));
  for (const [id, label] of Object.entries(TOOLS)) $(id).textContent = id === tool ? "Drag over the picture" : label;
  if (tool === "draw-example") setPlaying(false);
}

for (const id of Object.keys(TOOLS)) $(id).onclick = () => setTool(id === tool ? null : id);
$("boxes").onpointerdown = (down) => {
  const [left, top] = pointAt(down);
  $("boxes").setPointerCapture(down.pointerId);
  $("boxes").onpointermove = (move) => {
    const [x, y] = pointAt(move);
    drawn = [Math.min(x, left), Math.min(y, top), Math.abs(x - left), Math.abs(y - top)];
    draw();
  };
};
$("boxes").onlostpointercapture = () => {
  const [region, used] = [drawn, tool];
  [drawn, $("boxes").onpointermove] = [null, null];
  setTool(null);
  if (!region || Math.min(region[2], region[3]) < SMALLEST) return draw();
  if (used === "draw-example") {
    const { file, start } = fileAt(state.selected.moment.video, state.position);
    return lookFor(asExample({ video: file.id, start: state.position - start, end: state.position - start, box: region }));
  }
  // With no sentence to look for there, the region shows what moved in it.
  const view = state.address.q && state.address.view !== "activity" ? null : "activity";
  navigate({ region: region.map((one) => +one.toFixed(2)).join(","), region_of: state.selected?.moment.video, view, ...NO_SELECTION, top: null });
};

screen.addEventListener("loadedmetadata", draw);
watch("selected address videos", draw);
watch("position", () => state.selected?.moment.paths?.length && draw());
