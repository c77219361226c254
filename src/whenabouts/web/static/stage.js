// The selected moment, and what can be done with it.
import { matchedWords } from "./cards.js";
import { collect, isCollected, uncollect } from "./collection.js";
import { $, reporting, times, toast } from "./dom.js";
import { changeLabel, isAbsent, savedSpans } from "./labels.js";
import * as player from "./player.js";
import { nameOf, on, sameSpan, state } from "./state.js";

const isAccepted = (moment) => savedSpans(moment).some((span) => sameSpan(span, moment));
const span = ({ start, end }) => ({ start, end });

function toggle(id, isDone, doing, done) {
  $(id).textContent = isDone ? `✓ ${done}` : doing;
  $(id).classList.toggle("done", isDone);
  $(id).ariaPressed = String(isDone);
}

function line(id, content) {
  Object.assign($(id), { textContent: content ?? "", hidden: !content });
}

function draw() {
  $("stage").hidden = !state.selected;
  if (!state.selected) return;
  const { moment } = state.selected;
  $("stage-name").textContent = nameOf(moment.video);
  $("stage-query").textContent = moment.query;
  $("span").textContent = times(moment);
  line("enriched", moment.enriched && `Enriched: ${moment.enriched}`);
  line("words", matchedWords(moment));
  toggle("collect", isCollected(moment), "Collect", "Collected");
  toggle("accept", isAccepted(moment), "Accept", "Accepted");
  toggle("absent", isAbsent(moment), "Not in this video", "Not in this video");
  $("accept").hidden = $("absent").hidden = !moment.query || Boolean(moment.isLike); // a label needs a sentence
}

on("selected moved labels collection", draw);
on("selected", () => {
  if (!state.selected) return player.setPlaying(false);
  const { moment, play } = state.selected;
  player.open(moment.video, moment, play);
  if (play) $("stage").scrollIntoView({ block: "nearest" });
});

$("collect").onclick = () => {
  const { selected } = state;
  if (isCollected(selected.moment)) return uncollect(selected.moment);
  collect(selected.moment, selected.collected ?? selected.origin);
  selected.collected = { ...selected.moment };
};

$("accept").onclick = reporting(async () => {
  const { moment } = state.selected;
  const chosen = span(moment);
  if (isAccepted(moment)) return changeLabel("remove", moment, { span: chosen });
  const context = moment.context && { start: moment.context[0], end: moment.context[1] };
  await changeLabel("accept", moment, { span: chosen, context, replaces: moment.saved });
  moment.saved = chosen;
  toast("Saved as a label.");
});

$("absent").onclick = reporting(async () => {
  const { moment } = state.selected;
  if (isAbsent(moment)) return changeLabel("remove", moment);
  await changeLabel("absent", moment);
  toast("Saved: it is not in this video.");
});
