// Searching by a sentence, by a moment or by a picture.
import { bind, navigate, pick } from "./address.js";
import { get, url } from "./api.js";
import { card } from "./cards.js";
import { $, action, empty, fill, fillMenu } from "./dom.js";
import { filters, regionNote, typedFilters } from "./filters.js";
import { count, times } from "./format.js";
import { isPending } from "./library.js";
import { keepLoaded } from "./loading.js";
import { notesOf, scopeOf, whyNothing } from "./reasons.js";
import { nameOf } from "./recordings.js";
import { NO_SELECTION, spanId } from "./selection.js";
import { state, watch } from "./state.js";

const PAGE = 24;
const MOST = 500;

export const model = () => state.address.model ?? state.library?.models[0];

// `asked` has `q`, or `picture`, or a `video` with its `start` and `end`.
export function search(asked) {
  const earlier = { q: null, picture: null, video: null, start: null, end: null, min_score: null, top: null, view: null };
  submit(() => navigate({ ...earlier, ...typedFilters(), ...NO_SELECTION, ...asked }));
}

function subject() {
  const { q, picture, video } = state.address;
  if (q?.trim()) return ["search", { q, model: model(), ...filters("literal", "without", "region", "in", "min_score") }];
  if (picture) return [`pictures/${encodeURIComponent(picture)}/similar`, filters("literal", "without", "min_score")];
  return video && ["similar", filters("within", "literal", "without", "min_score", "video", "start", "end")];
}

const submit = keepLoaded(
  "found",
  () => (subject() ? { subject: subject(), details: [pick("top", "sort"), state.revision] } : null),
  async ([path, parameters], [more]) => {
    const found = await get(path, { ...parameters, ...more });
    return { ...found, moments: found.moments.map((one) => ({ ...one, id: spanId("found", one), isSentence: path === "search" && one.query === parameters.q, literal: parameters.literal })) };
  },
);

function summary({ moments, answer }) {
  const { q, picture, video, start, end } = state.address;
  const like = q ? "" : picture ? " like the picture" : ` like ${nameOf(video)}, ${times({ start: +start, end: +end })},`;
  return answer ? count(moments.length, "moment") : `${count(moments.length, "moment")}${like} in ${scopeOf(state.found)}`;
}

function nothing() {
  const { isLoading, best_guess: guess } = state.found;
  if (isLoading) return null;
  if (!subject()) {
    const more = "Or ask, as in “did anyone come in last night?”, or drop a picture here.";
    return empty("When does it happen?", `Describe what is on screen, such as “a dog on a beach”. ${more}`);
  }
  const guesses = guess && action(`Show the best guesses (${Math.round(100 * guess.score)}% or less)`, () => navigate({ min_score: 0 }));
  if (state.found.answer && state.found.searched && ![...state.videos.values()].some(isPending)) return guess?.score >= 0.05 && guesses;
  return whyNothing(state.found, state.address.q ? "Try naming what is on screen: the things, the place, the colours." : "", guesses);
}

const showMore = () => navigate({ top: Math.min(+(state.address.top ?? PAGE) + PAGE, MOST) }, "replace");

watch("found videos", () => {
  const { moments, isLoading, more, error } = state.found;
  const picture = !error && !state.address.q && state.address.picture;
  $("summary").textContent = isLoading ? "Searching…" : moments.length ? summary(state.found) : "";
  $("sort").hidden = moments.length < 2;
  $("asked-picture").hidden = !picture;
  if (picture) $("asked-picture").src = url(`pictures/${encodeURIComponent(picture)}`);
  fill($("moments-notes"), [state.address.q && regionNote(), ...notesOf(state.found)]);
  fill($("moments"), moments.length ? moments.map((one) => card(one, one.query === state.address.q || !state.address.q ? undefined : one.query)) : [nothing()]);
  fill($("moments-end"), [more && moments.length < MOST && action("Show more", showMore)]);
});

watch("address videos", () => {
  document.title = state.address.q ? `${state.address.q} · Whenabouts` : "Whenabouts";
  if (!state.library) return;
  fillMenu($("model"), state.library.models.map((name) => [name, name]), model());
  $("model").hidden = $("model").length < 2;
});

bind($("query"), ({ q }) => q);
bind($("sort"), ({ sort }) => sort ?? "score");
$("sort").onchange = () => navigate({ sort: $("sort").value, moment: state.selected?.moment.id }, "replace");
$("model").onchange = () => navigate({ model: $("model").value, ...NO_SELECTION });
$("search").onsubmit = (event) => {
  event.preventDefault();
  $("query").blur(); // so that the keys work
  search({ q: $("query").value.trim() });
};
$("similar").onclick = () => {
  const { video, start, end } = state.selected.moment;
  search({ video, start, end });
};
