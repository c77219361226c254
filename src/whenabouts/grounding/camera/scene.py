"""Answers about what a fixed camera always sees, as when a lecturer is in view from start to end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from whenabouts.core.types import Moment
from whenabouts.grounding.camera import constants
from whenabouts.grounding.camera.description import Description
from whenabouts.grounding.camera.footage import Footage
from whenabouts.grounding.confidence import probability
from whenabouts.grounding.timeline import runs_of


def of_the_scene(moments: Iterable[Moment], footage: Footage, description: Description) -> Iterator[Moment]:
    """Moments that were found in whole frames count only as far as the sentence is true of the empty scene itself."""
    frames = description.evidence(*footage.frames)
    for moment in moments:
        first, stop = np.searchsorted(footage.edges, [moment.start + 1e-3, moment.end - 1e-3])
        inside = np.arange(max(first - 1, 0), min(max(stop, first), len(frames)))
        if footage.is_fixed[inside].mean() < 0.5:
            yield moment
            continue
        scene = footage.others.at(footage.scene_of[inside].max(keepdims=True))
        odds = [
            description.margin(*scene)[0] - constants.SCENE_MARGIN,
            description.category_odds(*scene)[0] if description.category else np.inf,
            constants.EVENT_LOGITS - (frames[inside].max() - description.evidence(*scene)[0]),
        ]
        yield replace(
            moment, score=max(round(moment.score * probability(constants.SCENE_SHARPNESS * min(odds)), 6), 1e-6)
        )


def as_place(footage: Footage, description: Description) -> Iterator[Moment]:
    """The fixed shots, by how well they fit "the road" of "nobody on the road". Whoever asks that knows the place."""
    evidence = description.evidence(*footage.others)
    for first, stop in runs_of(footage.is_fixed).tolist():
        odds = evidence[footage.scene_of[first:stop]].max() - constants.PLACE_LOGITS
        yield Moment(footage.span(first, stop), round(constants.SURE_ABSENCE * probability(odds), 6))
