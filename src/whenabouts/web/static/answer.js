// The answer to a question, and a chip for each part of it as that was understood.
import { $, element, entry, fill, text } from "./dom.js";
import { search } from "./results.js";
import { state, watch } from "./state.js";

function chip({ kind, meaning, without }) {
  return entry(`${kind}:${meaning}`, without, () => {
    const label = `Ask without: ${meaning}`;
    const remove = without && element("button", { type: "button", className: "quiet", title: label, ariaLabel: label, onclick: () => search({ q: without }) }, "✕");
    return element("span", { className: `chip ${kind === "unanswered" ? "unanswered" : ""}` }, text("", meaning), remove);
  });
}

watch("found", () => {
  const { answer, is_answered: isAnswered, understood = [] } = state.found;
  const [, first, rest] = answer?.match(/^(.*?\.(?= [A-Z\d]|$)|.*)(.*)$/) ?? [];
  $("answer").hidden = !answer;
  $("answer").replaceChildren(element("b", {}, first), text(isAnswered ? "dim" : "", rest));
  $("answer").classList.toggle("note", !isAnswered);
  fill($("understood"), understood.map(chip));
});
