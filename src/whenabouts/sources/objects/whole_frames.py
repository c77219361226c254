"""What the camera sentences tell of whole pictures: whether a category is in a frame, and what place a scene is."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whenabouts.core.odds import probability
from whenabouts.core.types import Floats, Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.objects.paths import rounded
from whenabouts.sources.objects.pictures import Pictures
from whenabouts.sources.objects.watched import Watched
from whenabouts.sources.shots.timeline import Frames, Timeline, runs_of

SURE_ABSENCE = 0.9  # what is small, far or hidden is missed

_SLOPE, _CLEAR_ODDS, _CLEAREST_FRAMES = 1.27, 3.0, 3
_MOST_AGAINST, _BRIDGED_GAP = 4.0, 4.0  # log odds for one second, and for a dip that does not end a moment
_PLACE_LOGITS, _PLACE_SLOPE = 4.0, 2.0  # an empty scene surely is a place whose name it fits by so much
_SAME_VIEW_COSINE = 0.85
_EVENT_LOGITS = 3.0  # if a frame fits so much better than its empty scene, the sentence is about an event

SUREST_CATEGORY = round(probability(_SLOPE * _CLEAR_ODDS), 6)


def category_in_frames(timeline: Timeline, category: str, encoder: Encoder) -> Iterator[Moment]:
    """Where "a person" or the like is, if the camera is not fixed."""
    odds = Pictures(timeline.vectors, encoder).category_odds(category)
    for first, stop in _best_runs(odds.clip(-_MOST_AGAINST) * timeline.lengths):
        best = min(np.sort(odds[first:stop])[-_CLEAREST_FRAMES:].mean(), _CLEAR_ODDS)
        yield Moment(timeline.span(first, stop), round(probability(_SLOPE * best), 6))


def as_place(watched: Watched, name: str) -> Iterator[Moment]:
    """The fixed shots, by how well they fit "the road" of "nobody on the road"."""
    scenes, edges, evidence = watched.paths.objects.backgrounds, watched.paths.edges, watched.crops.evidence(name)
    for first, stop in runs_of(scenes >= 0).tolist():
        odds = _PLACE_SLOPE * (evidence[scenes[first:stop]].max() - _PLACE_LOGITS)
        yield Moment(rounded(edges[first], edges[stop]), round(SURE_ABSENCE * probability(odds), 6))


def over_the_scene(watched: Watched, text: str, shot: Moment) -> Moment:
    """If the empty scene fits as well as the shot does, then what is described is there for as long as that is."""
    paths, scenes = watched.paths, watched.paths.objects.backgrounds
    first, last = np.searchsorted(paths.edges[1:-1], [shot.start + 1e-3, shot.end - 1e-3])
    in_frames = Pictures(watched.frames[first : max(last, first) + 1], watched.encoder).fit(text)
    fits = (watched.crops.fit(text)[scenes] > in_frames.max() - _EVENT_LOGITS) & (scenes >= 0)
    # Where the whole picture changes, as from slide to slide, the empty scene is only one of them.
    is_alike = np.vecdot(watched.frames, watched.crops.vectors[scenes]) > _SAME_VIEW_COSINE
    figures = (watched.votes(watched.kinds_in("person") + watched.kinds_in("vehicle")) > 0.5) & paths.travels
    is_hidden = paths.has_any(figures, paths.edges[:-1], paths.edges[1:])
    for start, stop in runs_of(fits & (is_alike | is_hidden)).tolist():
        if start <= first + in_frames.argmax() < stop:
            return replace(shot, span=shot.span.hull(rounded(paths.edges[start], paths.edges[stop])))
    return shot


def _best_runs(gains: Floats) -> list[Frames]:
    """The runs of positive gains. Two are one if the gap between them loses less than either gains, and little."""
    runs: list[Frames] = []
    worth = 0.0
    for first, stop in runs_of(gains > 0).tolist():
        gain = float(gains[first:stop].sum())
        if runs and (loss := -float(gains[runs[-1][1] : first].sum())) < min(_BRIDGED_GAP, worth, gain):
            runs[-1], worth = (runs[-1][0], stop), worth + gain - loss
        else:
            runs.append((first, stop))
            worth = gain
    return runs
