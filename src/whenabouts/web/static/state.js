// All that the page shows. It changes only through `update`, and each part of the page watches what it draws.
export const state = {
  address: {}, // what the user asked for and chose; see address.js
  library: null,
  videos: new Map(),
  revision: "", // changes when a search could give another answer
  comebacks: 0, // counts the times that the server has answered again after it did not
  // Lists of moments. Each moment has an id that begins with its list's name.
  found: { moments: [] },
  activity: { moments: [] },
  report: { moments: [] },
  chapters: { moments: [] }, // follows from the next two
  foundChapters: { moments: [] },
  movedChapters: {},
  words: { moments: [] },
  labels: { moments: [] },
  names: [],
  namesRevision: "", // changes when a name could be found elsewhere
  collection: { moments: [] },
  beingSaved: new Map(), // the new ends of collected moments and chapters, by id, until the server has them
  selected: null, // follows from the address and the lists; see selection.js
  unavailable: null, // the chosen moment's video, while that is gone or is being read again
  position: 0, // of the player
  undos: [],
};

const watchers = [];

export const watch = (names, listener) => watchers.push({ names: names.split(" "), listener });

export function update(changes) {
  Object.assign(state, changes);
  for (const { names, listener } of watchers) if (names.some((name) => name in changes)) listener();
}
