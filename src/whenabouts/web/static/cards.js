// A moment as a card or as a row, in the form that `fill` takes. Clicking either puts it on the stage.
import { url } from "./api.js";
import { overlay } from "./boxes.js";
import { element, entry, text } from "./dom.js";
import { clock, times } from "./format.js";
import { copiesOf, isCutShort, isReady, placeOf, recordedAt } from "./recordings.js";
import { choose } from "./selection.js";
import { state, watch } from "./state.js";

const STILL_RETRIES = 2;

const isCurrent = (id) => String(id === (state.selected?.origin.listedAs ?? state.selected?.moment.id));
const when = (moment) => (state.videos.get(moment.video)?.is_photo ? "Photo" : times(moment));
const where = (moment) => [placeOf(moment), recordedAt(moment.video, moment.start), state.videos.get(moment.video)?.content];

export function still(video, time) {
  const blank = element("span", { className: "still" });
  if (!isReady(video) || state.videos.get(video).offline) return blank;
  const image = element("img", { className: "still", alt: "", loading: "lazy", draggable: false });
  let failures = 0;
  image.onerror = () => {
    image.replaceWith(blank);
    blank.retry = (isBack) => {
      if (!isBack && ++failures > STILL_RETRIES) return;
      blank.replaceWith(image);
      image.setAttribute("src", image.src);
    };
  };
  image.src = url(`videos/${video}/still`, { time: time.toFixed(2), content: state.videos.get(video).content });
  return image;
}

// A picture is not told why it failed, so it is tried again a few times, and whenever the server comes back.
const retryStills = (isBack) => document.querySelectorAll("span.still").forEach((blank) => blank.retry?.(isBack));
watch("library", () => retryStills(false));
watch("comebacks", () => retryStills(true));

export function framed(moment) {
  const time = moment.shown_at ?? (moment.start + moment.end) / 2;
  const image = still(moment.video, time);
  image.onload = () => image.after(overlay({ moment, time }, image.naturalWidth, image.naturalHeight));
  return element("span", { className: "framed" }, image);
}

export function opener(id, className, ...content) {
  const button = element("button", { className, type: "button", onclick: () => choose(id) }, ...content);
  button.ariaCurrent = isCurrent(id);
  button.dataset.moment = id;
  return button;
}

const middle = (moment) => still(moment.video, (moment.start + moment.end) / 2);
const lines = (...content) => element("span", { className: "text" }, ...content);

const detail = ([source, found]) => `${source[0].toUpperCase()}${source.slice(1)}: ${found}`;

export const matchedWords = ({ words, written, details = {} }) =>
  [words && `Said: “${words}”`, written && `On screen: “${written}”`, ...Object.entries(details).map(detail)].filter(Boolean).join(" · ");

// `verdict` stands in the place of the score.
export const card = (moment, verdict) =>
  entry(moment.id, [moment, where(moment)], () => {
    const [place, recorded] = where(moment);
    const score = text("score", verdict ?? `${Math.round(100 * moment.score)}%`);
    if (!verdict) score.title = "How likely it is that this is what you asked for";
    const head = element("span", { className: "row spread" }, text("times", when(moment)), score);
    const said = matchedWords(moment) && text("said", matchedWords(moment));
    const copies = copiesOf(moment) && Object.assign(text("dim name", copiesOf(moment)), { title: copiesOf(moment) });
    const picture = moment.box ? framed(moment) : middle(moment);
    return opener(moment.id, "card", picture, lines(head, recorded && text("recorded", recorded), text("dim name", place), copies, said));
  });

// Each of the `buttons` is a symbol, its meaning, and what it does.
const item = (body, buttons) =>
  element("div", { className: "item" }, body, ...buttons.map(([symbol, label, onclick]) => element("button", { className: "quiet", title: label, ariaLabel: label, onclick }, symbol)));

export const row = (moment, ...buttons) =>
  entry(moment.id, [moment, where(moment), isCutShort(moment)], () => {
    const [place, recorded] = where(moment);
    const facts = text("dim name", [when(moment), recorded, place].filter(Boolean).join(" · "));
    const fault = moment.fault ? text("wrong", moment.fault) : moment.is_changed ? text("note", "Its file has changed since it was collected.") : isCutShort(moment) && text("note", "The file that it ends in is gone.");
    return item(opener(moment.id, "", middle(moment), lines(text("", moment.query), facts, fault)), buttons);
  });

export const textRow = (moment) => entry(moment.id, moment, () => item(opener(moment.id, "line", text("dim times", clock(moment.start)), text("", moment.query)), []));

export const plainRow = (key, title, note, ...buttons) =>
  entry(key, [title, note], () => item(element("div", {}, still(), lines(text("", title), text("dim name", note))), buttons));

export function step(by) {
  const shown = [...document.querySelectorAll(":is(.cards, .rows) [data-moment]")].filter((button) => button.offsetParent);
  const next = shown[shown.findIndex((button) => button.ariaCurrent === "true") + by];
  if (!state.address.player) next?.focus();
  next?.click();
}

watch("selected", () => {
  for (const button of document.querySelectorAll("[data-moment]")) button.ariaCurrent = isCurrent(button.dataset.moment);
});
