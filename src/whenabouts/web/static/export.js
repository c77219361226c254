// Downloading the collection.
import { download, inTurn } from "./api.js";
import { $, fill, fillMenu, paragraph } from "./dom.js";
import { count } from "./format.js";
import { isReady, nameOf, partsOf } from "./recordings.js";
import { state, watch } from "./state.js";

const OF_ONE_VIDEO = ["srt", "vtt", "txt"];

let underWay = null;

const isOfOneVideo = () => OF_ONE_VIDEO.includes($("format").value);
const byFile = () => state.collection.moments.flatMap((one) => (isReady(one.video) ? partsOf(one).map((part) => ({ ...one, ...part })) : [one]));

function draw() {
  const videos = Map.groupBy(byFile(), ({ video }) => video);
  fillMenu($("export-video"), [...videos].map(([video, own]) => [video, `${nameOf(video)} (${count(own.length, "moment")})`]));
  $("export-video").hidden = !isOfOneVideo() || videos.size < 2;
  $("export").hidden = !videos.size;
  Object.assign($("download"), { ariaDisabled: String(Boolean(underWay)), textContent: underWay ? "Preparing…" : "Download" });
  $("cancel").hidden = !underWay;
}

watch("collection videos", draw);
$("format").onchange = draw;
$("cancel").onclick = () => underWay.abort();
$("export").onsubmit = async (event) => {
  event.preventDefault();
  if (underWay) return;
  underWay = new AbortController();
  draw();
  fill($("export-notes"), []);
  await inTurn(() => {}); // an end that was just dragged may still be on its way
  const moments = isOfOneVideo() ? byFile().filter(({ video }) => video === $("export-video").value) : state.collection.moments;
  const notes = await download(moments, $("format").value, +$("padding").value, underWay.signal).then(
    (warnings) => warnings.map((warning) => paragraph("note", warning)),
    (error) => [error.name === "AbortError" ? paragraph("dim", "The export was cancelled.") : paragraph("wrong", error.message)],
  );
  underWay = null;
  fill($("export-notes"), notes);
  draw();
};
