// A recipe or a script, placed in one video.
import { download, post } from "./api.js";
import { plainRow, row } from "./cards.js";
import { collect } from "./collection.js";
import { $, count, element, reporting, toast } from "./dom.js";
import { on, select, state } from "./state.js";

const OPEN_LINES = 12;

let moments = [];

on("library", () => {
  const chosen = $("steps-video").value;
  const ready = [...state.videos.values()].filter((video) => video.duration);
  $("steps-video").replaceChildren(...ready.map(({ id, name }) => new Option(name, id, false, id === chosen)));
});

$("align").onsubmit = async (event) => {
  event.preventDefault();
  $("chapters-note").textContent = "Looking for the steps…";
  let found = { chapters: [], skipped: [] };
  try {
    found = await post("align", { video: $("steps-video").value, text: $("steps").value, model: $("model").value });
    const shown = found.chapters.filter((chapter) => chapter.moment).length;
    $("chapters-note").textContent = `Found ${shown} of ${count(found.chapters.length, "step")}.`;
  } catch (error) {
    $("chapters-note").textContent = error.message;
  }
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
