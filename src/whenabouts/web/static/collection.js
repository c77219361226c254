// The moments to take away. The browser keeps them, and each change begins from what is stored, for other tabs' sake.
import { download } from "./api.js";
import { row, rowButton } from "./cards.js";
import { $, empty, reporting } from "./dom.js";
import { announce, nameOf, on, sameEvent, sameSpan, state } from "./state.js";

const KEY = "whenabouts-collection-1";

const stored = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");
const same = (one, other) => sameEvent(one, other) && sameSpan(one, other);
// Those of a folder that was served earlier wait for it to come back.
const isServed = (moment) => state.videos.has(moment.video);
const named = (moment) => ({ ...moment, query: moment.query || "Untitled" });

function store(moments) {
  localStorage.setItem(KEY, JSON.stringify(moments));
  announce("collection");
}

export const isCollected = (moment) => stored().some((one) => same(one, named(moment)));
export const uncollect = (moment) => store(stored().filter((one) => !same(one, named(moment))));

export function collect(moment, replaces) {
  const { video, query, start, end, score, isLike } = named(moment);
  const moments = stored().filter((one) => !same(one, { video, query, start, end }));
  const at = replaces ? moments.findIndex((one) => same(one, named(replaces))) : -1;
  moments.splice(at < 0 ? moments.length : at, at < 0 ? 0 : 1, { video, query, start, end, score, isLike });
  store(moments);
}

function moveUp(moment) {
  const moments = stored();
  const at = moments.findIndex((one) => same(one, moment));
  const above = moments.findLastIndex((one, index) => index < at && isServed(one));
  if (above >= 0) store(moments.with(above, moments[at]).with(at, moments[above]));
}

on("collection library", () => {
  const moments = stored().filter(isServed);
  const rows = moments.map((one) => row(one, moments, rowButton("↑", "Move up", () => moveUp(one)), rowButton("✕", "Remove", () => uncollect(one))));
  $("collection-count").textContent = rows.length || "";
  $("export").hidden = !rows.length;
  $("collection").replaceChildren(...(rows.length ? rows : [empty("Nothing collected yet", "Collect moments, then download them here as clips or as an edit list.")]));
});

addEventListener("storage", () => announce("collection"));
$("sort-collection").onclick = () => {
  const byVideo = (one, other) => nameOf(one.video).localeCompare(nameOf(other.video), undefined, { numeric: true });
  store(stored().sort((one, other) => byVideo(one, other) || one.start - other.start));
};
$("clear").onclick = () => confirm("Remove every moment from the collection?") && store(stored().filter((one) => !isServed(one)));
$("export").onsubmit = reporting(async () => {
  const button = $("export").querySelector(".primary");
  Object.assign(button, { disabled: true, textContent: "Preparing…" });
  await download(stored().filter(isServed), $("format").value, +$("padding").value).finally(() =>
    Object.assign(button, { disabled: false, textContent: "Download" }),
  );
});
