"""Chooses the frames to encode: at most one a second, split at cuts, and none that repeats the last."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from whenabouts.media.decode.thumbnails import CELLS, THUMBNAILS_PER_SECOND, Thumbnail, difference

VISIBLE_CHANGE = 12  # levels of 255, in a cell's mean colour; compression noise stays below it
_CUT_RATIO = 2.0  # a cut changes the picture this many times more than the thumbnails around it do
_BUSY_MEMORY = 1 - 1 / (2 * THUMBNAILS_PER_SECOND)  # motion is remembered for about two seconds
_BUSY_COUNT = 2.0  # appearing and then vanishing does not make a cell busy
MINOR_MOTION_SHARE = 0.06  # of the picture
_STRONG_CHANGE, _FIGURE_ROWS = 3 * VISIBLE_CHANGE, 4  # as when a small figure bends; a clock is lower
_MINOR_MOTION_SECONDS = 3.0
_LONGEST_HELD = 300.0  # seconds; then a frame is kept though nothing has changed, so that indexing can resume from it
_FAR_APART = 0.75  # seconds between two thumbnails' frames, where those between them were not decoded


def choose_frames(thumbnails: Iterable[Thumbnail]) -> Iterator[Thumbnail]:
    """Each stands for the video from its start until that of the next."""
    detector = _ChangeDetector()
    kept: Thumbnail | None = None
    for segment in chain.from_iterable(map(_split_at_gaps, _segments(thumbnails))):
        if chosen := detector.choose(segment, kept):
            around = tuple((one.time, one.pixels) for one in segment)
            yield replace(chosen, start=_onset(segment, chosen, kept), around=around)
            kept = chosen


def _onset(segment: list[Thumbnail], chosen: Thumbnail, kept: Thumbnail | None) -> float:
    """When the picture first looks more like the chosen thumbnail than like the one kept before it."""
    for thumbnail in segment:
        if kept is None or _difference(thumbnail, chosen).sum() <= _difference(thumbnail, kept).sum():
            return thumbnail.start
    return chosen.start


def _segments(thumbnails: Iterable[Thumbnail]) -> Iterator[list[Thumbnail]]:
    """Split once near each whole second: on a cut if there is one within half a second."""
    segment: list[Thumbnail] = []
    for second, group in groupby(thumbnails, key=lambda thumbnail: int(thumbnail.start + 0.5)):
        nearby = list(group)
        if not segment:
            segment = nearby
            continue
        before = [segment[-1], *nearby[:-1]]
        changes = [float(_difference(a, b).mean()) for a, b in zip(before, nearby, strict=True)]
        split = int(np.argmax(changes))
        others = changes[:split] + changes[split + 1 :]
        if others and changes[split] <= _CUT_RATIO * median(others):
            split = int(np.argmin([abs(thumbnail.start - second) for thumbnail in nearby]))
        yield segment + nearby[:split]
        segment = nearby[split:]
    if segment:
        yield segment


def _split_at_gaps(segment: list[Thumbnail]) -> Iterator[list[Thumbnail]]:
    gaps = [at for at in range(1, len(segment)) if segment[at].time - segment[at - 1].time >= _FAR_APART]
    return (segment[first:stop] for first, stop in pairwise([0, *gaps, len(segment)]))


class _ChangeDetector:
    """Decides whether a segment shows anything that the last chosen frame did not.

    A change where all was still counts at once, however small or brief. A small change where things
    keep moving anyway (a talking face, leaves, a burnt-in clock) counts only every few seconds.
    """

    def __init__(self) -> None:
        self._kept_since = 0.0
        self._previous: Thumbnail | None = None
        self._motion = np.zeros((CELLS, CELLS))

    def choose(self, segment: list[Thumbnail], kept: Thumbnail | None) -> Thumbnail | None:
        chosen = self._news(segment, kept)
        if chosen:
            self._kept_since = segment[0].start
        for thumbnail in segment:
            moved = _difference(thumbnail, self._previous or thumbnail) > VISIBLE_CHANGE / 3
            self._motion = self._motion * _BUSY_MEMORY + moved
            self._previous = thumbnail
        return chosen

    def _news(self, segment: list[Thumbnail], kept: Thumbnail | None) -> Thumbnail | None:
        middle = next((one for one in segment if one.is_preferred), segment[len(segment) // 2])
        if kept is None or segment[0].start - self._kept_since > _LONGEST_HELD:
            return middle
        busy = widen(self._motion > _BUSY_COUNT)
        overdue = segment[0].start - self._kept_since > _MINOR_MOTION_SECONDS - 0.5

        def novelty(thumbnail: Thumbnail) -> int:
            changed = (change := _difference(thumbnail, kept)) > VISIBLE_CHANGE
            is_major = (
                changed.mean() > MINOR_MOTION_SHARE or (change > _STRONG_CHANGE).any(axis=1).sum() >= _FIGURE_ROWS
            )
            counts = overdue or is_major or (changed & ~busy).any()
            return int(changed.sum()) if counts else 0

        # The middle is the most typical, unless something far larger happens before or after it.
        most = max(segment, key=novelty)
        if not novelty(most):
            return None
        return middle if 2 * novelty(middle) >= novelty(most) else most


def _difference(a: Thumbnail, b: Thumbnail) -> NDArray[np.int16]:
    return difference(a.cells, b.cells)


def widen(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(mask, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return np.asarray(rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:])
