// Follows the server's videos, and says how far indexing has come.
import { connection, get, sentence } from "./api.js";
import { $, fillMenu } from "./dom.js";
import { count } from "./format.js";
import { state, update, watch } from "./state.js";

const BUSY_MS = 1000;
const IDLE_MS = 3000; // and one more for each video, since a long list takes long to make

export const isPending = (video) => !["ready", "failed"].includes(video.state);
let outline;

// Changes when what is known of a video does.
export function versionOf(id, videos = state.videos) {
  const video = videos.get(id);
  return [id, video?.content, video?.is_quick, video?.offline, video && !isPending(video)].join();
}

export async function followLibrary() {
  let wait = BUSY_MS;
  try {
    const library = await get("library");
    const now = JSON.stringify(library.videos.map(({ progress, ...video }) => video));
    update({ library });
    if (now !== outline) showVideos(library.videos);
    outline = now;
    if (connection.hasFailed) {
      connection.hasFailed = false;
      update({ comebacks: state.comebacks + 1 });
    }
    if (!library.videos.some(isPending)) wait = IDLE_MS + library.videos.length;
  } catch (error) {
    connection.hasFailed = true;
    showStatus(error.message);
  }
  setTimeout(followLibrary, wait);
}

function showVideos(listed) {
  const videos = new Map(listed.map((video) => [video.id, video]));
  for (const { id, next } of listed) if (videos.has(next)) videos.get(next).previous = id;
  const revision = `:${listed.map(({ id }) => versionOf(id, videos))}`;
  update({ videos, ...(revision !== state.revision && { revision }) });
}

// `name` is the part of the address that the menu sets. `last` are the choices after the videos, if there are several.
export function listVideosIn(menu, name, ...last) {
  let asked, drawn;
  watch("videos address", () => {
    if (drawn?.videos === state.videos && drawn.video === state.address[name]) return; // a drag changes the address too
    drawn = { videos: state.videos, video: state.address[name] };
    const ready = [...state.videos.values()].filter((video) => video.duration).map(({ id, title }) => [id, title]);
    fillMenu(menu, ready.length > 1 ? [...ready, ...last] : ready, state.address[name] === asked ? menu.value : state.address[name]);
    if (menu.value === state.address[name]) asked = menu.value;
  });
}

// The server says which sources it has. `first` are the choices before those.
export function listSourcesIn(menu, chosen, ...first) {
  let drawn;
  watch("library", () => {
    const options = [...first, ...(state.library?.sources ?? []).map(({ name, title }) => [name, title])];
    if (drawn !== (drawn = JSON.stringify(options))) fillMenu(menu, options, chosen(state.address));
  });
}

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

function progressOf({ videos, sources, seconds_left: secondsLeft }) {
  const pending = videos.filter((video) => isPending(video) && !video.is_copying);
  const current = pending.find((video) => video.state !== "waiting") ?? pending[0];
  const copying = videos.filter((video) => video.is_copying);
  if (!current) return [copying.length && `Waiting for ${copying.length > 1 ? count(copying.length, "file") : copying[0].title} to be written.`];
  const source = sources.find(({ state }) => state === current.state);
  if (source) return [`${source.work} ${current.title}. Its pictures can be searched already.`, current.progress];
  const unseen = pending.filter((video) => !video.duration).length;
  const done = videos.length - (unseen || pending.length);
  const place = `${current.title} (${done + 1} of ${videos.length}${timeLeft(secondsLeft)})`;
  const message = unseen
    ? `Quick pass over ${place}. Finished videos can be searched now.`
    : `Indexing ${place}. All videos can be searched now, but brief events may be missed.`;
  return [message, (done + current.progress) / videos.length];
}

watch("library labels", () => {
  if (!state.library) return;
  const { videos, problems } = state.library;
  const [progress, share] = progressOf(state.library);
  const faulty = videos.filter((video) => video.error || video.warnings.length).length;
  const faults = faulty && `${faulty} of ${count(videos.length, "video")} could not be read in full. “Videos” says why.`;
  const labels = state.labels.error && "The labels cannot be read. “Labels” says why.";
  showStatus([progress, faults, labels, ...problems.map(sentence)].filter(Boolean).join(" "), share);
});
