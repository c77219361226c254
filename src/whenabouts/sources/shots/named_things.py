"""Holds the moments of edited video to a named thing, by how like its examples their frames are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whenabouts.core.examples import NamedThing
from whenabouts.core.odds import probabilities
from whenabouts.core.types import Floats, Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.looks import looks_basis
from whenabouts.query.subjects import category
from whenabouts.sources.sameness import FAR_REACH, distances, otherness, sameness, unless_nearer
from whenabouts.sources.shots.timeline import Timeline

_AROUND_A_CHANGE = 1.5  # seconds: what leaves is seen just before that


def chances_in_frames(thing: NamedThing, timeline: Timeline, encoder: Encoder) -> Floats:
    """(frames,) that it is this one, if one of its sort is there."""
    basis = looks_basis(encoder, category(thing.sort))
    looks = timeline.vectors @ basis
    liked, unliked = (
        [distances(looks, vector[None] @ basis) for one in some for vector in (one.vector, *one.crops)]
        for some in (thing.examples.liked, thing.examples.unliked)
    )
    apart = np.min(liked, axis=0)
    return probabilities(unless_nearer(sameness(apart, FAR_REACH), apart, unliked))


def held_to(moments: Sequence[Moment], chances: Floats, timeline: Timeline, is_wanted: bool) -> list[Moment]:
    def held(moment: Moment) -> Moment:
        margin = _AROUND_A_CHANGE * (moment.span.length < 2 * _AROUND_A_CHANGE)
        first, last = np.searchsorted(timeline.edges[1:-1], [moment.start - margin + 1e-3, moment.end + margin - 1e-3])
        chance = float(chances[first : max(first, last) + 1].max())
        return replace(moment, score=round(min(moment.score, chance if is_wanted else float(otherness(chance))), 6))

    return list(map(held, moments))
