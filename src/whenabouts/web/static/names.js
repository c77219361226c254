// The things that have been given names.
import { view } from "./address.js";
import { get, post } from "./api.js";
import { $, element, empty, entry, fill, fillMenu } from "./dom.js";
import { asExample, examples } from "./examples.js";
import { search } from "./results.js";
import { state, update, watch } from "./state.js";
import { reporting, toast } from "./toast.js";

const show = (list) => update({ names: list, namesRevision: JSON.stringify(list.map(({ name, sort, examples }) => [name, sort, examples.map(({ source }) => source)])) });
const load = () => get("names").then(show, () => {}); // the status bar tells of a server that does not answer
const change = async (action, body) => show(await post(`names/${action}`, body));
const button = (label, title, onclick) => element("button", { type: "button", className: "quiet", title, ariaLabel: title, onclick: reporting(onclick) }, label);

function tile(name, { still, source, is_liked: isLiked }, number) {
  const remove = button("✕", `Take away ${source}`, () => change("correct", { name, drop: [number] }));
  const picture = element("img", { className: "still", alt: source, title: source, src: still });
  return element("span", { className: `example ${isLiked ? "like" : "unlike"}` }, picture, element("span", { className: "row spread" }, isLiked ? "This" : "Another", remove));
}

const nameRow = ({ name, sort, examples }) =>
  entry(name, [sort, examples.map(({ source }) => source)], () => {
    const [called, taken] = [element("input", { value: name, ariaLabel: "Name", maxLength: 60 }), element("input", { value: sort, ariaLabel: "What it is" })];
    const forget = () => confirm(`Forget ${name}, with its examples? This cannot be undone.`) && change("forget", { name });
    const controls = [called, "is", taken, element("button", {}, "Save"), button("Find", `Find ${name}`, () => search({ q: name, like: null, unlike: null })), button("Forget", `Forget ${name}`, forget)];
    const onsubmit = reporting(() => change("correct", { name, rename: called.value, sort: taken.value }).then(() => toast("Saved.")));
    return element("div", { className: "named" }, element("form", { className: "row", onsubmit }, ...controls), element("div", { className: "row" }, ...examples.map((one, at) => tile(name, one, at + 1))));
  });

watch("names", () => {
  const advice = "Choose a moment, or draw around someone, and press “Name it”. Then ask “when did Rex leave?”. It goes by looks, and not by faces.";
  $("names-count").textContent = state.names.length || "";
  fill($("names"), state.names.length ? state.names.map(nameRow) : [empty("Nothing has a name yet", advice)]);
  fillMenu($("known-names"), state.names.map(({ name }) => [name, name]));
});

let shown;

function ask(like, unlike) {
  shown = { like, unlike };
  $("naming").querySelector("form").reset();
  $("naming").showModal();
}

$("name-it").onclick = () => ask([asExample(state.selected.moment)], []);
$("name-examples").onclick = () => ask(examples("like"), examples("unlike"));
$("naming-cancel").onclick = () => $("naming").close();
$("naming").querySelector("form").onsubmit = reporting(async ({ submitter }) => {
  const [name, isAnother] = [$("naming-name").value.trim(), submitter?.id === "naming-another"];
  await change("teach", { name, sort: $("naming-sort").value.trim() || null, ...(isAnother ? { unlike: shown.like } : shown) });
  $("naming").close();
  const { sort } = state.names.find((one) => one.name.toLowerCase() === name.toLowerCase()) ?? {};
  toast(isAnother ? `Saved: that is not ${name}.` : `${name} is taken to be ${sort}. “Names” can correct that.`);
  if (!isAnother && state.address.like) search({ q: name, like: null, unlike: null });
});

let shownView;
watch("comebacks", load);
watch("address", () => {
  if (shownView === undefined || (view() === "names" && shownView !== "names")) load();
  shownView = view();
});
