// A recipe or a script in one video, a shot list in all of them, or a video's own chapters. The server keeps the ends that are moved.
import { bind, navigate } from "./address.js";
import { download, get, post } from "./api.js";
import { plainRow, row, still } from "./cards.js";
import { collect } from "./collection.js";
import { $, action, element, entry, fill, paragraph, text } from "./dom.js";
import { count, overlap, sameSpan, span, times } from "./format.js";
import { listVideosIn, versionOf } from "./library.js";
import { keepLoaded } from "./loading.js";
import { nameOf } from "./recordings.js";
import { model } from "./results.js";
import { savedList } from "./saving.js";
import { edited, NO_SELECTION, whileSaving } from "./selection.js";
import { state, update, watch } from "./state.js";
import { reporting } from "./toast.js";

const OPEN_LINES = 12;
const ALL = "all"; // in the place of a video
const DRAFT = "whenabouts-steps";

const { change, bringUpToDate } = savedList("movedChapters", "chapters", async (response) => ({ videos: await response.json() }));

async function fromList(video, text, model) {
  const { chapters, skipped } = await post("align", { video: video === ALL ? null : video, text, model });
  const seen = new Map();
  const steps = chapters.map(({ step: query, moment, takes }) => ({ ...moment, takes, query, isSentence: true, step: seen.set(query, (seen.get(query) ?? 0) + 1).get(query) }));
  return { steps, skipped, text, note: `Found ${steps.filter((step) => step.video).length} of ${count(steps.length, "step")}.` };
}

async function withoutList(video) {
  if (video === ALL) throw new Error("Give a shot list, with a shot on each line, or choose one video.");
  const { chapters, notes } = await get(`videos/${video}/chapters`);
  const steps = chapters.map(({ start, end, title }) => ({ video, start, end, query: title, score: 1 }));
  return { steps, note: [`Found ${count(steps.length, "chapter")}.`, ...notes].join(" ") };
}

function wanted() {
  const { chapters: video, steps } = state.address;
  return video ? { subject: [encodeURIComponent(video), steps, steps && model()], details: video === ALL ? state.revision : versionOf(video) } : null;
}

const submit = keepLoaded("foundChapters", wanted, async ([video, text, model]) => ({ video, ...(await (text?.trim() ? fromList(video, text, model) : withoutList(video))) }));

const withMove = (step, video, moved) => ({ score: 1, ...step, video, ...span(moved), found: moved.found, isMoved: true });

// A step is known by its words, so it keeps its ends when the list around it is edited.
function stepsWithMoves(steps, video, moves) {
  return steps.map((step) => {
    const isOfItsShot = (one) => video !== ALL || (one.video === step.video && sameSpan(one.found, step));
    const moved = moves.find((one) => one.step === step.step && one.title === step.query && isOfItsShot(one));
    return moved ? withMove(step, moved.video, moved) : step;
  });
}

// The takes that were chosen are in the address, each as its line's number and its own id.
const takeId = ({ video, start }, at) => `${at + 1}:${video}:${start}`;
const chosenTakes = () => state.address.takes?.split(" ") ?? [];
const isOneShot = (one, other) => one.video === other.video && overlap(one, other) > 0;

function withTakes(steps) {
  const taken = steps.map((step, at) => {
    const take = step.takes?.find((one) => chosenTakes().includes(takeId(one, at)));
    return take ? { ...step, ...take, takes: [...(step.video ? [step] : []), ...step.takes.filter((one) => one !== take)] } : step;
  });
  return taken.map((step) => ({ ...step, takes: step.takes?.filter((take) => !taken.some((one) => isOneShot(one, take))) }));
}

function takeRow({ takes, id }, at) {
  const choose = (take) => navigate({ takes: [...chosenTakes().filter((one) => !one.startsWith(`${at + 1}:`)), takeId(take, at)].join(" "), moment: id, ends: null }, "replace");
  const option = (take) => {
    const title = `Use this take: ${nameOf(take.video)}, ${times(take)}`;
    return element("button", { type: "button", className: "take", title, ariaLabel: title, onclick: () => choose(take) }, still(take.video, (take.start + take.end) / 2));
  };
  return takes?.length > 0 && entry(`${id}:takes`, takes.map((one) => takeId(one, at)), () => element("div", { className: "row takes" }, text("dim", "Other takes"), ...takes.map(option)));
}

