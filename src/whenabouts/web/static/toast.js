// Brief messages.
import { $ } from "./dom.js";

let timer;

// `skip` passes over a change that can never be undone.
export function toast(message, { isError = false, canUndo = false, skip = null } = {}) {
  $("toast-words").textContent = message;
  $("toast-undo").hidden = !canUndo;
  Object.assign($("toast-skip"), { hidden: !skip, onclick: () => (skip(), $("toast").togglePopover(false)) });
  $("toast").className = isError ? "wrong" : "";
  $("toast").togglePopover(false); // it must open anew to lie over a player that fills the screen
  $("toast").togglePopover(true);
  clearTimeout(timer);
  timer = setTimeout(() => $("toast").togglePopover(false), isError || canUndo ? 7000 : 2500);
}

// A handler whose failure is told to the user.
export const reporting = (handler) => async (event) => {
  event?.preventDefault?.();
  try {
    await handler(event);
  } catch (error) {
    if (error.name !== "AbortError") toast(error.message, { isError: true });
  }
};
