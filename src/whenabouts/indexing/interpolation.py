"""Finds the frames of a steady shot whose vectors may be taken from their neighbours, which saves encoding them."""

from collections.abc import Sequence

from whenabouts.media.decode.change_detection import VISIBLE_CHANGE
from whenabouts.media.decode.thumbnails import Thumbnail, difference

LONGEST_RUN = 4  # frames, each a second or so after the last
_SAME_SHOT = 70.0  # levels of 255, on average over the picture
_BETWEEN = 1.2  # times the neighbours' difference: a frame that is further from both is a shot of its own
_BRIEF_CHANGE, _BRIEF_SHARE = 4 * VISIBLE_CHANGE, 0.02  # so much of the picture may differ where the neighbours agree


def steady_run(before: Thumbnail, following: Sequence[Thumbnail]) -> int:
    """How many of the following frames to take at once. All but the last of them lie between it and `before`."""
    frames = [before, *following]

    def is_steady(first: int, last: int) -> bool:
        if last >= len(frames) or frames[last].time - frames[first].time > last - first + 1:
            return False
        return all(_lies_between(frames[first], one, frames[last]) for one in frames[first + 1 : last])

    if not is_steady(0, 2):
        return 1
    return LONGEST_RUN if is_steady(2, LONGEST_RUN) and is_steady(0, LONGEST_RUN) else 2


def _lies_between(before: Thumbnail, frame: Thumbnail, after: Thumbnail) -> bool:
    across = difference(before.cells, after.cells)
    steps = difference(before.cells, frame.cells), difference(frame.cells, after.cells)
    is_brief = (across <= VISIBLE_CHANGE) & (steps[0] > _BRIEF_CHANGE) & (steps[1] > _BRIEF_CHANGE)
    return bool(
        max(one.mean() for one in (across, *steps)) < _SAME_SHOT
        and min(one.mean() for one in steps) <= _BETWEEN * across.mean()
        and is_brief.mean() <= _BRIEF_SHARE
    )