// The video's own chapters are known by where they were found. One that is no longer found is still the user's.
function chaptersWithMoves(chapters, video, moves) {
  const all = [...chapters];
  for (const moved of moves.filter((one) => !one.step)) {
    const isIt = (one) => !one.isMoved && overlap(one, moved.found) > (Math.max(one.end, moved.found.end) - Math.min(one.start, moved.found.start)) / 2;
    const at = all.findIndex(isIt);
    all[at < 0 ? all.length : at] = withMove(all[at] ?? { query: moved.title }, video, moved);
  }
  return all.sort((one, other) => (one.found ?? one).start - (other.found ?? other).start);
}

let takesShown;
watch("address", () => takesShown !== (takesShown = state.address.takes) && place());
watch("foundChapters movedChapters", place);

function place() {
  const { steps: found, video, text } = state.foundChapters;
  if (!found || !state.movedChapters.videos) {
    const { error } = state.movedChapters;
    return update({ chapters: found ? { moments: [], isLoading: !error, error } : state.foundChapters });
  }
  const moves = state.movedChapters.videos.filter((one) => [one.video, ALL].includes(video)).flatMap((one) => one.moved.map((own) => ({ ...own, video: one.video })));
  const steps = (text ? stepsWithMoves : chaptersWithMoves)(withTakes(found), video, moves).map((step, at) => ({ found: span(step), ...step, id: `chapters:${at + 1}`, text }));
  update({ chapters: { ...state.foundChapters, steps, moments: steps.filter((step) => step.video) } });
}

function move({ video, text, query, step, found }, ends, done, gesture) {
  return change(() => ({ body: { video, steps: text, chapter: { title: query, step, found, ...span(ends) } }, done, gesture }));
}

export const keepChapterEnds = (chapter, gesture) => whileSaving(chapter.id, chapter, move(chapter, chapter, "Moved the chapter's end.", gesture));

const chapters = () => state.chapters.moments.map(edited);

function chapterRow(step) {
  const putBack = ["↺", "Put it back where it was found", reporting(() => move(step, step.found, "Put the chapter back."))];
  return step.video ? row(edited(step), ...(step.isMoved ? [putBack] : [])) : plainRow(step.id, step.query, "Not shown");
}

// Ways back to the chapters that were moved, on any device.
function keptLists() {
  return (state.movedChapters.videos ?? []).flatMap(({ video, steps, moved }) =>
    [...Map.groupBy(moved, (one) => Boolean(one.step))].map(([isList, own]) => {
      const label = `${nameOf(video)}: ${count(own.length, isList ? "moved step" : "moved chapter")}`;
      return { ...action(label, () => navigate({ chapters: video, steps: isList ? steps : null, ...NO_SELECTION })), look: String(steps) };
    }),
  );
}

watch("chapters address videos beingSaved", () => {
  const { steps = [], skipped = [], moments, isLoading, note, error } = state.chapters;
  $("chapters-note").textContent = isLoading ? "Looking for the chapters…" : (error ?? state.movedChapters.error ?? note ?? "");
  $("collect-chapters").hidden = $("download-chapters").hidden = !moments.length;
  $("cut-format").hidden = !moments.length || state.address.chapters !== ALL;
  fill($("chapters"), steps.flatMap((step, at) => [chapterRow(step), takeRow(step, at)]));
  fill($("kept-chapters"), state.address.chapters ? [] : keptLists());
  $("skipped").hidden = !skipped.length;
  $("skipped").querySelector("summary").textContent = `Not taken as steps: ${count(skipped.length, "line")}`;
  fill($("skipped").querySelector("ul"), skipped.map((line, at) => entry(at, line, () => element("li", {}, line))));
});
watch("foundChapters", () => {
  $("skipped").open = state.foundChapters.skipped?.length <= OPEN_LINES;
  fill($("chapters-warnings"), []);
});

listVideosIn($("steps-video"), "chapters", [ALL, "All videos, as a shot list"]);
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
  submit(() => navigate({ chapters: $("steps-video").value, steps: $("steps").value, takes: null, ...NO_SELECTION }));
};
$("collect-chapters").onclick = reporting(() => collect(chapters()));
$("download-chapters").onclick = reporting(async () => {
  await bringUpToDate();
  fill($("chapters-warnings"), (await download(chapters(), state.address.chapters === ALL ? $("cut-format").value : "txt")).map((warning) => paragraph("note", warning)));
});
