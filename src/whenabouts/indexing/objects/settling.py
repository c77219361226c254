"""Decides, once a shot has been followed, which paths are objects and when each was there."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import SIGHTING, UNKNOWN, Sightings
from whenabouts.core.types import Floats
from whenabouts.indexing.objects.candidates import IN_FOREGROUND, Candidate, boxes_of
from whenabouts.indexing.objects.detecting import STIRRED, SURE
from whenabouts.indexing.objects.looks import Look
from whenabouts.indexing.objects.tracker import Path

_FOUND_SHARE = 0.5  # of the times that the detector looked there
_FEWEST_FINDS = 3
_SOLID = 0.45  # of a blob's box: a thinner one is the edge of something that has shifted
_SAME_IOU = 0.55
_VACATED, _VACATED_SECONDS = 0.4, 2.0  # so much of its box is not as in the empty scene, for so long
_CLEAR_AREA = 0.002  # of the picture: a smaller blob counts only if it travels, which leaves do not

Seen = list[Candidate]  # of one object


def settle(paths: Sequence[Path], looks: Sequence[Look], searched: Mapping[Look, Floats]) -> list[Seen]:
    """Scenery is there throughout, whenever the detector happened to notice it."""
    scenery, passing = [one.seen for one in paths if _is_scenery(one)], [one for one in paths if not _is_scenery(one)]
    figures: dict[Look, Seen] = {look: [] for look in looks}
    for path in (one for one in passing if one.has_travelled or (one.detected and one.detected.moves_itself)):
        for one in path.seen:
            figures[one.look].append(one)
    hiding = {look: boxes_of(own) for look, own in figures.items()}

    objects: list[Seen] = []
    places = np.zeros((0, 4))
    for seen in sorted(scenery, key=len, reverse=True):
        box = np.median(boxes_of(seen), axis=0)
        if not (geometry.iou(box, places) > _SAME_IOU).any() and _is_often_found(seen, box, searched, hiding):
            places = np.vstack([places, box])
            objects += _stays(seen, box, looks, hiding)
    return objects + [part for one in passing if _is_real(one, places) for part in _of_one_kind(one.seen)]


def as_sightings(seen: Seen) -> tuple[Sightings, list[Look]]:
    """One for each picture, or for each run of them in which it did not stir, with the look that shows it."""
    rows, looks = np.zeros(len(seen), SIGHTING), list[Look]()
    for before, one in zip([None, *seen], seen, strict=False):
        frame, row = one.look.frame, rows[len(looks)]
        is_still = before and max(before.motion, one.motion) < STIRRED and one.look.background.is_settled
        if before and is_still and geometry.iou(before.box, one.box) > _SAME_IOU:
            rows[len(looks) - 1]["end"] = one.look.end
            continue
        row["start"], row["end"], row["time"], row["vector"] = frame.start, one.look.end, frame.time, -1
        for name in ("box", "kind", "confidence", "contrast", "motion", "velocity", "bounce"):
            row[name] = getattr(one, name)
        looks.append(one.look)
    return rows[: len(looks)], looks


def _of_one_kind(seen: Seen) -> Iterator[Seen]:
    """A path that was long a person and then long a vehicle has passed from the one to the other."""
    named = [(at, one.group) for at, one in enumerate(seen) if one.moves_itself and not one.is_carried_over]
    runs = [own for _, run in groupby(named, lambda one: one[1]) if len(own := list(run)) >= _FEWEST_FINDS]
    cuts = [later[0][0] for earlier, later in pairwise(runs) if earlier[0][1] != later[0][1]]
    if named and (first := next(at for at, one in enumerate(seen) if one.kind != UNKNOWN)) > 1:
        cuts.insert(0, first - 1)  # only its last blob is surely the same figure, half in the picture
    parts = [seen[first:stop] for first, stop in pairwise([0, *cuts, len(seen)])]
    return (part for part in parts if len(parts) == 1 or len(part) > 2 or any(one.kind != UNKNOWN for one in part))


def _is_scenery(path: Path) -> bool:
    if (
        path.has_travelled
        or not path.detected
        or (path.detected.moves_itself and not path.last.look.background.is_settled)
    ):
        return False
    # Someone who passes before a thing makes it differ from the empty scene, but not in all of its pictures.
    return bool(
        np.quantile([one.contrast for one in path.seen], 0.5 if path.detected.moves_itself else 0.1) < IN_FOREGROUND
    )


def _is_hidden(box: Floats, figures: Floats) -> bool:
    return bool(geometry.inside(box, figures).sum() > IN_FOREGROUND)


def _is_near(box: Floats, figures: Floats) -> bool:
    return bool(geometry.shared(box + box[2:].max() * np.array([-0.5, -0.5, 1, 1]), figures).any())


def _is_often_found(seen: Seen, box: Floats, searched: Mapping[Look, Floats], hiding: Mapping[Look, Floats]) -> bool:
    found = {one.look for one in seen if not one.is_carried_over and one.kind != UNKNOWN}
    missed = sum(
        geometry.inside(box, part) > 0.99 and not _is_hidden(box, hiding[look]) and look.contrast(box) < _VACATED
        for look, part in searched.items()
        if look not in found
    )
    return bool(len(found) >= _FOUND_SHARE * (len(found) + missed))


def _stays(seen: Seen, box: Floats, looks: Sequence[Look], hiding: Mapping[Look, Floats]) -> Iterator[Seen]:
    """More than one if its place was empty for a while, as when the empty scene has a bottle that was then taken."""
    own = {one.look: one for one in seen if one.kind != UNKNOWN}
    clearest = min(own.values(), key=lambda one: (round(one.contrast, 1), -one.confidence))
    still = replace(clearest, box=box, contrast=0.0, motion=0.0, velocity=np.zeros(2), bounce=0.0)
    stay: Seen = []
    for is_away, run in groupby(looks, lambda look: look not in own and look.contrast(box) >= _VACATED):
        some = list(run)
        clear = [look for look in some if not _is_hidden(box, hiding[look])]
        if is_away and sum(look.end - look.frame.start for look in clear) >= _VACATED_SECONDS:
            yield from [stay] * bool(stay)
            stay = []
        else:
            # It stirs of itself only while nobody passes it.
            stirs = {look for look in some if still.moves_itself and look in own and not _is_near(box, hiding[look])}
            stay += [own[look] if look in stirs else replace(still, look=look) for look in some]
    yield from [stay] * bool(stay)


def _is_real(path: Path, scenery: Floats) -> bool:
    seen, boxes = path.seen, boxes_of(path.seen)
    is_figure = path.detected and path.detected.moves_itself and not path.last.look.background.is_settled
    if not (path.has_travelled or is_figure) and (geometry.iou(np.median(boxes, axis=0), scenery) > _SAME_IOU).any():
        return False  # that scenery again, or the gap that it left
    found = [one for one in seen if one.kind != UNKNOWN and not one.is_carried_over]
    if any(one.moves_itself for one in found):
        return len(seen) > 1 or found[0].confidence >= SURE or geometry.areas(boxes).max() >= _CLEAR_AREA
    largest, seconds = geometry.areas(boxes).max(), seen[-1].look.end - seen[0].look.frame.start
    if found and not any(one.is_free for one in seen):  # such as a shadow at someone's feet
        return len(found) >= _FEWEST_FINDS
    contrasts, is_settled = [one.contrast for one in seen], path.last.look.background.is_settled
    if path.has_travelled and len(seen) > 2 and is_settled:
        return bool(np.mean(contrasts) > 0.8 * _SOLID)
    is_lasting = (len(seen) > 1 or seconds > _VACATED_SECONDS) and is_settled
    return bool(largest >= _CLEAR_AREA * (1 if is_lasting else 4) and max(contrasts) > _SOLID)
