"""Finds the frames of a steady shot whose vectors can be taken from their neighbours, which saves encoding them."""

from whenabouts.media.change_detection import VISIBLE_CHANGE
from whenabouts.media.thumbnails import Thumbnail, difference

_LONGEST_GAP = 3.0  # seconds from the frame before to the frame after
_SAME_SHOT = 70.0  # levels of 255, on average over the picture
_BETWEEN = 1.2  # times the neighbours' difference: a frame that is further from both is a shot of its own
_BRIEF_CHANGE, _BRIEF_SHARE = 4 * VISIBLE_CHANGE, 0.02  # so much of the picture may differ where the neighbours agree


def lies_between(before: Thumbnail, frame: Thumbnail, after: Thumbnail) -> bool:
    across = difference(before.cells, after.cells)
    steps = difference(before.cells, frame.cells), difference(frame.cells, after.cells)
    is_brief = (across <= VISIBLE_CHANGE) & (steps[0] > _BRIEF_CHANGE) & (steps[1] > _BRIEF_CHANGE)
    return bool(
        after.time - before.time <= _LONGEST_GAP
        and max(one.mean() for one in (across, *steps)) < _SAME_SHOT
        and min(one.mean() for one in steps) <= _BETWEEN * across.mean()
        and is_brief.mean() <= _BRIEF_SHARE
    )
