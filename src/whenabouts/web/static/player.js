// Plays a recording by the time of one of its videos. A file that the browser cannot play comes as short previews.
import { get, request, url } from "./api.js";
import { $, line } from "./dom.js";
import { clamp } from "./format.js";
import { fileAt, isReady } from "./recordings.js";
import { state, update, watch } from "./state.js";

const screen = document.querySelector("video");
const CUT_SLACK = 0.2; // seconds: a moment may begin just before its cut, and a paused player would show the shot before
const RETRY_MS = [300, 1000, 3000];

let video; // whose time this is
let shown = null; // the file on screen, with its `playback` once that is known
let offset = null; // where what is loaded begins in that file
let pending = null; // the time to go to once it has loaded
let isPlaying = false;
let stopAt = Infinity;
let failures = 0;
let retry;

export const position = () => pending ?? (shown?.start ?? 0) + (offset ?? 0) + screen.currentTime;
export const frameSeconds = () => 1 / (shown?.playback?.frame_rate ?? 25);

export function open(id, { start, end }, play) {
  [video, failures] = [id, 0];
  seek(play ? start : start + Math.min(CUT_SLACK, (end - start) / 2));
  stopAt = end;
  setPlaying(play);
}

export function seek(time) {
  if (!isReady(video)) return;
  const place = fileAt(video, time);
  const target = clamp(time, place.start, place.end - frameSeconds() / 2);
  stopAt = Infinity;
  if (shown?.file.id === place.file.id && shown.file.content === place.file.content) {
    Object.assign(shown, place);
    if (shown.playback) load(target - place.start);
    else pending = target;
  } else {
    pending = target;
    openFile(place);
  }
  update({ position: target });
}

export function setPlaying(wanted = !isPlaying) {
  isPlaying = wanted;
  $("play").textContent = wanted ? "❚❚" : "▶";
  if (!wanted) screen.pause();
  else if (!shown) carryOnFrom(position());
  else if (pending === null) screen.play().catch((error) => error.name === "NotAllowedError" && setPlaying(false));
}

const note = (message) => line("screen-note", message);
const parameters = (start) => ({ start, content: shown.file.content });
const pieceEnd = () => (shown.playback.plays ? shown.end : Math.min(shown.start + offset + shown.playback.preview_seconds, shown.end));
const hasNextPiece = () => pieceEnd() < shown.end - frameSeconds();

async function openFile(place) {
  clearTimeout(retry);
  const opened = (shown = place);
  offset = null;
  screen.removeAttribute("src");
  screen.load();
  note("");
  try {
    opened.playback = await get(`videos/${place.file.id}/playback`);
    if (opened === shown) load(pending - shown.start);
  } catch (error) {
    if (opened === shown) tryAgain(error.message);
  }
}

function load(time) {
  const { file, playback } = shown;
  const begins = playback.plays ? 0 : time - (time % playback.preview_seconds);
  if (begins !== offset) {
    [offset, pending] = [begins, shown.start + time];
    note(playback.plays ? "" : "Preparing a preview…");
    screen.src = playback.plays ? url(`videos/${file.id}/file`, { content: file.content }) : url(`videos/${file.id}/preview`, parameters(begins));
  } else if (pending === null) {
    screen.currentTime = time - offset + 0.001; // just inside the frame, which rounding could miss
  } else {
    pending = shown.start + time;
  }
}

function tryAgain(reason) {
  [pending, shown] = [position(), null];
  if (failures < RETRY_MS.length) {
    note("Trying again…");
    retry = setTimeout(() => shown || carryOnFrom(pending), RETRY_MS[failures++]);
  } else {
    note(`${reason} Press play to try again.`);
    failures = 0;
    setPlaying(false);
  }
}

function carryOnFrom(time) {
  const until = stopAt;
  seek(time);
  stopAt = until;
}

function follow() {
  if (position() >= stopAt) {
    stopAt = Infinity;
    setPlaying(false);
  }
  update({ position: position() });
}

function followEachFrame() {
  follow();
  if (!screen.paused) requestAnimationFrame(followEachFrame);
}

async function onFailure() {
  if (!shown?.playback) return;
  const [failed, time] = [shown, position()];
  if (failed.playback.plays) {
    [failed.playback.plays, offset] = [false, null];
    return carryOnFrom(time);
  }
  // A player is not told why a request failed.
  const asked = failures < RETRY_MS.length ? Promise.resolve() : request(`videos/${failed.file.id}/preview`, parameters(offset));
  const reason = await asked.then(() => "This part of the video cannot be shown.", (error) => error.message);
  if (failed === shown) tryAgain(reason);
}

screen.onloadedmetadata = () => {
  if (!screen.videoWidth) return onFailure(); // it can play only the sound
  [screen.currentTime, pending] = [pending - shown.start - offset + 0.001, null];
  note("");
  setPlaying(isPlaying);
  if (hasNextPiece()) request(`videos/${shown.file.id}/preview`, parameters(offset + shown.playback.preview_seconds)).catch(() => {});
};
screen.onerror = onFailure;
watch("comebacks revision", () => !shown && pending !== null && carryOnFrom(pending));
screen.onended = () => {
  failures = 0;
  const goesOn = isPlaying && pieceEnd() < stopAt - frameSeconds();
  stopAt = goesOn ? stopAt : Infinity;
  if (goesOn && hasNextPiece()) carryOnFrom(pieceEnd());
  else if (goesOn && isReady(shown.file.next)) carryOnFrom(shown.end);
  else setPlaying(false);
};
screen.onplay = followEachFrame;
screen.ontimeupdate = () => isPlaying && follow(); // a tab in the background gets no frames
screen.onclick = $("play").onclick = () => setPlaying();
$("sound").onclick = () => ($("sound").textContent = (screen.muted = !screen.muted) ? "Unmute" : "Mute");
