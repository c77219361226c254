// A video's id comes from its path. When the file is renamed or moved, the address follows it to its new id.
import { navigate } from "./address.js";
import { state, watch } from "./state.js";

const WITH_IDS = ["moment", "ends", "chapters", "words", "video", "within", "region_of"];

const known = new Map(); // each video as it was when last ready, with when it first was
const moves = new Map();
let listings = 0;

export const titleOf = (video) => known.get(video)?.title;
export const followMoves = (text) => text.replace(/\b[0-9a-f]{12}\b/g, (id) => moves.get(id) ?? id);

watch("videos", () => {
  const latest = new Map();
  listings += 1;
  for (const { id, content, title, offline } of state.videos.values()) {
    if (!content || offline) continue;
    const since = known.get(id)?.content === content && !moves.has(id) ? known.get(id).since : listings;
    known.set(id, { content, title, since });
    moves.delete(id);
    if (since > (known.get(latest.get(content))?.since ?? 0)) latest.set(content, id);
  }
  for (const [id, { content, since }] of known) {
    const [now, heir] = [state.videos.get(id), latest.get(content)];
    const hasLeft = !now || now.offline;
    if (hasLeft && known.get(heir)?.since > since) moves.set(id, heir); // a copy that was there all along is another video
  }
});

watch("videos address", () => {
  const changed = WITH_IDS.filter((name) => state.address[name] && followMoves(state.address[name]) !== state.address[name]);
  if (changed.length) navigate(Object.fromEntries(changed.map((name) => [name, followMoves(state.address[name])])), "replace");
});
