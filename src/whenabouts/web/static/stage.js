// The selected moment, and what can be done with it. No button undoes itself, so a second press loses nothing.
import { navigate } from "./address.js";
import { sentence } from "./api.js";
import { matchedWords, step } from "./cards.js";
import { collect, collected, uncollect } from "./collection.js";
import { $, line } from "./dom.js";
import { times } from "./format.js";
import { accept, accepted, corrected, isAbsent, markAbsent, markedWrong, markWrong, removeLabels } from "./labels.js";
import { titleOf } from "./moves.js";
import * as player from "./player.js";
import { placeOf, recordedAt } from "./recordings.js";
import { onChoice } from "./selection.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

function mark(id, isDone, doing, done) {
  $(id).textContent = isDone ? `✓ ${done}` : doing;
  $(id).classList.toggle("done", isDone);
  $(`un${id}`).hidden = !isDone;
}

function whyUnavailable(id) {
  const video = state.videos.get(id);
  if (video?.error) return `${video.title} can no longer be read.`;
  if (video) return `The chosen moment will be shown once ${video.title} has been read.`;
  return `${titleOf(id) ?? "The chosen moment's video"} has been moved or deleted. If it is still in a served folder, it will soon be shown again.`;
}

function draw() {
  line("unavailable", state.revision && state.unavailable && whyUnavailable(state.unavailable));
  $("stage").hidden = !state.selected;
  $("stage").classList.toggle("open", Boolean(state.address.player));
  if (!state.selected) {
    for (const id of ["stage-name", "stage-query", "span"]) $(id).textContent = "";
    return void (document.fullscreenElement && document.exitFullscreen());
  }
  const { moment, visit } = state.selected;
  const video = state.videos.get(moment.video);
  const saved = moment.isSentence && !accepted(moment) ? corrected(state.selected) : [];
  $("stage-name").textContent = [placeOf(moment), recordedAt(moment.video, moment.start)].filter(Boolean).join(" · ");
  $("stage-name").title = video.recorded;
  $("stage-query").textContent = moment.query;
  $("span").textContent = times(moment);
  line("enriched", moment.enriched && `Enriched: ${moment.enriched}`);
  line("words", matchedWords(moment));
  line("saved-as", saved.length && `Saved as ${saved.map(times).join(" and ")}.`);
  const moved = visit.hasMoved && `Its video has been moved, and is now ${video.title}.`;
  line("stage-news", [moved, moment.isWithdrawn && "This moment is no longer among the results."].filter(Boolean).join(" "));
  line("stage-warning", video.warnings.map(sentence).join(" "));
  mark("collect", Boolean(collected(moment)), "Collect", "Collected");
  mark("accept", Boolean(accepted(moment)), saved.length ? "Accept as a correction" : "Accept", "Accepted");
  mark("wrong", Boolean(markedWrong(moment)), "Wrong", "Marked wrong");
  mark("absent", isAbsent(moment), "Not in this video", "Not in this video");
  for (const id of ["accept", "wrong", "absent"]) $(id).parentNode.hidden = !moment.query || !moment.isSentence; // a label needs a sentence
}

watch("selected labels collection address videos", draw);
onChoice((selected) => (selected ? player.open(selected.moment.video, selected.moment, Boolean(selected.visit.plays)) : player.setPlaying(false)));

// A press waits for the changes before it, and is still about the moment as it was when it was made.
const onPress = (id, work) => ($(id).onclick = reporting(() => work(state.selected)));

onPress("collect", ({ moment }) => collect([moment]));
onPress("uncollect", ({ moment }) => uncollect([collected(moment)]));
onPress("accept", accept);
onPress("unaccept", ({ moment }) => removeLabels(() => accepted(moment)));
onPress("wrong", ({ moment }) => markWrong(moment));
onPress("unwrong", ({ moment }) => removeLabels(() => markedWrong(moment)));
onPress("absent", ({ moment }) => markAbsent(moment));
onPress("unabsent", ({ moment: { video, query } }) => removeLabels(() => [{ video, query }]));

$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("close").onclick = () => navigate({ player: null }, "replace");
let wasOpen;
watch("address", () => {
  if (wasOpen && !state.address.player) player.setPlaying(false);
  wasOpen = state.address.player;
});

// The whole stage fills the screen, so that its controls are there too.
$("fullscreen").hidden = !document.fullscreenEnabled;
$("fullscreen").onclick = document.querySelector("video").ondblclick = reporting(() =>
  document.fullscreenElement ? document.exitFullscreen() : $("stage").requestFullscreen?.(),
);
