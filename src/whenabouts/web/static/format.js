// Times, spans and counts.
export function clock(seconds) {
  const tenths = Math.round(Math.abs(seconds) * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const head = hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes;
  return `${seconds < 0 && tenths ? "−" : ""}${head}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

// As a clock showed it where it was recorded, `seconds` later. The zone is named only if it is not the browser's.
export function timeOfDay(recordedAt, seconds = 0) {
  const [, wall, zone] = recordedAt?.match(/^(.+T[\d:.]+)(.*)$/) ?? [];
  if (!wall) return recordedAt ?? "";
  const [shown, instant] = [new Date(`${wall}Z`), new Date(recordedAt)];
  const isLocal = instant - shown === 60_000 * instant.getTimezoneOffset();
  return new Date(+shown + 1000 * seconds).toISOString().slice(0, 19).replace("T", " ") + (isLocal ? "" : ` UTC${zone}`);
}

export const times = ({ start, end }) => `${clock(start)} – ${clock(end)}`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const span = ({ start, end }) => ({ start, end });
export const sameSpan = (one, other) => Math.abs(one.start - other.start) + Math.abs(one.end - other.end) < 0.003;
export const overlap = (one, other) => Math.max(Math.min(one.end, other.end) - Math.max(one.start, other.start), 0);
