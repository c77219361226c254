// Searching by a sentence, by examples, or by both.
import { bind, navigate, pick } from "./address.js";
import { get } from "./api.js";
import { card } from "./cards.js";
import { $, action, empty, fill, fillMenu } from "./dom.js";
import { describe, examples } from "./examples.js";
import { filters, regionNote, typedFilters } from "./filters.js";
import { count } from "./format.js";
import { verdictsOn } from "./labels.js";
import { isPending } from "./library.js";
import { keepLoaded } from "./loading.js";
import { notesOf, scopeOf, whyNothing } from "./reasons.js";
import { NO_SELECTION, spanId } from "./selection.js";
import { state, watch } from "./state.js";

const PAGE = 24;
const MOST = 500;

export const model = () => state.address.model ?? state.library?.models[0];

// `asked` has `q`, or examples in `like` and `unlike`. Those that it does not name stay.
export function search(asked) {
  submit(() => navigate({ q: null, min_score: null, top: null, view: null, ...typedFilters(), ...NO_SELECTION, ...asked }));
}

function subject() {
  const [{ q }, shown] = [state.address, { like: examples("like"), unlike: examples("unlike") }];
  if (q?.trim()) return { q, model: model(), ...shown, ...filters("literal", "without", "region", "in", "min_score") };
  return shown.like.length ? { ...shown, ...filters("literal", "without", "min_score") } : null;
}

// Until the labels and the names have been read, the search is made with what the server has.
function learnt() {
  const { q } = state.address;
  const names = state.names.some(({ name }) => q?.toLowerCase().includes(name.toLowerCase())) && state.namesRevision;
  return q ? [verdictsOn(q), names] : [];
}

const submit = keepLoaded(
  "found",
  () => (subject() ? { subject: subject(), details: [pick("top", "sort"), state.revision, learnt()] } : null),
  async (parameters, [more]) => {
    const found = await get("search", { ...parameters, ...more });
    const listed = (one) => ({ ...one, id: spanId("found", one), isSentence: one.query === parameters.q, literal: parameters.literal });
    return { ...found, moments: found.moments.map(listed), doubtful: found.doubtful.map(listed) };
  },
  "labels names",
);

function summary({ moments, answer }) {
  const [{ q }, [first, ...others]] = [state.address, examples("like")];
  const like = q ? "" : ` like ${others.length ? "the examples" : describe(first)}`;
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
  const { moments, isLoading, more } = state.found;
  $("summary").textContent = isLoading ? "Searching…" : moments.length && subject() ? summary(state.found) : "";
  $("sort").hidden = moments.length < 2;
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
