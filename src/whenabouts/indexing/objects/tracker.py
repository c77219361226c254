"""Links each picture's candidates to the paths so far, by place and by looks.

Trackers such as ByteTrack match boxes that overlap, and at one picture a second a walker's seldom do.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import AT_REST, UNKNOWN
from whenabouts.core.types import Floats
from whenabouts.indexing.objects.candidates import IN_FOREGROUND, Candidate, boxes_of
from whenabouts.indexing.objects.detecting import SURE
from whenabouts.indexing.objects.looks import Look

_LONGEST_HIDDEN, _LONGEST_LOST = 4.0, 1.3  # seconds, for what was moving, and for a blob
_BLOB_GROWTH, _SOLID = 1.1, 0.3  # the log of an area, and the share of its box that a figure fills
_PASSING = 2.0  # the cost of taking what moves for the scenery that it hides
_SLACK, _SWERVE, _UNKNOWN_SPEED = 0.3, 0.45, 1.1  # in its own sizes, and in those a second
_FASTEST = 4.0  # sizes a second
_GROWTH, _UNLIKE_COLOURS = 0.55, 22.0  # the log of a size, and a distance in CIELAB
_UNDETECTED, _OTHER_KIND, _MISSED, _ONE_GUESS = 0.6, 1.0, 0.3, 0.5  # costs; the third is for each second
_CUT_OFF = 0.25  # so much do size and colours count, of what is partly outside the picture
_TURNING_BACK = 2.5  # the cost of that at the edge, where it is more often someone else who comes in
_SETTLED = 6  # sightings
_LIMIT = 4.5
_SAME_PLACE = 0.45  # IoU
_LEAST_PACE, _TRAVELLED = 0.1, 0.6  # of its size


class Path:
    def __init__(self, first: Candidate) -> None:
        self.seen, self.colours, self.pace = [first], first.colours, np.full(2, np.nan)
        self.detected = first if first.kind != UNKNOWN else None  # the last that was
        self.has_travelled = False
        self.is_scenery = not first.is_free and first.look.background.is_settled  # so far

    @property
    def last(self) -> Candidate:
        return self.seen[-1]

    @property
    def is_resting(self) -> bool:
        return self.last.motion < AT_REST or not (self.has_travelled or self.last.is_free)

    @property
    def is_leaving(self) -> bool:
        outwards = np.nan_to_num(np.concatenate([-self.pace, self.pace])) > _LEAST_PACE * self.last.box[2:].max()
        return bool((outwards & (geometry.margins(self.last.box) < geometry.AT_EDGE)).any())

    def is_out_by(self, time: float) -> bool:
        """Whether its middle is past the picture's edge by then, if it has kept on."""
        velocity = np.nan_to_num(np.where(np.isnan(self.last.velocity), self.pace, self.last.velocity))
        middle = geometry.centres(self.last.box) + velocity * (time - self.last.look.frame.time)
        return bool(((middle < 0) | (middle > 1)).any())

    @property
    def settledness(self) -> float:
        """It grows as the detector keeps to one kind, which it does not for what it sees from above or in part."""
        group, recent = self.detected and self.detected.group, self.seen[-_SETTLED:]
        return sum(one.group == group and one.moves_itself for one in recent[:-1]) / 2

    def add(self, one: Candidate, aspect: float) -> None:
        step = geometry.centres(one.box) - geometry.centres(self.last.box)
        self.pace = step / max(one.look.frame.time - self.last.look.frame.time, 0.2)
        self.colours = (
            one.colours if _is_cut(self.seen[0].box) and len(self.seen) == 1 else 0.6 * self.colours + 0.4 * one.colours
        )
        self.detected = one if one.kind != UNKNOWN else self.detected
        self.has_travelled |= _has_moved_off(self.seen[0].box, one.box, aspect)
        self.is_scenery &= not one.is_free or not self.last.is_free
        self.seen.append(one)


