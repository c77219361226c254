// The address holds the view, the search and the chosen moment, so that each can be reloaded, shared and gone back to.
import { $ } from "./dom.js";
import { state, update, watch } from "./state.js";

const isSet = (value) => value !== undefined && value !== null && value !== "";
export const withoutEmpty = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => isSet(value)));
export const pick = (...names) => withoutEmpty(Object.fromEntries(names.map((name) => [name, state.address[name]])));
export const view = () => ($(`${state.address.view}-view`) ? state.address.view : "moments");

export function readAddress() {
  const address = Object.fromEntries([location.search, location.hash].flatMap((part) => [...new URLSearchParams(part.slice(1))]));
  update({ address });
}

// `how` is "push" for a step that Back undoes, "replace" for a small one, and "draft" during a drag.
export function navigate(changes, how = "push") {
  const address = Object.fromEntries(Object.entries(withoutEmpty({ ...state.address, ...changes })).map(([name, value]) => [name, String(value)]));
  const { steps, ...rest } = address; // a list of steps may be longer than a server accepts
  const written = `/${Object.keys(rest).length ? "?" : ""}${new URLSearchParams(rest)}${steps ? `#${new URLSearchParams({ steps })}` : ""}`;
  if (how !== "draft" && written !== location.href.slice(location.origin.length)) history[`${how}State`](null, "", written);
  update({ address });
}

// A field is written only when its part of the address changes, so that what is being typed stays.
export function bind(field, valueOf) {
  let shown;
  watch("address", () => {
    const value = valueOf(state.address) ?? "";
    if (value !== shown) field.value = shown = value;
  });
}

addEventListener("popstate", readAddress);
