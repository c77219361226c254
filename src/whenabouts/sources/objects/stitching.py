"""Joins the pieces of one object's path: across a recorder's files, and across a time in which it was lost."""

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import AT_REST, UNKNOWN, Objects, Sightings, in_order
from whenabouts.core.types import Floats, unit
from whenabouts.query.object_classes import category_of_class, group_of_class

_OVERLAP, _AT_JOINT, _LONGEST_LOST = 1.2, 1.5, 6.0  # seconds from the end of one piece to the start of the next
_SAME_PLACE = 0.4  # IoU
_REACH, _PACE, _LOST_PACE = 0.8, 1.3, 0.5  # in its own sizes, and in those a second
_IN_THE_OPEN = 0.03  # of the picture, from its edges
_UNLIKE, _OTHER_KIND = 2.0, 0.4  # costs: for each unit of cosine distance between the crops, and of another kind
_LIMIT = 1.3


def stitched(objects: Objects, joints: Floats) -> Sightings:
    """With the objects numbered from 0. A joint is a time across which nothing was followed."""
    sightings = objects.sightings.copy()
    if not len(sightings):
        return sightings
    _, firsts, numbers = np.unique(sightings["object"], return_index=True, return_inverse=True)
    lasts = np.append(firsts[1:], len(sightings)) - 1
    ends, starts = _pairs(sightings["end"][lasts], sightings["start"][firsts])
    is_later = sightings["time"][lasts[ends]] < sightings["time"][firsts[starts]]
    ends, starts = ends[is_later], starts[is_later]
    costs = _costs(objects, joints, _groups(objects, numbers), (ends, lasts[ends]), (starts, firsts[starts]))

    earlier, has_later = np.arange(len(firsts)), np.zeros(len(firsts), bool)
    for at in np.argsort(costs, kind="stable")[: (costs < _LIMIT).sum()]:
        if not has_later[end := ends[at]] and earlier[start := starts[at]] == start:
            earlier[start], has_later[end] = end, True
    while (earlier[earlier] != earlier).any():
        earlier = earlier[earlier]
    sightings["object"] = np.unique(earlier, return_inverse=True)[1][numbers]
    return in_order(sightings)


def _pairs(ends: Floats, starts: Floats) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(starts, kind="stable")
    low, high = np.searchsorted(starts[order], [ends - _OVERLAP, ends + _LONGEST_LOST])
    ended = np.repeat(np.arange(len(ends)), counts := high - low)
    return ended, order[np.arange(len(ended)) - np.repeat(np.cumsum(counts) - counts - low, counts)]


def _groups(objects: Objects, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each piece: the group of classes that it was most often taken for, and whether those move by themselves."""
    names, groups = np.unique([*map(group_of_class, objects.classes), "~"], return_inverse=True)
    votes, kinds = np.zeros((numbers.max() + 1, len(names))), objects.sightings["kind"]
    np.add.at(votes, (numbers, groups[kinds]), objects.sightings["confidence"] + 1e-3)
    moves = np.zeros(len(names), bool)
    moves[groups] = [*(bool(category_of_class(name)) for name in objects.classes), not objects.classes]
    best = votes.argmax(axis=1)
    return np.where(best == groups[-1], UNKNOWN, best), moves[best]


def _costs(
    objects: Objects,
    joints: Floats,
    kinds: tuple[np.ndarray, np.ndarray],
    ended: tuple[np.ndarray, np.ndarray],
    begun: tuple[np.ndarray, np.ndarray],
) -> Floats:
    """Each of `ended` and `begun` has the pieces, and the sightings at which they would be joined."""
    (groups, moves), aspect = kinds, objects.aspect
    last, first = objects.sightings[ended[1]], objects.sightings[begun[1]]
    ours, theirs, gaps = last["box"].astype(float), first["box"].astype(float), first["start"] - last["end"]
    joint = np.append(joints, np.inf)[np.searchsorted(joints, last["end"] - _AT_JOINT / 2)]
    is_at_joint = (joint <= first["start"] + _AT_JOINT / 2) & (gaps < _AT_JOINT)
    is_same_kind = groups[ended[0]] == groups[begun[0]]
    is_unnamed = (groups[ended[0]] == UNKNOWN) | (groups[begun[0]] == UNKNOWN)

    sizes = np.maximum(geometry.sizes(ours, aspect), geometry.sizes(theirs, aspect))
    seconds = np.minimum(first["time"] - last["time"], gaps.clip(0) + 1.5)
    velocities = np.nan_to_num(last["velocity"].astype(float)) + np.nan_to_num(first["velocity"].astype(float))
    steps = geometry.centres(theirs) - geometry.centres(ours)
    misses = np.minimum(*(geometry.lengths(steps - one * seconds[:, None] * velocities, aspect) for one in (0, 0.5)))
    is_moving = np.maximum(last["motion"], first["motion"]) > AT_REST
    # Nobody vanishes in the open, so a piece that ends there is likely to go on.
    is_in_the_open = np.minimum(geometry.margins(ours), geometry.margins(theirs)).min(axis=1) > _IN_THE_OPEN
    may_be_lost = (is_in_the_open | (gaps < _AT_JOINT) & (not objects.classes)) & is_same_kind & moves[ended[0]]
    reach = sizes * (_REACH + seconds * np.where(is_at_joint | (not objects.classes), _PACE, _LOST_PACE))
    costs = np.where(is_moving & (is_at_joint | may_be_lost), misses / reach, np.inf)
    costs += np.abs(np.log(geometry.sizes(ours, aspect) / geometry.sizes(theirs, aspect))) / 2
    overlaps = geometry.iou(ours, theirs)
    costs = np.where(is_at_joint & (overlaps > _SAME_PLACE), np.minimum((1 - overlaps) / 2, costs), costs)

    costs += np.where(is_same_kind, 0, np.where(is_unnamed, _OTHER_KIND / 2, _OTHER_KIND))
    is_seen = (last["vector"] >= 0) & (first["vector"] >= 0) & (costs < _LIMIT)
    crops = (unit(objects.vectors[one["vector"][is_seen]]) for one in (last, first))
    unlike = np.full(len(costs), 0.15)
    unlike[is_seen] = 1 - np.vecdot(*crops)
    return np.asarray(costs + _UNLIKE * unlike)
