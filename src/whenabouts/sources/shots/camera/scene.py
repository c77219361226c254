"""Answers about what a fixed camera always sees, as when a lecturer is in view from start to end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from whenabouts.core.odds import probability
from whenabouts.core.types import Moment
from whenabouts.sources.shots.camera import constants
from whenabouts.sources.shots.camera.description import Description
from whenabouts.sources.shots.camera.footage import Footage
from whenabouts.sources.shots.timeline import runs_of


def in_whole_frames(moments: Iterable[Moment], footage: Footage, description: Description) -> Iterator[Moment]:
    """The scene fills a frame, and so fits any sentence that names part of it. Whole frames count only for a reason.

    The sentence may be true of the empty scene itself. Or it may fit these frames far better than the rest, as the
    title of a slide does.
    """
    frames = description.evidence(*footage.frames)
    usual = np.median(frames)
    for moment in moments:
        first, stop = np.searchsorted(footage.edges[1:-1], [moment.start + 1e-3, moment.end - 1e-3]) + np.array([0, 1])
        best = first + frames[first:stop].argmax(axis=0, keepdims=True)
        scene = footage.others.at(footage.scene_of[first:stop].max(keepdims=True))
        # A change of the whole picture, as when a light goes out, has no region.
        is_unlike = footage.frames.vectors[best[0]] @ scene.vectors[0] < constants.SAME_VIEW_COSINE
        if footage.is_fixed[first:stop].mean() < 0.5 or (is_unlike and best[0] not in footage.frame_of):
            yield moment
            continue
        lead = frames[best][0] - description.evidence(*scene)[0]
        of_scene = min(
            description.margin(*scene)[0] - (0 if description.category else constants.SCENE_MARGIN),
            description.category_odds(*scene)[0] if description.category else np.inf,
            constants.EVENT_LOGITS - lead,
        )
        distinct = min(
            description.margin(*footage.frames.at(best))[0] - constants.DISTINCT_MARGIN,
            frames[best][0] - usual - constants.DISTINCT_LOGITS,
        )
        share = probability(constants.SCENE_SHARPNESS * max(of_scene, distinct))
        yield replace(moment, score=max(round(moment.score * share, 6), 1e-6))


def as_place(footage: Footage, description: Description) -> Iterator[Moment]:
    """The fixed shots, by how well they fit "the road" of "nobody on the road"."""
    evidence = description.evidence(*footage.others)
    for first, stop in runs_of(footage.is_fixed).tolist():
        odds = constants.SCENE_SHARPNESS * (evidence[footage.scene_of[first:stop]].max() - constants.PLACE_LOGITS)
        yield Moment(footage.span(first, stop), round(constants.SURE_ABSENCE * probability(odds), 6))
