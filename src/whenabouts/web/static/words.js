// One video's transcript, or its text on screen.
import { get, url } from "./api.js";
import { textRow } from "./cards.js";
import { $, element } from "./dom.js";
import { listVideosIn } from "./library.js";

let latest = 0;

listVideosIn($("transcript-video"));

$("transcript-form").onsubmit = async (event) => {
  event.preventDefault();
  const [video, source, turn] = [$("transcript-video").value, { in: $("transcript-source").value }, ++latest];
  const path = `videos/${video}/transcript`;
  const { lines, note } = await get(path, source).then(
    (found) => ({ lines: found, note: found.length ? "" : "No words were found." }),
    (error) => ({ lines: [], note: error.message }),
  );
  if (turn !== latest) return;
  const moments = lines.map(({ start, end, text }) => ({ video, start, end, query: text, score: 1 }));
  const link = (format) => element("a", { href: url(`${path}/${format}`, source) }, format.toUpperCase());
  $("transcript-note").textContent = note;
  $("transcript").replaceChildren(...moments.map(textRow));
  $("transcript-files").replaceChildren(...(lines.length ? ["Download ", link("srt"), " · ", link("vtt"), " · ", link("txt")] : []));
};
