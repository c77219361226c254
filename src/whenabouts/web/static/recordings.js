// A moment's times count from its video's start. They may lie in the files before and after it, if those are one recording.
import { timeOfDay } from "./format.js";
import { state } from "./state.js";

const INSTANT = 0.002;
const NOTICEABLE = 0.1;

export const nameOf = (video) => state.videos.get(video)?.title ?? "A video that is not being served";
export const isReady = (video) => Boolean(state.videos.get(video)?.duration);

// The file that has this time, and where it starts and ends.
export function fileAt(video, time) {
  let [file, start] = [state.videos.get(video), 0];
  while (time < start && isReady(file.previous)) start -= (file = state.videos.get(file.previous)).duration;
  while (time > start + file.duration - INSTANT && isReady(file.next)) [start, file] = [start + file.duration, state.videos.get(file.next)];
  return { file, start, end: start + file.duration };
}

export function filesOf({ video, start, end }) {
  const files = [fileAt(video, start)];
  while (files.at(-1).end < end - INSTANT && isReady(files.at(-1).file.next)) files.push(fileAt(video, files.at(-1).end));
  return files;
}

// What each file has of a moment, in that file's own time.
export const partsOf = (moment) =>
  filesOf(moment).map(({ file, start, end }) => ({ video: file.id, start: Math.max(moment.start - start, 0), end: Math.min(moment.end, end) - start }));

export const isCutShort = (moment) => isReady(moment.video) && moment.end > filesOf(moment).at(-1).end + NOTICEABLE;

export function recordedAt(video, time) {
  if (!isReady(video)) return "";
  const { file, start } = fileAt(video, time);
  const shown = timeOfDay(file.recorded_at, (time - start) * file.speed);
  return file.zone_is_guessed && shown.includes("UTC") ? `${shown} (guessed)` : shown;
}

export const copiesOf = ({ copies }) => copies?.length > 0 && `Also at ${copies.map(nameOf).join(", ")}`;

export function placeOf(moment) {
  const files = isReady(moment.video) ? filesOf(moment) : [];
  const more = files.length > 2 ? ` and the next ${files.length - 1} files` : files.length > 1 ? " and the next file" : "";
  return nameOf(files[0]?.file.id ?? moment.video) + more;
}
