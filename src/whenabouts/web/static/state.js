// All that the page shows. It changes only through `update`, and each part of the page watches what it draws.
export const state = {
  address: {}, // what the user asked for and chose; see address.js
  library: null,
  videos: new Map(),
  revision: "", // changes when a search could give another answer
  // Lists of moments. Each moment has an id that begins with its list's name.
  found: { moments: [] },
  activity: { moments: [] },
  chapters: { moments: [] },
  words: { moments: [] },
  labels: { moments: [] },
  collection: { moments: [] },
  selected: null, // follows from the address and the lists; see selection.js
  position: 0, // of the player
  undos: [],
};

const watchers = [];

export const watch = (names, listener) => watchers.push({ names: names.split(" "), listener });

export function update(changes) {
  Object.assign(state, changes);
  for (const { names, listener } of watchers) if (names.some((name) => name in changes)) listener();
}
