"""Finds the shots that were filmed in a given way: by their size, their colour, and how the camera moves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.camerawork import unmeasured
from whenabouts.core.types import Floats, Moment, Span
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.film_terms import Style, film_terms
from whenabouts.sources.shots.timeline import Timeline, runs_of

SUREST = 0.95

_PER_LOGIT = 1.2
_SIZE_DOUBT = 2  # a power: many frames, such as titles, are of no size at all
_PAN, _ZOOM, _SHAKE, _STILL = 0.04, 0.035, 0.06, 0.008  # in fractions of the picture a second
_GREY = 0.03
_INSIDE = 0.35
_LONGEST_MOVE_FRAME = 2.5  # seconds: a frame that stands for longer is of a picture at rest
_CUT = 0.55


def chances_of(styles: Sequence[Style], timeline: Timeline, encoder: Encoder) -> Floats:
    """(frames,)"""
    own = [_of_size(one, timeline, encoder) if one.is_size else _measured(one, timeline) for one in styles]
    return np.asarray(np.minimum(np.min(own, axis=0), SUREST))


def styled(chances: Floats, timeline: Timeline, within: Span | None = None) -> Iterator[Moment]:
    """Each run of frames that fit, up to a cut. With none, the best frame."""
    first, last = (
        np.searchsorted(timeline.edges[1:-1], [within.start + 1e-3, within.end - 1e-3]) if within else (0, len(chances))
    )
    own = chances[first : max(first, last) + 1]
    for low, high in first + runs_of(own >= min(_INSIDE, own.max())):
        cuts = low + 1 + np.flatnonzero(timeline.cuts[low + 1 : high] > _CUT)
        for start, stop in zip([low, *cuts], [*cuts, high], strict=True):
            score = np.average(chances[start:stop], weights=timeline.lengths[start:stop])
            yield Moment(timeline.span(start, stop), max(round(float(score), 6), 1e-6))


def filmed_so(moments: Sequence[Moment], chances: Floats, timeline: Timeline) -> Iterator[Moment]:
    """The parts of each in which the style holds."""
    for moment in moments:
        for part in styled(chances, timeline, moment.span):
            span = Span(max(part.start, moment.start), min(part.end, moment.end))
            score = min(moment.score * min(part.score / DEFAULT_MIN_SCORE, 1), part.score**0.5)
            yield replace(moment, span=span, score=max(round(score, 6), 1e-6))


def _of_size(style: Style, timeline: Timeline, encoder: Encoder) -> Floats:
    vectors, biases = _sizes(encoder)
    odds = timeline.vectors @ vectors.T + biases
    shares = np.exp(odds - odds.max(axis=1, keepdims=True))
    of = dict(zip(film_terms()["sizes"], (shares / shares.sum(axis=1, keepdims=True)).T, strict=True))
    return np.asarray((of["face"] + of["thing"] if style is Style.CLOSE else of[style]) ** _SIZE_DOUBT)


@cache
def _sizes(encoder: Encoder) -> tuple[Floats, Floats]:
    sizes = film_terms()["sizes"].values()
    vectors = np.stack([encoder.kept_vectors(one["sentences"]).mean(axis=0) for one in sizes])
    return _PER_LOGIT * encoder.logit_scale * vectors, np.array([one["bias"] for one in sizes])


def _measured(style: Style, timeline: Timeline) -> Floats:
    camerawork = unmeasured(len(timeline.lengths)) if timeline.camerawork is None else timeline.camerawork
    pan, tilt, zoom, shake, colour = (camerawork[name].astype(float) for name in camerawork.dtype.names or ())
    if style is Style.GREY:
        return np.nan_to_num(1 - _above(colour, _GREY))
    if style is Style.SHAKY:
        return _lasting(_above(shake, _SHAKE), timeline)
    speed = np.hypot(np.hypot(pan, tilt), zoom)
    if style in (Style.STATIC, Style.MOVING):
        return _lasting(_above(speed, _PAN) if style is Style.MOVING else 1 - _above(speed, _STILL), timeline)
    kind, _, way = style.partition("_")
    own, least = {"pan": (pan, _PAN), "tilt": (tilt, _PAN), "zoom": (zoom, _ZOOM)}[kind]
    signs = {"": (1, -1), "left": (-1,), "up": (-1,), "out": (-1,)}.get(way, (1,))
    is_brief = timeline.lengths <= _LONGEST_MOVE_FRAME
    # It must be much of the motion, since a fast pan is never quite level.
    each = (_above((sign * own).clip(0), np.maximum(least, 0.45 * speed)) * is_brief for sign in signs)
    return np.asarray(np.max([_lasting(one, timeline) for one in each], axis=0))


def _above(values: Floats, limit: Floats | float) -> Floats:
    return np.asarray(1 / (1 + (limit / np.maximum(values, 1e-4)) ** 4))


def _lasting(chances: Floats, timeline: Timeline) -> Floats:
    """One frame alone may be a bump. A frame that could not be measured is like its neighbours, if they agree."""
    padded = np.pad(np.nan_to_num(chances), 1)
    filled = np.where(np.isnan(chances), np.minimum(padded[:-2], padded[2:]), chances)
    padded = np.pad(filled, 1)
    support = np.where(timeline.lengths > _LONGEST_MOVE_FRAME, filled, np.maximum(padded[:-2], padded[2:]))
    return np.asarray(filled * (0.15 + 0.85 * support))
