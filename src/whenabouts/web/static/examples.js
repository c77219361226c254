// The pictures and moments that a search is to be like, or unlike. Each is a picture's id, or VIDEO@START-END@BOX.
import { navigate } from "./address.js";
import { url } from "./api.js";
import { framed } from "./cards.js";
import { $, element, entry, fill } from "./dom.js";
import { times } from "./format.js";
import { nameOf } from "./recordings.js";
import { search } from "./results.js";
import { NO_SELECTION } from "./selection.js";
import { state, watch } from "./state.js";

export const examples = (kind) => state.address[kind]?.split(" ") ?? [];
export const asExample = ({ video, start, end, box }) => `${video}@${start.toFixed(3)}-${end.toFixed(3)}${box ? `@${box.map((one) => one.toFixed(3))}` : ""}`;

function momentOf(example) {
  const [, video, start, end, box] = example.match(/^(\w+)@([\d.]+)-([\d.]+)(?:@(.*))?$/) ?? [];
  return video && { video, start: +start, end: +end, box: box?.split(",").map(Number) };
}

export function describe(example) {
  const moment = momentOf(example);
  return moment ? `${nameOf(moment.video)}, ${moment.end > moment.start ? times(moment) : times(moment).split(" ")[0]},` : "the picture";
}

const without = (example) => Object.fromEntries(["like", "unlike"].map((kind) => [kind, examples(kind).filter((one) => one !== example).join(" ")]));

function place(example, kind) {
  const rest = without(example);
  navigate({ ...rest, ...(kind && { [kind]: `${rest[kind]} ${example}`.trim() }), ...NO_SELECTION, top: null, view: null });
}

// A search by examples gains them. Any other is replaced.
export function lookFor(...added) {
  const isByExamples = !state.address.q && state.address.like;
  search({ like: [...new Set([...(isByExamples ? examples("like") : []), ...added])].join(" "), unlike: isByExamples ? state.address.unlike : null });
}

function tile(example, kind) {
  const moment = momentOf(example);
  return entry(example, [kind, moment && state.videos.get(moment.video)?.content], () => {
    const picture = moment ? framed(moment) : element("img", { className: "still", alt: "", src: url(`pictures/${encodeURIComponent(example)}`) });
    const [other, label] = kind === "like" ? ["unlike", "Like"] : ["like", "Not like"];
    const turn = element("button", { type: "button", className: "quiet", title: "Make it an example of the opposite", onclick: () => place(example, other) }, label);
    const remove = element("button", { type: "button", className: "quiet", title: "Leave out this example", ariaLabel: "Leave out this example", onclick: () => place(example) }, "✕");
    return element("span", { className: `example ${kind}` }, picture, element("span", { className: "row spread" }, turn, remove));
  });
}

watch("address videos", () => {
  fill($("examples"), ["like", "unlike"].flatMap((kind) => examples(kind).map((one) => tile(one, kind))));
  $("name-examples").hidden = !state.address.like;
});
watch("address selected", () => ($("like-too").hidden = $("unlike").hidden = !state.address.like));

const selected = () => asExample(state.selected.moment);
$("similar").onclick = () => search({ like: selected(), unlike: null });
$("like-too").onclick = () => place(selected(), "like");
$("unlike").onclick = () => place(selected(), "unlike");
