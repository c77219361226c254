"""A track's objects made ready for searching. An array has a value for each sighting, unless it says otherwise."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import AT_REST, UNKNOWN, Objects
from whenabouts.core.types import Box, Floats, Span, Track, Waypoint
from whenabouts.sources.objects.stitching import stitched

Mask = NDArray[np.bool_]
Run = NDArray[np.intp]  # sightings of one object, one after another

_LONGEST_STEP = 2.5  # seconds between two sightings, over which a speed can be told
_BRIDGED = 6.0  # seconds for which an object that is not seen is taken to be hidden
_TRAVELLED = 0.6  # of its size
NEARBY = 4  # sightings on each side
_BATCH = 256
_FORESHORTENING = 2.0  # of the ground, as a camera usually looks down on it
_STIRRING = 0.3  # of its sightings, since a passer-by makes it seem to
_BRIEF_SECONDS = 5.0  # so brief a clip has no empty scene
_STEPS = 8  # from one sighting to the next, to tell when it crosses a region


class Paths:
    def __init__(self, track: Track, objects: Objects) -> None:
        self.objects, self.aspect, self.duration = objects, objects.aspect, track.duration
        self.is_brief = self.duration < _BRIEF_SECONDS
        self.edges, scenes = track.edges, objects.backgrounds
        self.joints = self.edges[1:-1][scenes[1:] != scenes[:-1]]
        self.sightings = sightings = stitched(objects, self.joints)
        self.owners: NDArray[np.intp] = sightings["object"].astype(np.intp)
        self.firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))  # (objects,)
        self.counts = np.diff(self.firsts, append=len(sightings))  # (objects,)
        self.goes_on: Mask = np.diff(self.owners, append=-1) == 0  # the next sighting is of the same object
        self.boxes, self.times = sightings["box"].astype(np.float32), sightings["time"]
        self.sizes = geometry.sizes(self.boxes, self.aspect)
        self.starts, following = sightings["start"], np.roll(sightings["start"], -1)
        self.ends = np.where(self.goes_on & (following - sightings["end"] <= _BRIDGED), following, sightings["end"])
        self.frames = np.searchsorted(self.edges[1:-1], self.times, "right")
        self.is_detected: Mask = sightings["kind"] != UNKNOWN
        self.is_moving: Mask = sightings["motion"] > AT_REST

    def __len__(self) -> int:
        return len(self.sightings)

    def mean(self, values: Floats | Mask, weights: Floats | Mask | None = None) -> Floats:
        """Over all of its object's sightings."""
        weights = np.ones(len(self)) if weights is None else weights
        totals, shares = (np.bincount(self.owners, one, len(self.firsts)) for one in (values * weights, weights))
        return np.asarray(totals / np.maximum(shares, 1e-9))[self.owners]

    def most(self, values: Floats | Mask) -> Floats:
        return np.asarray(np.maximum.reduceat(values, self.firsts)[self.owners] if len(self) else values)

    def smoothed(self, values: Floats) -> Floats:
        """With the sightings on each side."""
        return np.asarray((self.before(values) + 2 * values + self.after(values)) / 4)

    def before(self, values: np.ndarray) -> np.ndarray:
        """That of the sighting before. An object's first keeps its own."""
        return values[np.arange(len(self)) - np.roll(self.goes_on, 1)]

    def after(self, values: np.ndarray) -> np.ndarray:
        return values[np.arange(len(self)) + self.goes_on]

    @cached_property
    def stays(self) -> Floats:
        """The seconds from its object's first sighting to the end of its last."""
        return self.most(self.ends) + self.most(-self.starts)

    @cached_property
    def travels(self) -> Mask:
        middles = geometry.centres(self.boxes)
        spread = np.stack([self.most(one) + self.most(-one) for one in middles.T], axis=1)
        return np.asarray(geometry.lengths(spread, self.aspect) > _TRAVELLED * self.mean(self.sizes))

    @cached_property
    def is_scenery(self) -> Mask:
        """It is part of the empty scene, and is never seen to stir."""
        stirs = np.maximum(self.sightings["motion"], self.sightings["contrast"]) > AT_REST
        return np.asarray((self.mean(stirs) <= _STIRRING) & ~self.travels & (not self.is_brief))

    @cached_property
    def steps(self) -> Floats:
        """(sightings, 2) its velocity along its path: the lesser of the steps on each side, or NaN with neither."""
        feet = self.boxes[:, :2] + self.boxes[:, 2:] * np.array([0.5, 1], np.float32)
        # At the picture's lower edge the feet are out of view, and the head tells.
        ahead = np.where(
            self.is_cut[:, None] | self.after(self.is_cut)[:, None],
            *(self.after(one) - one for one in (geometry.centres(self.boxes), feet)),
        )
        onward = ahead / (self.after(self.times) - self.times).clip(0.3, _LONGEST_STEP)[:, None]
        onward[~self.goes_on] = np.nan
        backward = np.roll(onward, 1, axis=0)
        is_slower = geometry.lengths(backward, self.aspect) < geometry.lengths(onward, self.aspect)
        return np.asarray(np.where((is_slower | ~self.goes_on)[:, None], backward, onward))

    @cached_property
    def velocities(self) -> Floats:
        """(sightings, 2) by the flow, which a jump cut does not mislead, or else along the path."""
        flows = self.sightings["velocity"].astype(float)
        return np.asarray(np.where(np.isnan(flows), np.nan_to_num(self.steps), flows))

    @cached_property
    def speeds(self) -> Floats:
        """In its own sizes a second."""
        return np.asarray(geometry.lengths(self.velocities, self.aspect) / self.full_sizes)

    @cached_property
    def ground_speeds(self) -> Floats:
        """As `speeds`, by its feet: whoever bends goes nowhere, and whoever walks away is faster than they seem."""
        across, down = self.velocities[:, 0], np.where(np.isnan(self.steps), self.velocities, self.steps)[:, 1]
        down = np.minimum(np.abs(down), 3 * geometry.lengths(self.velocities, self.aspect))  # a jump cut has no flow
        return np.asarray(np.hypot(across * self.aspect, _FORESHORTENING * down) / self.full_sizes)

    @cached_property
    def is_cut(self) -> Mask:
        """By the picture's edge."""
        return np.asarray(geometry.margins(self.boxes).min(axis=1) < geometry.AT_EDGE)

    @cached_property
    def full_sizes(self) -> Floats:
        """Though only a part of it is in the picture."""
        return np.where(self.is_cut, self.nearby_most(self.sizes), self.smoothed(self.sizes))

    def nearby_most(self, values: Floats) -> Floats:
        for _ in range(NEARBY):
            values = np.maximum.reduce([self.before(values), values, self.after(values)])
        return values

    def runs(self, mask: Mask) -> Iterator[Run]:
        is_joined = mask & np.roll(mask, -1) & self.goes_on & (self.ends >= np.roll(self.starts, -1))
        firsts, lasts = np.flatnonzero(mask & ~np.roll(is_joined, 1)), np.flatnonzero(mask & ~is_joined)
        return map(np.arange, firsts, lasts + 1)

    def bridged(self, mask: Mask, seconds: float) -> Mask:
        """With the gaps of up to so long filled, within each object."""
        earlier, later = nearest_true(mask)
        is_gap = mask[earlier] & mask[later] & (self.owners[earlier] == self.owners[later])
        return np.asarray(mask | is_gap & (self.starts[later] - self.ends[earlier] <= seconds))

    def has_any(self, mask: Mask, starts: Floats, ends: Floats) -> Mask:
        """For each of these spans, whether any of those sightings is within a second of it."""
        begun, ended = np.sort(self.starts[mask]), np.sort(self.ends[mask])
        return np.asarray(np.searchsorted(begun, ends + 1) > np.searchsorted(ended, starts - 1))

    def pairs(self, ours: Mask, theirs: Mask) -> Iterator[tuple[Run, Run]]:
        """In batches: each of our sightings with each of theirs that is of another object at the same time."""
        own, others = np.flatnonzero(ours), np.flatnonzero(theirs)
        own = own[np.argsort(self.times[own], kind="stable")]
        for first in range(0, len(own) * bool(len(others)), _BATCH):
            times = self.times[some := own[first : first + _BATCH], None]
            near = others[(self.starts[others] <= times[-1]) & (self.ends[others] > times[0])]
            is_pair = (self.starts[near] <= times) & (self.ends[near] > times)
            rows, columns = np.nonzero(is_pair & (self.owners[near] != self.owners[some, None]))
            yield some[rows], near[columns]

    def of_object(self, sighting: int) -> Run:
        first = self.firsts[number := self.owners[sighting]]
        return np.arange(first, first + self.counts[number], dtype=np.intp)

    def boxes_at(self, now: Floats | float) -> Floats:
        """Each moved towards the sighting before or after it."""
        is_later = now > self.times
        others = np.where(is_later[:, None], self.after(self.boxes), self.before(self.boxes))
        apart = np.where(is_later, self.after(self.times), self.before(self.times)) - self.times
        share = np.where((apart != 0) & (np.abs(apart) < _LONGEST_STEP), (now - self.times) / (apart + 1e-9), 0)
        return np.asarray(self.boxes + share.clip(0, 1)[:, None] * (others - self.boxes))

    def in_region(self, region: Box) -> tuple[Mask, Floats, Floats]:
        """Whether it is there, and from when to when. It may cross a strip between two pictures."""
        shares = (np.arange(_STEPS) + 0.5) / _STEPS
        times = self.starts[:, None] + shares * (self.ends - self.starts)[:, None]
        is_there = np.zeros(times.shape, bool)
        for step, now in enumerate(times.T):
            is_there[:, step] = region.meets(self.boxes_at(now))
        length = (self.ends - self.starts) / _STEPS
        starts = self.starts + length * is_there.argmax(axis=1)
        return np.asarray(is_there.any(axis=1)), starts, self.ends - length * is_there[:, ::-1].argmax(axis=1)

    def waypoints(self, run: Run) -> tuple[Waypoint, ...]:
        """A sighting that lasts has two, so that whoever draws it need not guess."""
        points = []
        for time, end, box in zip(
            self.times[run].tolist(), self.ends[run].tolist(), self.boxes[run].tolist(), strict=True
        ):
            box = Box(*(round(one, 3) for one in box))
            points += [Waypoint(round(one, 3), box) for one in (time, end - 0.5)[: 1 + (end - time > _LONGEST_STEP)]]
        return tuple(points)


def nearest_true(mask: Mask) -> tuple[Run, Run]:
    """For each place, the last true one up to it and the first from it on. With none, it is that end of the array."""
    places = np.arange(len(mask))
    earlier = np.maximum.accumulate(np.where(mask, places, 0))
    return earlier, np.minimum.accumulate(np.where(mask, places, len(mask) - 1)[::-1])[::-1]


def rounded(start: float, end: float) -> Span:
    return Span(round(float(start), 3), round(float(end), 3))
