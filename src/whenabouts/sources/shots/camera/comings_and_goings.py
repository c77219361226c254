"""The few seconds in which something comes, goes, is put down or is taken, in view of a fixed camera."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.types import AT_REST, Box, Moment
from whenabouts.query.changes import Kind
from whenabouts.sources.shots.camera import constants
from whenabouts.sources.shots.camera.footage import Footage
from whenabouts.sources.shots.camera.occurrences import Evidence
from whenabouts.sources.shots.change_spans import at_change, changes_of


def changes(evidence: Evidence, kind: Kind) -> Iterator[Moment]:
    footage, duration = evidence.footage, float(evidence.footage.edges[-1])
    if kind.is_of_rest:
        yield from changes_of(list(_rests(evidence)), kind, duration)
        return
    for occurrence in evidence.occurrences():
        box = Box.around(footage.boxes[occurrence.regions[:3] if kind.is_onset else occurrence.regions[-3:]])
        for change in changes_of([replace(occurrence.moment, box=box)], kind, duration):
            # Whoever falls or sits down was there before, and whoever gets up is there afterwards.
            beside = np.searchsorted(footage.edges[1:-1], change.start if kind.is_onset else change.end)
            is_unseen = (
                kind in (Kind.STARTS, Kind.STOPS) and evidence.description.category and evidence.in_view[beside] < 0
            )
            yield replace(change, score=change.score * constants.UNSEEN_SHARE) if is_unseen else change
        if kind in (Kind.APPEARS, Kind.DISAPPEARS):
            level = np.median(evidence.fits[occurrence.regions]) - constants.ALIKE_LOGITS
            for region in _newcomers(footage, evidence.fits > level, occurrence.regions, kind.is_onset):
                time = footage.edges[footage.frame_of[region] + (not kind.is_onset)]
                moment = Moment(
                    occurrence.span,
                    constants.NEWCOMER_SHARE * occurrence.moment.score,
                    box=Box.around(footage.boxes[[region]]),
                )
                yield at_change(moment, float(time), kind, duration)


def _newcomers(footage: Footage, alike: NDArray[np.bool_], during: NDArray[np.intp], forwards: bool) -> Iterator[int]:
    """Regions that have none like them nearby just before, and one just after: a second person who comes in."""
    first, last = footage.frame_of[during[[0, -1]]]
    places = np.arange(*np.searchsorted(footage.frame_of, [first, last + 1]))
    places = places[alike[places]]
    frames, boxes = footage.frame_of[places], footage.boxes[places]
    starts, ends = footage.edges[frames], footage.edges[frames + 1]
    centres, sizes = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:].max(axis=1)
    for at, place in enumerate(places.tolist()):
        before = slice(np.searchsorted(ends, starts[at] - constants.GONE_SECONDS), np.searchsorted(frames, frames[at]))
        after = slice(
            np.searchsorted(frames, frames[at] + 1), np.searchsorted(starts, ends[at] + constants.GONE_SECONDS)
        )
        earlier, later = (
            (
                np.linalg.norm(centres[some] - centres[at], axis=1)
                < constants.NEARBY * np.maximum(sizes[some], sizes[at])
            ).any()
            for some in (before, after)
        )
        if first < frames[at] < last and (earlier, later) == (not forwards, forwards):
            yield place


def _rests(evidence: Evidence) -> Iterator[Moment]:
    """Each time that a region stays in one place, scored as an occurrence of the description."""
    footage = evidence.footage
    rests: list[list[int]] = []
    recent: list[list[int]] = []
    for place in np.flatnonzero(footage.regions["motion"] < AT_REST).tolist():
        # A hand that passes in front, or a shadow, hides a rest for a moment.
        since = footage.edges[footage.frame_of[place]] - constants.HIDDEN_SECONDS
        recent = [rest for rest in recent if footage.edges[footage.frame_of[rest[-1]] + 1] >= since]
        box = Box(*footage.boxes[place])
        same = [rest for rest in recent if box.meets(footage.boxes[rest[-2:]]).any()]
        for rest in same:
            rest.append(place)
        if not same:
            rests.append([place])
            recent.append(rests[-1])
    fits = [evidence.fits[rest].max() for rest in rests]
    highest = max(fits, default=0)
    for rest, fit in zip(rests, fits, strict=True):
        # Its first frame in place differs from the one before, so it does not count as at rest itself.
        frames = max(footage.frame_of[rest[0]] - 1, 0), footage.frame_of[rest[-1]] + 1
        if footage.span(*frames).length >= constants.REST_SECONDS:
            yield evidence.occurrence(frames, np.array(rest), highest - fit).moment
