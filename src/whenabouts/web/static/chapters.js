// A recipe or a script, placed in one video; or that video's own chapters.
import { bind, navigate } from "./address.js";
import { download, get, post } from "./api.js";
import { plainRow, row } from "./cards.js";
import { collect } from "./collection.js";
import { $, element, entry, fill, paragraph } from "./dom.js";
import { count } from "./format.js";
import { listVideosIn, versionOf } from "./library.js";
import { keepLoaded } from "./loading.js";
import { model } from "./results.js";
import { edited, NO_SELECTION } from "./selection.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

const OPEN_LINES = 12;
const DRAFT = "whenabouts-steps";

async function fromList(video, text, model) {
  const { chapters, skipped } = await post("align", { video, text, model });
  const shown = chapters.filter((chapter) => chapter.moment).length;
  const steps = chapters.map(({ step, moment }) => (moment ? { ...moment, isSentence: true } : { query: step }));
  return { steps, skipped, note: `Found ${shown} of ${count(chapters.length, "step")}.` };
}

async function withoutList(video) {
  const { chapters, notes } = await get(`videos/${video}/chapters`);
  const steps = chapters.map(({ start, end, title }) => ({ video, start, end, query: title, score: 1 }));
  return { steps, note: [`Found ${count(steps.length, "chapter")}.`, ...notes].join(" ") };
}

function wanted() {
  const { chapters: video, steps } = state.address;
  return video ? { subject: [encodeURIComponent(video), steps, steps && model()], details: versionOf(video) } : null;
}

const submit = keepLoaded("chapters", wanted, async ([video, text, model]) => {
  const found = await (text?.trim() ? fromList(video, text, model) : withoutList(video));
  const steps = found.steps.map((step, at) => ({ ...step, id: `chapters:${at + 1}` }));
  return { ...found, steps, moments: steps.filter((step) => step.video) };
});

const chapters = () => state.chapters.moments.map(edited);

watch("chapters address videos", () => {
  const { steps = [], skipped = [], moments, isLoading, note, error } = state.chapters;
  $("chapters-note").textContent = isLoading ? "Looking for the chapters…" : (error ?? note ?? "");
  $("collect-chapters").hidden = $("download-chapters").hidden = !moments.length;
  fill($("chapters"), steps.map((step) => (step.video ? row(edited(step)) : plainRow(step.id, step.query, "Not shown"))));
  $("skipped").hidden = !skipped.length;
  $("skipped").querySelector("summary").textContent = `Not taken as steps: ${count(skipped.length, "line")}`;
  fill($("skipped").querySelector("ul"), skipped.map((line, at) => entry(at, line, () => element("li", {}, line))));
});
watch("chapters", () => {
  $("skipped").open = state.chapters.skipped?.length <= OPEN_LINES;
  fill($("chapters-warnings"), []);
});

listVideosIn($("steps-video"), "chapters");
// What is typed but not yet submitted outlasts a reload too.
const draft = sessionStorage.getItem(DRAFT);
let isLoaded = false;
bind($("steps"), ({ steps }) => steps);
watch("address", () => {
  if (!isLoaded && draft !== null) $("steps").value = draft;
  isLoaded = true;
});
$("steps").oninput = () => sessionStorage.setItem(DRAFT, $("steps").value);
$("align").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.removeItem(DRAFT);
  submit(() => navigate({ chapters: $("steps-video").value, steps: $("steps").value, ends: null, ...NO_SELECTION }));
};
$("collect-chapters").onclick = reporting(() => collect(chapters()));
$("download-chapters").onclick = reporting(async () => {
  fill($("chapters-warnings"), (await download(chapters(), "txt")).map((warning) => paragraph("note", warning)));
});
