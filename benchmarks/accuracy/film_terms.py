"""An editor's words: shot sizes in real clips, and camera moves and grey that are made from those clips.

python benchmarks/run.py film-terms SETS/library FOLDER

The sizes are model-labelled, of each clip's middle frame. The made clips, in FOLDER, are four seconds of a window that
moves over a real clip as it plays.
"""

import sys
from pathlib import Path

import av
import numpy as np
from PIL import Image
from support.results import table

import whenabouts
from whenabouts.core.types import unit
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.media.stills import read_stills
from whenabouts.store.store import Store

# Clips by their places among the sorted names.
FACES = [26, 46, 52, 73, 91, 95, 101, 139, 141, 144, 157, 197, 198]
THINGS = [0, 2, 4, 27, 29, 42, 48, 53, 65, 68, 70, 78, 87, 88, 99, 106, 108, 123, 153, 171, 173, 192]
MEDIUM = [8, 18, 21, 28, 31, 34, 37, 39, 43, 47, 49, 55, 57, 58, 59, 61, 71, 76, 77, 89, 94, 103, 116, 118]
MEDIUM += [
    119,
    125,
    128,
    132,
    135,
    137,
    138,
    140,
    143,
    145,
    151,
    154,
    156,
    159,
    163,
    164,
    168,
    170,
    176,
    182,
    185,
    190,
    191,
]
WIDE = [1, 3, 12, 19, 20, 33, 41, 44, 72, 74, 81, 82, 86, 98, 105, 109, 112, 114, 121, 127, 130, 133, 146, 147, 148]
WIDE += [149, 152, 160, 167, 178, 180, 181, 186, 188]
SIZES = {"close-up of a face": FACES, "close-up": FACES + THINGS, "medium shot": MEDIUM, "wide shot": WIDE}

SECONDS, RATE, SIDE = 4, 12, (320, 240)
SOURCES = [8, 19, 21, 24, 34, 49, 89, 112, 128, 138]  # whose own cameras stand still
# The window's middle and width, as fractions of the picture, by how much of the clip has passed.
MOVES = {
    "the camera pans left": lambda done: (0.7 - 0.4 * done, 0.5, 0.6),
    "the camera pans right": lambda done: (0.3 + 0.4 * done, 0.5, 0.6),
    "the camera tilts up": lambda done: (0.5, 0.7 - 0.4 * done, 0.6),
    "zoom in": lambda done: (0.5, 0.5, 0.9 * 0.6**done),
    "zoom out": lambda done: (0.5, 0.5, 0.9 * 0.6 ** (1 - done)),
    "static shot": lambda done: (0.5, 0.5, 0.6),
    "black and white": lambda done: (0.3 + 0.4 * done, 0.5, 0.6),
}


def make(source: Path, query: str, target: Path) -> None:
    with av.open(str(target), "w") as container:
        stream = container.add_stream("libx264", RATE)
        stream.width, stream.height = SIDE
        for number, still in enumerate(read_stills(source, np.arange(2, 2 + SECONDS, 1 / RATE).tolist())):
            x, y, side = MOVES[query](number / (SECONDS * RATE))
            picture = Image.fromarray(still).convert("L" if query == "black and white" else "RGB").convert("RGB")
            window = np.multiply((x - side / 2, y - side / 2, x + side / 2, y + side / 2), picture.size * 2).clip(0)
            container.mux(stream.encode(av.VideoFrame.from_image(picture.resize(SIDE, box=tuple(window)))))
        container.mux(stream.encode())


def figures(query: str, stills: dict[Path, float], right: set[Path]) -> list[object]:
    """`stills` has the time that is labelled in each clip. The plain cosine takes as many clips as are right."""
    library, paths = Library(Store(), load_encoder()), list(stills)
    matches = whenabouts.find(query, paths, top=1000)
    shown = {one.video for one in matches if one.start <= stills[one.video] < one.end}
    tracks = [library.video(path).track() for path in paths]
    frames = [
        one.vectors[np.searchsorted(one.times, time, "right") - 1]
        for one, time in zip(tracks, stills.values(), strict=True)
    ]
    plain = {
        paths[at] for at in np.argsort(-unit(np.array(frames)) @ load_encoder().encode_text([query])[0])[: len(right)]
    }
    return [
        f"{len(right)} of {len(paths)}",
        *(200 * len(one & right) / (len(one) + len(right)) for one in (shown, plain, set(paths))),
    ]


def main(clips: Path, folder: Path) -> None:
    paths, library = sorted(clips.glob("*.mp4")), Library(Store(), load_encoder())
    tracks = {paths[at]: library.video(paths[at]).track() for at in FACES + THINGS + MEDIUM + WIDE}
    middles = {path: float(one.edges[len(one.times) // 2 :][:2].mean()) for path, one in tracks.items()}
    made = {query: {folder / f"{number}-{at}.mp4": paths[at] for at in SOURCES} for number, query in enumerate(MOVES)}
    folder.mkdir(parents=True, exist_ok=True)
    for query, own in made.items():
        for target in (one for one in own if not one.exists()):
            make(own[target], query, target)
    right = {query: set(own) for query, own in made.items()}
    right["the camera pans right"] |= right["black and white"]
    with table("film-terms", "Query", "Right clips", "F1", "Plain cosine", "Blind") as row:
        for query, places in SIZES.items():
            row(query, *figures(query, middles, {paths[at] for at in places}))
        for query in MOVES:
            row(query, *figures(query, {path: SECONDS / 2 for own in made.values() for path in own}, right[query]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
