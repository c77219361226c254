// A moment as a card or as a row. Clicking either puts it on the stage.
import { url } from "./api.js";
import { overlay } from "./boxes.js";
import { clock, element, text, times } from "./dom.js";
import { nameOf, on, select, state } from "./state.js";

const momentOf = new WeakMap();

export function still(video, time) {
  const blank = element("span", { className: "still" });
  if (time === undefined || !state.videos.get(video)?.duration || state.videos.get(video).offline) return blank;
  const image = element("img", { className: "still", alt: "", loading: "lazy" });
  image.onerror = () => image.replaceWith(blank);
  image.src = url(`videos/${video}/still`, { time: time.toFixed(2) });
  return image;
}

function framed(image, box) {
  image.onload = () => image.after(overlay({ box }, image.naturalWidth, image.naturalHeight, "slice"));
  return element("span", { className: "framed" }, image);
}

function pictured(moment, siblings, className, ...lines) {
  const picture = still(moment.video, (moment.start + moment.end) / 2);
  return opener(moment, siblings, className, className && moment.box ? framed(picture, moment.box) : picture, element("span", { className: "text" }, ...lines));
}

function opener(moment, siblings, className, ...content) {
  const button = element("button", { className, type: "button" }, ...content);
  button.onclick = () => select(moment, siblings);
  button.ariaCurrent = String(state.selected?.origin === moment);
  button.dataset.moment = "";
  momentOf.set(button, moment);
  return button;
}

export const matchedWords = ({ words, written }) => [words && `Said: “${words}”`, written && `On screen: “${written}”`].filter(Boolean).join(" · ");

export function card(moment, siblings) {
  const score = text("score", moment.isActivity ? moment.query : `${Math.round(100 * moment.score)}%`);
  if (!moment.isActivity) score.title = "How likely it is that this is what you asked for";
  const head = element("span", { className: "row spread" }, text("times", times(moment)), score);
  const said = matchedWords(moment) && text("said", matchedWords(moment));
  return pictured(moment, siblings, "card", head, text("dim name", nameOf(moment.video)), said);
}

export function row(moment, siblings, ...buttons) {
  const where = text("dim name", `${times(moment)} · ${nameOf(moment.video)}`);
  return element("div", { className: "item" }, pictured(moment, siblings, "", text("", moment.query), where), ...buttons);
}

export const textRow = (moment) =>
  element("div", { className: "item" }, opener(moment, [moment], "line", text("dim times", clock(moment.start)), text("", moment.query)));

export function plainRow(title, note, ...buttons) {
  const lines = element("span", { className: "text" }, text("", title), text("dim name", note));
  return element("div", { className: "item" }, element("div", {}, still(), lines), ...buttons);
}

export const rowButton = (symbol, label, onclick) =>
  element("button", { className: "quiet", title: label, ariaLabel: label, onclick }, symbol);

export function step(by) {
  const shown = [...document.querySelectorAll("[data-moment]")].filter((button) => button.offsetParent);
  const next = shown[shown.findIndex((button) => button.ariaCurrent === "true") + by];
  next?.focus();
  next?.click();
}

on("selected", () => {
  for (const button of document.querySelectorAll("[data-moment]")) {
    button.ariaCurrent = String(momentOf.get(button) === state.selected?.origin);
  }
});
