"""The moments in which objects that fit a description are there, one by one, together, or in a given number."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.nms import overlaps_with
from whenabouts.core.types import Box, Floats, Moment
from whenabouts.sources.objects.paths import Paths, Run, rounded
from whenabouts.sources.shots.timeline import runs_of

_PEAK_SHARE, _LIKELY = 0.45, 0.5  # a run lasts while the chance is so near its object's best, or so high
_COUNTED = 0.75  # of the best score: a head or a reflection that was taken for someone else has less
_TOUCHING = 0.6  # seconds
_GUESSES = 30  # moments under the threshold that are kept
_FAINTEST = 1e-6
_SCENERY_SHARE = 0.85
_STEP, _SHORTEST_COUNT = 0.5, 1.5  # seconds
_SMOOTHING = 2  # steps on each side, in which someone may be hidden


@dataclass(frozen=True)
class Matches:
    """For each sighting: the chance that it fits, and from when to when it is in the part that is searched."""

    paths: Paths
    chances: Floats
    starts: Floats
    ends: Floats
    dip: float = 0.0  # seconds for which an object may fit less well, within one moment

    @cached_property
    def runs(self) -> list[tuple[float, Run]]:
        """Best first, each with its score."""
        paths, chances = self.paths, self.chances
        is_high = (chances >= np.minimum(_PEAK_SHARE * paths.most(chances), _LIKELY)) & (chances > 0)
        is_high = paths.bridged(is_high, self.dip) & (chances > 0)
        scored = [(_score(chances[run]), run) for run in paths.runs(is_high)]
        scored.sort(key=lambda one: -one[0])
        return scored[: sum(score >= DEFAULT_MIN_SCORE for score, _ in scored) + _GUESSES]

    def moment(self, score: float, run: Run) -> Moment:
        span, paths = rounded(self.starts[run[0]], self.ends[run[-1]]), self.paths
        score = max(round(score, 6), _FAINTEST)
        return Moment(span, score, box=Box.around(paths.boxes[run]), paths=(paths.waypoints(run),))

    def one_by_one(self) -> list[Moment]:
        return self._moments(self.runs)

    def for_each_object(self) -> list[Moment]:
        """One for all the times that it fits."""
        own: dict[int, list[tuple[float, Run]]] = {}
        for score, run in self.runs:
            if score >= DEFAULT_MIN_SCORE or not own:
                own.setdefault(self.paths.owners[run[0]], []).append((score, run))
        return self._moments([(some[0][0], np.sort(np.concatenate([run for _, run in some]))) for some in own.values()])

    def in_number(self, fewest: float, most: float) -> list[Moment]:
        """Where so many are there at once. "Fewer than three" needs none."""
        counts, sureness = self.counts()
        moments = []
        for first, stop in runs_of((counts >= fewest) & (counts <= most)).tolist():
            span = rounded(first * _STEP, min(stop * _STEP, self.paths.duration))
            during = [run[(self.starts[run] < span.end) & (self.ends[run] > span.start)] for _, run in self._likely]
            during = [run for run in during if len(run)]
            score = float(sureness[first:stop].mean()) * (1 if span.length >= _SHORTEST_COUNT else 0.2)
            box = Box.around(self.paths.boxes[np.concatenate(during)]) if during else None
            moments.append(Moment(span, round(score, 6), box=box, paths=tuple(map(self.paths.waypoints, during))))
        return best_first(moments)

    def counts(self) -> tuple[np.ndarray, Floats]:
        """For each step of time: how many there are, and their mean score."""
        totals = np.zeros((2, int(self.paths.duration / _STEP) + 2))
        for score, run in self._likely:
            first, stop = np.rint([self.starts[run[0]] / _STEP, self.ends[run[-1]] / _STEP]).astype(int)
            totals[:, first:stop] += np.array([[1], [score]])
        counts, scores = totals[:, : max(round(self.paths.duration / _STEP), 1)]
        around = np.lib.stride_tricks.sliding_window_view(np.pad(counts, _SMOOTHING, "edge"), 2 * _SMOOTHING + 1)
        return np.median(around, axis=1), (scores + 0.9 * (counts == 0)) / np.maximum(counts, 1)

    def at_the_peak(self) -> list[Moment]:
        """One for each that is there when the most are."""
        time = (self.counts()[0].argmax() + _SMOOTHING / 2) * _STEP
        there = (one for one in self._likely if self.starts[one[1][0]] <= time < self.ends[one[1][-1]])
        return [self.moment(*one) for one in there]

    def _moments(self, runs: list[tuple[float, Run]]) -> list[Moment]:
        """What never stirs counts only if nothing else fits: "a car" is one that passes, and not the neighbour's."""
        is_scenery = self.paths.is_scenery
        has_other = any(score >= DEFAULT_MIN_SCORE and not is_scenery[run[0]] for score, run in runs)
        kept = ((score * (_SCENERY_SHARE if is_scenery[run[0]] else 1), run) for score, run in runs)
        return best_first(self.moment(score, run) for score, run in kept if not (has_other and is_scenery[run[0]]))

    @cached_property
    def _likely(self) -> list[tuple[float, Run]]:
        best = self.runs[0][0] if self.runs else 0
        return [one for one in self.runs if one[0] >= max(DEFAULT_MIN_SCORE, _COUNTED * best)]


def together(moments: Sequence[Moment]) -> list[Moment]:
    """Those that pass and that overlap are one. A guess is kept only where there is nothing better."""
    passing = [one for one in moments if one.score >= DEFAULT_MIN_SCORE]
    overlaps, scores = overlaps_with(passing), np.array([one.score for one in passing])
    strong = (one for one in passing if one.score >= _PEAK_SHARE * scores[overlaps(one.span) > 0].max(initial=0))
    united: list[list[Moment]] = []
    end = -np.inf
    for moment in sorted(strong, key=lambda one: one.span):
        if moment.start > end + _TOUCHING:
            united.append([])
        united[-1].append(moment)
        end = max(end, moment.end)
    kept = list(map(_united, united))
    for guess in (one for one in moments if one.score < DEFAULT_MIN_SCORE):
        kept += [guess] * (not any(guess.span.overlap(one.span) for one in kept))
    return best_first(kept)


def at_the_same_time(ours: Sequence[Moment], theirs: Sequence[Moment]) -> Iterator[Moment]:
    for one in ours:
        for other in (other for other in theirs if one.span.overlap(other.span)):
            span = rounded(max(one.start, other.start), min(one.end, other.end))
            yield replace(_united([one, other]), span=span, score=min(one.score, other.score))


def best_first(moments: Iterable[Moment]) -> list[Moment]:
    return sorted(moments, key=lambda one: (-one.score, one.start))


def _united(moments: Sequence[Moment]) -> Moment:
    span = rounded(min(one.start for one in moments), max(one.end for one in moments))
    box, paths = Box.around(np.array([one.box for one in moments if one.box])), sum((one.paths for one in moments), ())
    return Moment(span, max(one.score for one in moments), box=box, paths=paths)


def _score(chances: Floats) -> float:
    """One lucky crop is not enough."""
    return float(np.sort(chances)[-max(len(chances) // 3, 2) :].mean())
