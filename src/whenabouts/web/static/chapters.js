// A recipe or a script, placed in one video; or that video's own chapters.
import { download, get, post } from "./api.js";
import { plainRow, row } from "./cards.js";
import { collect } from "./collection.js";
import { $, count, element, reporting, toast } from "./dom.js";
import { listVideosIn } from "./library.js";
import { select } from "./state.js";

const OPEN_LINES = 12;

let moments = [];
let latest = 0;

listVideosIn($("steps-video"));

async function fromList(video, text) {
  const found = await post("align", { video, text, model: $("model").value });
  const shown = found.chapters.filter((chapter) => chapter.moment).length;
  return { ...found, note: `Found ${shown} of ${count(found.chapters.length, "step")}.` };
}

async function withoutList(video) {
  const found = await get(`videos/${video}/chapters`);
  const chapters = found.chapters.map(({ start, end, title }) => ({ moment: { video, start, end, query: title, score: 1 } }));
  return { chapters, skipped: [], note: [`Found ${count(chapters.length, "chapter")}.`, ...found.notes].join(" ") };
}

$("align").onsubmit = async (event) => {
  event.preventDefault();
  const [video, text, turn] = [$("steps-video").value, $("steps").value, ++latest];
  $("chapters-note").textContent = "Looking for the chapters…";
  const asked = text.trim() ? fromList(video, text) : withoutList(video);
  const found = await asked.catch((error) => ({ chapters: [], skipped: [], note: error.message }));
  if (turn !== latest) return;
  $("chapters-note").textContent = found.note;
  showSkipped(found.skipped);
  moments = found.chapters.map((chapter) => chapter.moment).filter(Boolean);
  $("chapters").replaceChildren(...found.chapters.map(({ step, moment }) => (moment ? row(moment, moments) : plainRow(step, "Not shown"))));
  $("collect-chapters").hidden = $("download-chapters").hidden = !moments.length;
  if (moments.length) select(moments[0], moments, { play: false });
};

function showSkipped(lines) {
  Object.assign($("skipped"), { hidden: !lines.length, open: lines.length <= OPEN_LINES });
  $("skipped").querySelector("summary").textContent = `Not taken as steps: ${count(lines.length, "line")}`;
  $("skipped").querySelector("ul").replaceChildren(...lines.map((line) => element("li", {}, line)));
}

$("collect-chapters").onclick = () => {
  moments.forEach((moment) => collect(moment));
  toast(`Collected ${count(moments.length, "moment")}.`);
};
$("download-chapters").onclick = reporting(() => download(moments, "txt"));
