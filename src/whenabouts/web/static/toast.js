// Brief messages.
import { $ } from "./dom.js";

let timer;

export function toast(message, { isError = false, canUndo = false } = {}) {
  $("toast-words").textContent = message;
  $("toast-undo").hidden = !canUndo;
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
