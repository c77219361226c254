"""Finds the very frame on which a shot changes. The index leaves frames out, so it knows only roughly."""

from collections.abc import Iterable
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from whenabouts.media.container import open_video
from whenabouts.media.decode.sparse_decoding import is_worth_thinning
from whenabouts.media.decode.thumbnails import CELLS, THUMBNAILS_PER_SECOND
from whenabouts.media.stills import frames_on_screen

_REACH = 1 / THUMBNAILS_PER_SECOND
_SPARSE_REACH = 0.6  # seconds, where mostly keyframes were decoded
_CONTEXT = 0.15  # seconds more on each side, which show how much the picture changes anyway
_LEAST_CHANGE = 3.0  # levels of 255, on average over the picture
_CUT_RATIO = 2.0  # times the largest change between the other frames


def nearest_shot_changes(path: Path, times: Iterable[float], rate: float) -> dict[float, float]:
    """For each time that has a change of shot close by, the time of the new shot's first frame."""
    with open_video(path) as (container, stream):
        reach = _SPARSE_REACH if is_worth_thinning(container, stream) else _REACH
    side = reach + _CONTEXT
    around = {time: np.arange(max(time - side, 0), time + side, 0.5 / rate).tolist() for time in times}
    asked = sorted({one for several in around.values() for one in several})
    starts, pictures = {}, {}
    for time, (converter, timed) in zip(asked, frames_on_screen(path, asked), strict=True):
        starts[time] = timed.start
        if timed.start not in pictures:
            pictures[timed.start] = converter.to_rgb(timed.frame, CELLS, CELLS)
    found = {}
    for time, several in around.items():
        frames = [start for start, _ in groupby(starts[one] for one in several)]
        changes = {b: float(np.abs(pictures[b].astype(int) - pictures[a]).mean()) for a, b in pairwise(frames)}
        if near := [start for start in changes if abs(start - time) <= reach]:
            cut = max(near, key=changes.__getitem__)
            if changes.pop(cut) > max(_LEAST_CHANGE, _CUT_RATIO * max(changes.values(), default=0)):
                found[time] = cut
    return found
