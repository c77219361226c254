// The selected moment, and what can be done with it. No button undoes itself, so a second press loses nothing.
import { navigate } from "./address.js";
import { sentence } from "./api.js";
import { matchedWords, step } from "./cards.js";
import { collect, collected, uncollect } from "./collection.js";
import { $, line } from "./dom.js";
import { times } from "./format.js";
import { accept, accepted, corrected, isAbsent, markAbsent, removeLabels } from "./labels.js";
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

function draw() {
  $("stage").hidden = !state.selected;
  $("stage").classList.toggle("open", Boolean(state.address.player));
  if (!state.selected) return void (document.fullscreenElement && document.exitFullscreen());
  const { moment } = state.selected;
  const video = state.videos.get(moment.video);
  const saved = moment.isSentence && !accepted(moment) ? corrected(moment) : [];
  $("stage-name").textContent = [placeOf(moment), recordedAt(moment.video, moment.start)].filter(Boolean).join(" · ");
  $("stage-name").title = video.recorded;
  $("stage-query").textContent = moment.query;
  $("span").textContent = times(moment);
  line("enriched", moment.enriched && `Enriched: ${moment.enriched}`);
  line("words", matchedWords(moment));
  line("saved-as", saved.length && `Saved as ${saved.map(times).join(" and ")}.`);
  line("stage-warning", video.warnings.map(sentence).join(" "));
  mark("collect", Boolean(collected(moment)), "Collect", "Collected");
  mark("accept", Boolean(accepted(moment)), saved.length ? "Accept as a correction" : "Accept", "Accepted");
  mark("absent", isAbsent(moment), "Not in this video", "Not in this video");
  for (const id of ["accept", "absent"]) $(id).parentNode.hidden = !moment.query || !moment.isSentence; // a label needs a sentence
}

watch("selected labels collection address videos", draw);
onChoice((selected) => (selected ? player.open(selected.moment.video, selected.moment, selected.plays) : player.setPlaying(false)));

function onPress(id, work) {
  let busyTurn = null;
  $(id).onclick = reporting(async () => {
    if (busyTurn === state.selected.turn) return;
    busyTurn = state.selected.turn;
    await Promise.resolve(work(state.selected.moment)).finally(() => (busyTurn = null));
  });
}

onPress("collect", (moment) => collected(moment) || collect([moment]));
onPress("uncollect", (moment) => uncollect([collected(moment)]));
onPress("accept", (moment) => accepted(moment) || accept(moment));
onPress("unaccept", (moment) => removeLabels(accepted(moment)));
onPress("absent", (moment) => isAbsent(moment) || markAbsent(moment));
onPress("unabsent", ({ video, query }) => removeLabels([{ video, query }]));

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
