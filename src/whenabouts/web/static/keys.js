// The keyboard, and what a click must not set off.
import { step } from "./cards.js";
import { $ } from "./dom.js";
import * as player from "./player.js";
import { state } from "./state.js";
import { moveEnd } from "./timeline.js";

const press = (id) => (event) => event.repeat || $(id).closest("[hidden]") || $(id).click();
const skip = (direction) => (event) => player.seek(player.position() + direction * (event.shiftKey ? player.frameSeconds() : 1));

const KEYS = { "/": () => $("query").select(), "?": press("show-keys"), j: () => step(1), k: () => step(-1), u: press("undo") };
const STAGE_KEYS = {
  " ": press("play"),
  arrowleft: skip(-1),
  arrowright: skip(1),
  i: () => moveEnd("start", player.position()),
  o: () => moveEnd("end", player.position()),
  a: press("accept"),
  w: press("wrong"),
  x: press("absent"),
  c: press("collect"),
  m: press("similar"),
  f: press("fullscreen"),
};

function actionFor(event) {
  const [key, { target }] = [event.key?.toLowerCase(), event];
  if (target.matches("input, textarea, select")) return key === "escape" && (() => target.blur());
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && KEYS.u;
  if (event.altKey || (key === " " && target.matches("button:not([data-moment]), summary"))) return null;
  return KEYS[key] ?? (state.selected && STAGE_KEYS[key]);
}

addEventListener("keydown", (event) => {
  const action = !event.defaultPrevented && !document.querySelector("dialog[open]") && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});

addEventListener(
  "click",
  (event) => {
    const button = event.detail && event.target.closest("button, summary"); // a key's click has no detail
    if (!button) return;
    if (!button.matches("[data-moment]")) button.blur(); // or Space would press it again
    // The second click of two may land on the row that has moved up under the pointer.
    if (event.detail > 1 && !button.matches("#play, #previous, #next, #theme, #undo, #stage-undo, summary")) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

$("show-keys").onclick = () => $("keys").showModal();