class Tracker:
    def __init__(self, aspect: float) -> None:
        self.paths: list[Path] = []
        self._open: list[Path] = []
        self._aspect = aspect

    def add(self, look: Look, candidates: Sequence[Candidate]) -> None:
        if candidates:
            self._link(candidates)
        self._open = [one for one in self._open if _may_return(one, look)]

    def _link(self, candidates: Sequence[Candidate]) -> None:
        costs = np.array([self._costs(path, candidates) for path in self._open]).reshape(-1, len(candidates))
        links = {new: old for old, new in zip(*linear_sum_assignment(costs.clip(max=_LIMIT)), strict=True)}
        paths = list(self._open)
        for new, one in enumerate(candidates):
            if new in links and costs[links[new], new] < _LIMIT:
                paths[links[new]].add(one, self._aspect)
            else:
                self.paths.append(Path(one))
                self._open.append(self.paths[-1])

    def _costs(self, path: Path, candidates: Sequence[Candidate]) -> Floats:
        last, own, look = path.last, path.detected, candidates[0].look
        hidden, overlaps = look.frame.start - last.look.end, geometry.iou(last.box, boxes := boxes_of(candidates))
        groups, is_free = np.array([one.group for one in candidates]), np.array([one.is_free for one in candidates])
        is_blob, is_same_kind = groups == UNKNOWN, groups == (own.group if own else UNKNOWN)
        is_named = np.array([one.moves_itself and one.confidence >= SURE for one in candidates])
        of_kind = np.where(is_blob | (not own), _UNDETECTED, _OTHER_KIND * (1 + is_named * path.settledness))
        of_kind = np.where(is_same_kind, 0, of_kind)

        # A blob where a chair is in the empty scene is someone before it.
        is_foreground = np.array([min(one.contrast, last.contrast) for one in candidates]) >= IN_FOREGROUND
        may_rest = (overlaps > _SAME_PLACE) & (is_same_kind | is_foreground & (of_kind < _OTHER_KIND)) & path.is_resting
        in_place = np.where(may_rest, 1 - overlaps + 2 * of_kind + _PASSING * (is_free & path.is_scenery), np.inf)
        has_stirred = look.is_fresh or look.motion(last.box) > 0
        if hidden > _LONGEST_HIDDEN or path.is_scenery or (path.is_resting and not has_stirred):
            return in_place
        if path.is_resting:  # only what is the same kind, or was a figure, can set off
            is_free &= is_same_kind | bool(own and (own.moves_itself or path.has_travelled))
        is_free |= is_same_kind & (not look.background.is_settled)
        may_move = is_free | is_same_kind & (overlaps > _SAME_PLACE / 2)
        # Blobs are also of shadows and of doors, so one joins a path only at once, and only if it is as large.
        like = (own or last).box
        growth = np.abs(np.log(geometry.areas(boxes) / geometry.areas(like)))
        is_as_large = (growth < _BLOB_GROWTH) | (_is_cut(boxes) | _is_cut(like)) & (growth < 2 * _BLOB_GROWTH)
        has_moved = np.array([one.motion >= AT_REST and one.contrast >= _SOLID for one in candidates])
        may_move &= ~(is_blob | (last.kind == UNKNOWN)) | is_as_large & has_moved & (hidden < _LONGEST_LOST)
        costs = self._of_place(path, candidates) + self._of_looks(path, candidates) + of_kind + _MISSED * hidden
        costs += _TURNING_BACK * (path.is_leaving & (geometry.areas(boxes) > geometry.areas(last.box)))
        return np.minimum(np.where(may_move, costs, np.inf), in_place)

    def _of_place(self, path: Path, candidates: Sequence[Candidate]) -> Floats:
        """By the best of several guesses at its velocity, since the flow of what is fast or hidden can be wrong."""
        last, boxes, frame = path.last, boxes_of(candidates), candidates[0].look.frame
        # After a held picture, it set off only just now.
        seconds = min(frame.time - last.look.frame.time, frame.start - last.look.end + 1.5)
        theirs = np.array([one.velocity for one in candidates])
        guesses = np.stack(np.broadcast_arrays((last.velocity + theirs) / 2, last.velocity, theirs, path.pace, 0))
        steps = geometry.centres(boxes) - geometry.centres(last.box)
        sizes = np.maximum(geometry.sizes(last.box, self._aspect), geometry.sizes(boxes, self._aspect))
        # Of a box that has shrunk, any part may be what is left.
        misses = (np.abs(steps - seconds * guesses) - np.abs(boxes[:, 2:] - last.box[2:]) / 4).clip(0)
        speeds = np.full(guesses.shape[:2], _SWERVE)
        speeds[-1] = np.where(np.isnan(guesses[:-1, :, 0]).all(axis=0), _UNKNOWN_SPEED, _SWERVE)
        doubts = sizes * (_SLACK + seconds * speeds) + 0.25 * seconds * geometry.lengths(guesses, self._aspect)
        costs = (2 * geometry.lengths(misses, self._aspect) / doubts) ** 2
        costs += _ONE_GUESS * np.array([0, 1, 1, 1, 2])[:, None]
        is_near = geometry.lengths(steps, self._aspect) < _FASTEST * sizes * max(seconds, 0.5)
        return np.where(is_near, np.nanmin(costs, axis=0), np.inf)

    def _of_looks(self, path: Path, candidates: Sequence[Candidate]) -> Floats:
        boxes, colours = boxes_of(candidates), np.array([one.colours for one in candidates])
        growth = np.log(geometry.sizes(boxes, self._aspect) / geometry.sizes(path.last.box, self._aspect))
        unlike = np.linalg.norm(colours - path.colours, axis=2).mean(axis=1) / _UNLIKE_COLOURS
        weights = np.where(_is_cut(boxes) | _is_cut(path.last.box), _CUT_OFF, 1)
        return np.asarray(weights * (growth / _GROWTH) ** 2 + np.minimum(weights**0.5 * unlike**2, 3))


def _is_cut(boxes: Floats) -> np.ndarray:
    return np.asarray(geometry.margins(boxes).min(axis=-1) < geometry.AT_EDGE)


def _has_moved_off(first: Floats, now: Floats, aspect: float) -> bool:
    step = geometry.lengths(geometry.centres(now) - geometry.centres(first), aspect)
    return bool(step > _TRAVELLED * min(geometry.sizes(first, aspect), geometry.sizes(now, aspect)))


def _may_return(path: Path, look: Look) -> bool:
    """What rests may be hidden for any time, until its place is seen to be empty."""
    last = path.last
    if last.look is look:
        return True
    is_vacated = last.contrast >= IN_FOREGROUND and look.contrast(last.box) < last.contrast / 2
    is_a_thing = path.is_resting and path.detected and not path.detected.moves_itself
    if path.is_resting and not is_vacated:
        return last.kind != UNKNOWN or look.end - last.look.end <= _LONGEST_HIDDEN
    is_glimpse = len(path.seen) == 1 and bool(_is_cut(last.box))
    has_left = is_vacated and (path.is_leaving or path.is_out_by(look.frame.time) or is_glimpse)
    return not (is_a_thing or has_left) and look.end - last.look.end <= _LONGEST_HIDDEN
