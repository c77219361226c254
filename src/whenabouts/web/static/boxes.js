// Parts of the picture: a moment's box, and the region that the user draws to search in.
import { $, clamp } from "./dom.js";
import { on, state } from "./state.js";

const SVG = "http://www.w3.org/2000/svg";
const SMALLEST = 0.02; // a shorter drag is a click

const screen = document.querySelector("video");
let drawn = null;

// The drawing has the picture's shape, so it is cropped ("slice") or letterboxed ("meet") as that is.
export function overlay(boxes, width, height, fit) {
  const svg = document.createElementNS(SVG, "svg");
  const attributes = (node, values) => Object.entries(values).forEach(([name, value]) => node.setAttribute(name, value));
  attributes(svg, { class: "boxes", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: `xMidYMid ${fit}`, "aria-hidden": true });
  for (const [kind, box] of Object.entries(boxes).filter(([, box]) => box)) {
    const [x, y, w, h] = box;
    const rectangle = svg.appendChild(document.createElementNS(SVG, "rect"));
    attributes(rectangle, { class: kind, x: x * width, y: y * height, width: w * width, height: h * height });
  }
  return svg;
}

function draw() {
  const typed = $("region").value.split(",").map(Number);
  const region = drawn ?? (typed.length === 4 && typed.every(Number.isFinite) ? typed : null);
  const boxes = { box: state.selected?.moment.box, region };
  $("boxes").replaceChildren(overlay(boxes, screen.videoWidth || 16, screen.videoHeight || 9, "meet"));
}

function pointAt({ clientX, clientY }) {
  const svg = $("boxes").firstChild;
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [clamp(x / svg.viewBox.baseVal.width, 0, 1), clamp(y / svg.viewBox.baseVal.height, 0, 1)];
}

function setDrawing(isOn) {
  $("boxes").classList.toggle("drawing", isOn);
  $("draw-region").textContent = isOn ? "Drag over the picture" : "Draw a region";
}

$("draw-region").onclick = () => setDrawing(!$("boxes").classList.contains("drawing"));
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
  const region = drawn;
  [drawn, $("boxes").onpointermove] = [null, null];
  setDrawing(false);
  if (!region || Math.min(region[2], region[3]) < SMALLEST) return draw();
  $("region").value = region.map((one) => +one.toFixed(2)).join(",");
  $("narrow").requestSubmit();
};

screen.addEventListener("loadedmetadata", draw);
on("selected", () => {
  $("draw-region").hidden = !state.selected?.moment.box || Boolean(state.selected.moment.written);
  draw();
});
