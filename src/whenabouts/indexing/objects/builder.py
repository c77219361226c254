"""Turns the fixed shots of a video into objects, and into the pictures that are encoded for them."""

from collections.abc import Iterator, Sequence
from threading import Lock

import numpy as np
from PIL import Image

from whenabouts.core.objects import SIGHTING, TILES, Objects, Sightings
from whenabouts.core.types import Box, Floats, Pixels
from whenabouts.encoders.detector import detector_name, load_detector
from whenabouts.indexing.objects.background import Background
from whenabouts.indexing.objects.candidates import Candidate, CandidateFinder
from whenabouts.indexing.objects.crops import choose_crops, crop_box, cut_out, travels
from whenabouts.indexing.objects.fixed_shots import FixedShot
from whenabouts.indexing.objects.looks import Look, looks_at
from whenabouts.indexing.objects.settling import as_sightings, settle
from whenabouts.indexing.objects.steadying import steadied
from whenabouts.indexing.objects.tracker import Tracker

_BLANK = 8  # levels of 255: a screen of one colour is no camera's view
_SCENE_SIZE, _SCENE_FRAMES = (384, 288), 8
_TILED_FRAMES = 25  # in a shorter shot, tiles would be much of the work
_LOADING = Lock()


class ObjectBuilder:
    def __init__(self, side: int, is_cropped: bool) -> None:
        """The encoder takes pictures of that side, and `is_cropped` if it sees only the middle of a frame."""
        self._side, self._is_cropped = side, is_cropped
        self._background: Background | None = None
        self._objects: list[Sightings] = []
        self._backgrounds: dict[int, int] = {}  # by frame
        self._tiles: list[range] = []
        self._pictures, self._classes, self._aspect = 0, tuple[str, ...](), 1.0

    def pictures(self, shot: FixedShot) -> Iterator[Pixels]:
        """The empty scene, its tiles, and then the crops."""
        width, height = shot.frames[0].picture().size
        for frame in shot.frames if self._is_cropped else ():
            frame.compress()
            frame.around.clear()  # they lack the picture's sides
        if not (looks := looks_at(shot, self._background if shot.continues else None)):
            return
        self._background, self._aspect = looks[-1].background, width / height
        if not any(len(look.blobs) for look in looks) and np.ptp(self._background.picture, axis=(0, 1)).max() < _BLANK:
            return
        seen = Box(0, 0, 1, 1)
        if self._is_cropped:
            w, h = min(height / width, 1), min(width / height, 1)
            seen = Box((1 - w) / 2, (1 - h) / 2, w, h)
        self._backgrounds |= {frame.place: self._pictures for frame in shot.frames}
        yield cut_out(scene := _empty_scene(looks), seen, self._side)

        followed = list(map(as_sightings, self._follow(looks)))
        objects = [sightings for sightings, _ in followed]
        tiles = TILES if len(looks) >= _TILED_FRAMES and any(map(travels, objects)) else TILES[:0]
        yield from (cut_out(scene, Box(*tile), self._side) for tile in tiles)
        self._tiles += [range(self._pictures, self._pictures + 1 + len(tiles))] * bool(len(tiles))
        self._pictures += 1 + len(tiles)
        chosen = choose_crops(objects, len(looks), self._aspect)
        for number, at in chosen:
            box = crop_box(Box(*objects[number]["box"][at].tolist()), self._aspect)
            yield cut_out(followed[number][1][at].picture(), box, self._side)
        for sightings in objects:
            sightings["object"] = len(self._objects)
            sightings["vector"] += np.where(sightings["vector"] < 0, 0, self._pictures)
            self._objects.append(sightings)
        self._pictures += len(chosen)

    def build(self, frames: int, vectors: Floats) -> Objects:
        """`vectors` are those of all the pictures that were given."""
        backgrounds = np.array([self._backgrounds.get(at, -1) for at in range(frames)], np.int32)
        sightings = np.concatenate([np.zeros(0, SIGHTING), *self._objects])
        tiles = np.array(self._tiles, np.int32).reshape(-1, 1 + len(TILES))
        return Objects(sightings, backgrounds, vectors, self._classes, self._aspect, tiles)

    def _follow(self, looks: Sequence[Look]) -> list[list[Candidate]]:
        with _LOADING:
            detector = load_detector(detector_name())
        self._classes = detector.classes if detector else ()
        finder, tracker = CandidateFinder(detector, self._aspect), Tracker(self._aspect)
        candidates: list[Candidate] = []
        for look in looks:
            tracker.add(look, candidates := finder.find(look, candidates))
        return settle(tracker.paths, looks, finder.searched)


def _empty_scene(looks: Sequence[Look]) -> Pixels:
    """The mean of the emptiest frames without their blobs. The background, which is less sharp, fills the gaps."""
    background = looks[len(looks) // 2].background
    blurred = Image.fromarray(background.picture.clip(0, 255).astype(np.uint8)).resize(_SCENE_SIZE)
    total, weight = 1e-3 * np.asarray(blurred), np.full((*_SCENE_SIZE[::-1], 1), 1e-3)
    alike = (look for look in looks if look.background is background)
    for look in sorted(alike, key=lambda one: one.foreground.mean())[:_SCENE_FRAMES]:
        clear = np.ones_like(weight)
        for left, top, w, h in np.rint(look.blobs * (_SCENE_SIZE * 2)).astype(int):
            clear[max(top - 4, 0) : top + h + 4, max(left - 4, 0) : left + w + 4] = 0
        total, weight = total + clear * steadied(look.frame.shrunk(_SCENE_SIZE), look.warp), weight + clear
    return np.asarray(np.rint(total / weight), np.uint8)
