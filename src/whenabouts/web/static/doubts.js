// The moments on which a verdict would teach the search the most.
import { card } from "./cards.js";
import { $, element, entry, fill } from "./dom.js";
import { accept, markWrong } from "./labels.js";
import { state, watch } from "./state.js";
import { reporting } from "./toast.js";

function doubt(moment) {
  const { key, look, make } = card(moment);
  const verdict = (label, work) => element("button", { type: "button", onclick: reporting(work) }, label);
  const buttons = () => element("span", { className: "row" }, verdict("✓ Right", () => accept({ moment, visit: {} })), verdict("✕ Wrong", () => markWrong(moment)));
  return entry(key, look, () => element("div", { className: "doubt" }, make(), buttons()));
}

watch("found videos", () => {
  const { doubtful = [] } = state.found;
  $("doubts").hidden = !doubtful.length;
  fill($("doubtful"), doubtful.map(doubt));
});
