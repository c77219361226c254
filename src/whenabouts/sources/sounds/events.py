"""From the scores of each half second to the times when a sound is heard."""

from collections.abc import Iterator

import numpy as np

from whenabouts.core.types import Floats, Line, Span
from whenabouts.sources.sounds.classes import BACKGROUND, GENERAL, OVERLAID, any_sound
from whenabouts.sources.sounds.sound_file import STEP_SECONDS, Sounds

_GOES_ON = 0.06  # the score above which a sound lasts
_GAP_STEPS = 3  # two barks that are no further apart are one moment
_EVEN_STRENGTH, _SHARPNESS = 0.42, 2.2  # so that a score is about the share of such moments that are right
_LASTING = 0.1  # the share of all its steps' scores that is added to the highest
_LISTED = 0.5  # the least strength of a sound that nobody asked for
_INSIDE = 5  # a sound this many times shorter than the one around it is another, as a bark in the rain is


def occurrences(sounds: Sounds, weights: Floats, floor: float) -> Iterator[tuple[Span, float, str]]:
    """Each with the chance that it is there, and its class. `weights` say how much each class counts."""
    scores, no_rivals = sounds.scores * weights[sounds.kinds], BACKGROUND | GENERAL | OVERLAID
    rivals = sounds.scores * np.array([label not in no_rivals for label in sounds.classes])[sounds.kinds]
    curve = np.zeros(sounds.length, np.float32)
    np.maximum.at(curve, sounds.steps, scores)
    for first, stop in _runs(np.flatnonzero(curve > max(_GOES_ON, floor))):
        own = slice(*np.searchsorted(sounds.steps, (first, stop)))
        label = sounds.classes[np.bincount(sounds.kinds[own], scores[own]).argmax()]
        yield _span(first, stop), _chance(curve[first:stop], rivals[own].max()), label


def all_heard(sounds: Sounds) -> list[Line]:
    """In the order of time. A class is listed where it leads, so that one bark is not also a dog and an animal."""
    scores, found = sounds.scores * any_sound(sounds.classes)[sounds.kinds], []
    for kind in np.unique(sounds.kinds[scores >= _LISTED]):
        steps, own = sounds.steps[is_own := (sounds.kinds == kind) & (scores > 2 * _GOES_ON)], scores[is_own]
        for first, stop in _runs(steps):
            during = own[slice(*np.searchsorted(steps, (first, stop)))]
            if during.max() >= _LISTED:
                found.append((float(during.sum()), first, stop, sounds.classes[kind]))
    taken, lines = np.zeros(sounds.length, int), []  # the length of what is listed at each step
    for _, first, stop, label in sorted(found, reverse=True):
        around = 0 if label in OVERLAID else np.median(taken[first:stop])
        if not around or _INSIDE * (stop - first) < around:
            if label not in OVERLAID:
                taken[first:stop] = stop - first
            lines.append(Line(_span(first, stop), label))
    return sorted(lines, key=lambda line: line.span)


def _runs(steps: np.ndarray) -> Iterator[tuple[int, int]]:
    for run in np.split(steps, np.flatnonzero(np.diff(steps) > _GAP_STEPS + 1) + 1) if len(steps) else ():
        yield int(run[0]), int(run[-1]) + 1


def _chance(scores: Floats, rival: float) -> float:
    """Rain also sounds a little like a fire, so a class counts less where another leads it."""
    strength = (scores.max() + _LASTING * min(scores.sum(), 3)) * np.sqrt(scores.max() / max(scores.max(), rival))
    return float(1 / (1 + (_EVEN_STRENGTH / strength) ** _SHARPNESS))


def _span(first: int, stop: int) -> Span:
    return Span(first * STEP_SECONDS, stop * STEP_SECONDS)
