// What one source has of one video: its transcript, its text on screen, or its sounds.
import { bind, navigate } from "./address.js";
import { get, url } from "./api.js";
import { textRow } from "./cards.js";
import { $, element, fill } from "./dom.js";
import { listSourcesIn, listVideosIn, versionOf } from "./library.js";
import { keepLoaded } from "./loading.js";
import { NO_SELECTION } from "./selection.js";
import { state, watch } from "./state.js";

function wanted() {
  const { words: video, source = "said" } = state.address;
  return video ? { subject: [video, source], details: versionOf(video) } : null;
}

const submit = keepLoaded("words", wanted, async ([video, source]) => {
  const path = `videos/${encodeURIComponent(video)}/transcript`;
  const lines = await get(path, { in: source });
  const moments = lines.map(({ start, end, text }, at) => ({ id: `words:${at + 1}`, video, start, end, query: text, score: 1 }));
  const files = ["srt", "vtt", "txt"].map((format) => [format.toUpperCase(), url(`${path}/${format}`, { in: source })]);
  return { moments, files: moments.length ? files : [], note: moments.length ? "" : "Nothing was found." };
});

watch("words", () => {
  const { moments, files = [], note, error } = state.words;
  $("transcript-note").textContent = error ?? note ?? "";
  fill($("transcript"), moments.map(textRow));
  $("transcript-files").replaceChildren(...files.flatMap(([name, href], at) => [at ? " · " : "Download ", element("a", { href }, name)]));
});

listVideosIn($("transcript-video"), "words");
const chosen = ({ source }) => source ?? "said";
listSourcesIn($("transcript-source"), chosen);
bind($("transcript-source"), chosen);
$("transcript-video").onchange = $("transcript-source").onchange = () => $("transcript-form").requestSubmit();
$("transcript-form").onsubmit = (event) => {
  event.preventDefault();
  submit(() => navigate({ words: $("transcript-video").value, source: $("transcript-source").value, ...NO_SELECTION }));
};
