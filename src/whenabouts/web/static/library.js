// The videos, and how far indexing has come.
import { get } from "./api.js";
import { still } from "./cards.js";
import { $, clock, element, text } from "./dom.js";
import { announce, on, select, state } from "./state.js";

const BUSY_MS = 1000;
const IDLE_MS = 10_000;
const WORD_WORK = { transcribing: "Transcribing", reading: "Reading the text in" };

let drawn;

export async function watchLibrary() {
  let isBusy = true;
  try {
    const library = await get("library");
    state.videos = new Map(library.videos.map((video) => [video.id, video]));
    state.labelsFile = library.labels_file;
    if (!$("model").length) $("model").append(...library.models.map((name) => new Option(name)));
    $("model").hidden = library.models.length < 2;
    isBusy = showProgress(library.videos, library.seconds_left);
    const outline = library.videos.map((video) => video.id + video.state + video.duration).join();
    if (outline !== drawn) {
      drawn = outline;
      $("videos").replaceChildren(...library.videos.map(videoCard));
      $("videos-count").textContent = library.videos.length;
      announce("library");
    }
  } catch (error) {
    showStatus(error.message);
  }
  setTimeout(watchLibrary, isBusy ? BUSY_MS : IDLE_MS);
}

export const listVideosIn = (menu) =>
  on("library", () => {
    const [chosen, ready] = [menu.value, [...state.videos.values()].filter((video) => video.duration)];
    menu.replaceChildren(...ready.map(({ id, name }) => new Option(name, id, false, id === chosen)));
  });

function showStatus(message, share) {
  const [bar, words] = $("indexing").children;
  $("indexing").hidden = !message;
  Object.assign(bar, { hidden: share === undefined, value: share ?? 0 });
  if (words.textContent !== message) words.textContent = message;
}

function timeLeft(seconds) {
  if (seconds === null) return "";
  const minutes = Math.round(seconds / 60);
  if (minutes < 1) return ", under a minute left";
  return minutes < 60 ? `, about ${minutes} min left` : `, about ${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
}

function showProgress(videos, secondsLeft) {
  const pending = videos.filter((video) => !["ready", "failed"].includes(video.state));
  const current = pending.find((video) => video.state !== "waiting") ?? pending[0];
  const failed = videos.filter((video) => video.error).length;
  if (current?.state in WORD_WORK) {
    showStatus(`${WORD_WORK[current.state]} ${current.name}. Its pictures can be searched already.`, current.progress);
  } else if (current) {
    const unseen = pending.filter((video) => !video.duration).length;
    const done = videos.length - (unseen || pending.length);
    const place = `${current.name} (${done + 1} of ${videos.length}${timeLeft(secondsLeft)})`;
    const message = unseen
      ? `Quick pass over ${place}. Finished videos can be searched now.`
      : `Indexing ${place}. All videos can be searched now, but brief events may be missed.`;
    showStatus(message, (done + current.progress) / videos.length);
  } else {
    showStatus(failed ? `${failed} of ${videos.length} videos could not be read in full. “Videos” says why.` : "");
  }
  return Boolean(current);
}

function videoCard(video) {
  const waiting = video.state === "indexing" ? "Indexing…" : "Waiting to be indexed";
  const facts = [clock(video.duration ?? 0), video.offline && "offline", video.is_quick && "quick pass only"];
  const status = video.duration ? facts.filter(Boolean).join(" · ") : waiting;
  const note = video.error ? text("wrong", video.error.replace(`${video.path}: `, "")) : text("dim", status);
  const lines = element("span", { className: "text" }, text("name", video.name), note);
  const card = element("button", { className: "card", title: video.path }, still(video.id, video.duration / 3), lines);
  // With the last query, so that a moment which the search missed can be marked by hand.
  card.onclick = () => select({ video: video.id, query: $("query").value.trim().replace(/\s+/g, " "), start: 0, end: video.duration, score: 1 }, []);
  card.disabled = !video.duration;
  return card;
}
