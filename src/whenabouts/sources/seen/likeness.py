"""Search by example: finds the stretches whose frames, or whose objects, are like the given ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from whenabouts.combining.nms import nms
from whenabouts.core.examples import Examples
from whenabouts.core.protocols import Video
from whenabouts.core.types import Box, Moment, unit
from whenabouts.query.parsing import Query
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.objects.finder import SUREST, ObjectFinder
from whenabouts.sources.seen.evidence import PictureEvidence
from whenabouts.sources.shots.relevance_feedback import leaning_of, leant
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought, pictured
from whenabouts.store.indexed_video import IndexedVideo

_MOST_APART = 4  # examples that are each looked for; more are known by their mean alone


@dataclass(frozen=True)
class ImageEvidence:
    """It answers every sentence with what resembles its own examples."""

    examples: Examples
    sought: Sequence[Sought]
    picture: PictureEvidence

    @classmethod
    def of(cls, examples: Examples, picture: PictureEvidence) -> "ImageEvidence":
        vectors = [one.vector for one in examples.liked]
        each = vectors if 1 < len(vectors) <= _MOST_APART else []
        encoder = picture.grounder.encoder
        return cls(examples, [pictured(unit(one), encoder) for one in (np.sum(vectors, axis=0), *each)], picture)

    def among(self, videos: Sequence[IndexedVideo]) -> "ImageEvidence":
        return replace(self, picture=self.picture.among(videos))

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        """A fixed camera's scene is like every part of itself, so only its objects answer for a part."""
        track, grounder, liked = video.track(), self.picture.grounder, self.examples.liked
        parts = Examples(tuple(one for one in liked if len(one.crops)), self.examples.unliked)
        found = ObjectFinder(grounder.watched(track)).like(parts) if track.objects and parts.liked else []
        if track.objects and (track.objects.backgrounds >= 0).all() and all(one.is_part for one in liked):
            return found
        return nms([*found, *self._shots(video, sides=True)])

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self.picture.prepare(videos)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo], wanted: float = inf) -> Bounds:
        has_parts = any(len(one.crops) for one in self.examples.liked)
        of_objects = np.array([SUREST * (has_parts and one.has_objects) for one in videos])

        def of_shots(at: int) -> float:
            return self._shots(videos[at], sides=False)[0].score

        def upper_bound(at: int) -> float:
            return max(of_shots(at), float(of_objects[at]))

        if not is_large(videos):
            return Bounds(np.ones(len(videos)), upper_bound)
        in_frames = self.picture.scanned(self.sought, self.picture.summaries(videos), of_shots)
        of_objects = self.picture.may_have(self.examples, videos, wanted) if has_parts else of_objects
        return Bounds(np.maximum(in_frames.estimates, of_objects), upper_bound)

    def _shots(self, video: Video, sides: bool) -> list[Moment]:
        grounder, timeline = self.picture.grounder, self.picture.grounder.timeline(video)
        finder = grounder.shot_finder(video, self.picture.searched)
        found = [moment for one in self.sought for moment in finder.like(one, sides)]
        if self.examples.unliked:
            leaning = leaning_of(self.examples, "", self.picture.searched or Searched.alone(timeline), grounder.encoder)
            found = leant(found, leaning, timeline.edges, timeline.vectors)
        return nms(found)
