// Each video's state, and what is known of it.
import { sentence } from "./api.js";
import { opener, still } from "./cards.js";
import { $, element, empty, entry, fill, text } from "./dom.js";
import { clock } from "./format.js";
import { state, watch } from "./state.js";

function statusOf(video) {
  if (video.duration) return [video.is_photo ? "Photo" : clock(video.duration), video.offline && "offline", video.is_quick && "quick pass only"].filter(Boolean).join(" · ");
  return video.is_copying ? "Still being written" : { indexing: "Indexing…", waiting: "Waiting to be indexed" }[video.state];
}

const videoCard = (video) =>
  entry(video.id, { ...video, progress: 0 }, () => {
    const lines = [
      text("name", video.title),
      statusOf(video) && text("dim", statusOf(video)),
      video.recorded && text("dim", video.recorded),
      video.next && text("dim", `Goes on in ${state.videos.get(video.next)?.title}`),
      video.error && text("wrong", sentence(video.error.replace(`${video.path}: `, ""))),
      ...video.warnings.map((warning) => text("note", sentence(warning))),
    ];
    const content = [still(video.id, video.duration / 3), element("span", { className: "text" }, ...lines)];
    return Object.assign(video.duration ? opener(`videos:${video.id}`, "card", ...content) : element("div", { className: "card" }, ...content), { title: video.path });
  });

watch("videos", () => {
  $("videos-count").textContent = state.videos.size;
  fill($("videos"), state.videos.size ? [...state.videos.values()].map(videoCard) : [empty("There are no videos yet", "Those that you add to the folder appear here.")]);
});
