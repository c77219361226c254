"""What may be an object in one picture: what the detector finds, what has not stirred, and what only motion shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import AT_REST, UNKNOWN
from whenabouts.core.types import Floats, Pixels
from whenabouts.encoders.detections import Detector
from whenabouts.indexing.objects.detecting import LEAST_CONFIDENCE, STIRRED, SURE, PartDetector, part_to_search
from whenabouts.indexing.objects.flow import flow_in
from whenabouts.indexing.objects.looks import Look
from whenabouts.query.object_classes import category_of_class

IN_FOREGROUND = 0.2  # of a box

_SAME_IOU, _TWIN_IOU = 0.35, 0.7
_EXPLAINED = 0.4  # of a blob, which may hold a shadow too
_LARGEST_BLOB = 0.5  # of the picture: more is a change of light
_SMALL_FIGURE = 0.1  # in heights of the picture
_MISSED = 0.85  # of its confidence is left, each time that the detector does not find it again
_BANDS = 6


@dataclass(frozen=True, eq=False)
class Candidate:
    look: Look
    box: Floats
    kind: int = UNKNOWN
    group: int = UNKNOWN  # of the kinds that the detector takes for each other
    moves_itself: bool = False
    confidence: float = 0.0
    is_carried_over: bool = False  # from the picture before, since nothing has changed there
    colours: Floats = field(default_factory=lambda: np.zeros((_BANDS, 3)))  # from top to bottom
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    bounce: float = 0.0
    contrast: float = 0.0
    motion: float = 0.0

    @cached_property
    def is_free(self) -> bool:
        """Whether motion confirms it. A chair differs from the empty scene when someone passes, but is no blob."""
        if self.moves_itself or self.kind == UNKNOWN:
            return max(self.contrast, self.motion) >= IN_FOREGROUND
        return bool((geometry.iou(self.box, self.look.blobs) > _SAME_IOU).any())


class CandidateFinder:
    def __init__(self, detector: Detector | None, aspect: float) -> None:
        self._detector, self._aspect = detector and PartDetector(detector), aspect
        self._moves_itself = [bool(category_of_class(name)) for name in detector.classes] if detector else []
        self.searched: dict[Look, Floats] = {}  # the part that the detector saw

    def find(self, look: Look, before: Sequence[Candidate]) -> list[Candidate]:
        """`before` are those of the picture before."""
        known = [one for one in before if one.kind != UNKNOWN]
        figures = boxes_of([one for one in known if one.moves_itself or one.contrast >= IN_FOREGROUND])
        part = part_to_search(look, figures, self._aspect)
        picture = look.picture() if part is not None else None
        found = self._detected(look, picture, part, figures) if picture is not None and part is not None else []
        kept = [_carried_over(one, look, part) for one in known if _is_still_there(one, look, found)]
        kept = [one for one in kept if one.confidence >= LEAST_CONFIDENCE]
        found += [_measured(Candidate(look, box)) for box in look.blobs if _is_unexplained(box, found + kept)]
        if picture is None:  # nothing has stirred, so a blob has the colours that it had
            return [_with_earlier_colours(one, before) for one in found] + kept
        moving = [one for one in found if one.motion >= STIRRED or not look.background.is_settled]
        flows = dict(zip(moving, zip(*flow_in(look, boxes_of(moving)), strict=True), strict=True))
        for at, one in enumerate(found):
            velocity, bounce = flows.get(one, (one.velocity, one.bounce))
            found[at] = replace(one, colours=_colours(picture, one.box), velocity=velocity, bounce=bounce)
        return found + kept

    def _detected(self, look: Look, picture: Pixels, part: Floats, figures: Floats) -> list[Candidate]:
        if not (detector := self._detector):
            return []
        self.searched[look] = part
        moving = figures[look.motion(figures) >= STIRRED]
        unknown = look.blobs[(geometry.shared(look.blobs[:, None], figures) == 0).all(axis=1)]
        sizes = geometry.sizes(np.vstack([moving, unknown[look.motion(unknown) >= AT_REST]]), self._aspect)
        figure = _SMALL_FIGURE if look.is_fresh or not len(sizes) else float(np.quantile(sizes, 0.25))
        found = (
            _measured(Candidate(look, box, kind, detector.groups[kind], self._moves_itself[kind], confidence))
            for box, kind, confidence in zip(*detector.detect(picture, part, figure), strict=True)
        )
        kept: list[Candidate] = []
        for one in sorted(found, key=lambda one: not one.moves_itself):
            # A thing that is all that moves there is the same figure, taken for something else.
            is_twin = not one.moves_itself and (geometry.iou(one.box, boxes_of(kept)) > _TWIN_IOU).any()
            kept += [one] * bool((one.confidence >= SURE or one.is_free) and not is_twin)
        return kept


def boxes_of(candidates: Sequence[Candidate]) -> Floats:
    return np.array([one.box for one in candidates]).reshape(-1, 4)


def _measured(one: Candidate) -> Candidate:
    return replace(one, contrast=float(one.look.contrast(one.box)), motion=float(one.look.motion(one.box)))


def _is_still_there(one: Candidate, look: Look, found: Sequence[Candidate]) -> bool:
    rivals = boxes_of([other for other in found if other.group == one.group])
    if look.is_fresh or look.motion(one.box) >= STIRRED or (geometry.iou(one.box, rivals) > _SAME_IOU).any():
        return False
    return bool(one.contrast < IN_FOREGROUND or look.contrast(one.box) >= one.contrast / 2)


def _carried_over(one: Candidate, look: Look, searched: Floats | None) -> Candidate:
    is_missed = searched is not None and geometry.inside(one.box, searched) > 0.99
    confidence = one.confidence * (_MISSED if is_missed else 1)
    return replace(
        one, look=look, confidence=confidence, is_carried_over=True, velocity=np.zeros(2), bounce=0, motion=0
    )


def _is_unexplained(blob: Floats, found: Sequence[Candidate]) -> bool:
    figures = boxes_of([one for one in found if one.moves_itself and max(one.contrast, one.motion) >= STIRRED])
    is_of_figures = geometry.inside(blob, figures).sum() >= _EXPLAINED or (geometry.inside(figures, blob) > 0.7).any()
    is_a_thing = (geometry.iou(blob, boxes_of(found)) > 0.5).any()
    return not (is_of_figures or is_a_thing or geometry.areas(blob) > _LARGEST_BLOB)


def _colours(picture: Pixels, box: Floats) -> Floats:
    left, top, w, h = (box + np.array([0.25, 0, -0.5, 0]) * box[2]) * (picture.shape[1::-1] * 2)
    middle = picture[int(top) : int(top + h) + 1, int(left) : int(left + w) + 1]
    if not middle.size:
        return np.zeros((_BANDS, 3))
    bands = cv2.resize(middle, (1, _BANDS), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    return np.asarray(cv2.cvtColor(bands, cv2.COLOR_RGB2Lab)[:, 0])


def _with_earlier_colours(blob: Candidate, before: Sequence[Candidate]) -> Candidate:
    return (
        replace(blob, colours=before[int(geometry.iou(blob.box, boxes_of(before)).argmax())].colours)
        if before
        else blob
    )
