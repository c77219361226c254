// Downloading the collection.
import { download } from "./api.js";
import { bringUpToDate } from "./collection.js";
import { $, fill, fillMenu, paragraph } from "./dom.js";
import { count } from "./format.js";
import { filesOf, isCutShort, isReady, nameOf, partsOf } from "./recordings.js";
import { state, watch } from "./state.js";

const OF_ONE_VIDEO = ["srt", "vtt", "txt"];

let underWay = null;
let failure = null;

const isOfOneVideo = () => OF_ONE_VIDEO.includes($("format").value);

// A moment whose last file is gone keeps its end, so that the server says what is missing.
function inFiles(moment) {
  if (!isReady(moment.video)) return [moment];
  const parts = partsOf(moment);
  if (isCutShort(moment)) parts.at(-1).end += moment.end - filesOf(moment).at(-1).end;
  return parts.map((part) => ({ ...moment, ...part }));
}

const byFile = () => state.collection.moments.flatMap(inFiles);

async function downloadCollection(signal) {
  await bringUpToDate();
  const moments = isOfOneVideo() ? byFile().filter(({ video }) => video === $("export-video").value) : state.collection.moments;
  if (!moments.length) throw new Error("The collection has been emptied from elsewhere.");
  return download(moments, $("format").value, +$("padding").value, signal);
}

function draw() {
  const videos = Map.groupBy(byFile(), ({ video }) => video);
  fillMenu($("export-video"), [...videos].map(([video, own]) => [video, `${nameOf(video)} (${count(own.length, "moment")})`]));
  $("export-video").hidden = !isOfOneVideo() || videos.size < 2;
  $("export").hidden = !videos.size;
  Object.assign($("download"), { ariaDisabled: String(Boolean(underWay)), textContent: underWay ? "Preparing…" : "Download" });
  $("cancel").hidden = !underWay;
}

function clearNotes() {
  failure = null;
  fill($("export-notes"), []);
}

watch("collection videos", draw);
watch("comebacks", () => failure?.isUnanswered && clearNotes());
$("format").onchange = draw;
$("cancel").onclick = () => underWay.abort();
$("export").onsubmit = async (event) => {
  event.preventDefault();
  if (underWay) return;
  underWay = new AbortController();
  draw();
  clearNotes();
  const notes = await downloadCollection(underWay.signal).then(
    (warnings) => warnings.map((warning) => paragraph("note", warning)),
    (error) => [error.name === "AbortError" ? paragraph("dim", "The export was cancelled.") : paragraph("wrong", (failure = error).message)],
  );
  underWay = null;
  fill($("export-notes"), notes);
  draw();
};
