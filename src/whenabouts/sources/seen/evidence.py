"""The evidence of the picture, from the default grounder."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cache, partial
from math import inf

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.examples import Examples, Role
from whenabouts.core.odds import log_odds
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Box, Floats, Moment, Request
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.changes import Change
from whenabouts.query.object_query import ObjectQuery, Place, read_objects
from whenabouts.query.parsing import Query
from whenabouts.query.subjects import CATEGORY_NAMES, category, is_category
from whenabouts.sources.bounds import Bounds, is_large
from whenabouts.sources.objects.finder import CLIP_SECONDS
from whenabouts.sources.objects.paths import Mask
from whenabouts.sources.objects.places import is_shown
from whenabouts.sources.objects.prefilter import estimates
from whenabouts.sources.objects.summary import summaries_of as object_summaries
from whenabouts.sources.objects.whole_frames import SURE_ABSENCE, SUREST_CATEGORY
from whenabouts.sources.seen.grounder import OWN_SCENES, SimilarityGrounder
from whenabouts.sources.shots.prefilter.frame_scores import best_frames, scanned_vectors
from whenabouts.sources.shots.prefilter.scan import scan
from whenabouts.sources.shots.prefilter.summary import VideoSummary, summaries_of
from whenabouts.sources.shots.relevance_feedback import Leaning, leaning_of
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought, described
from whenabouts.sources.shots.styles import SUREST as SUREST_STYLE
from whenabouts.store.catalog import Catalog
from whenabouts.store.indexed_video import IndexedVideo

_FEWEST_CHECKED, _MOST_CHECKED = 16, 200  # videos
_CHECKED_SHARE, _CHECKED_HOURS = 0.05, (6, 20)
_SAMPLED_VIDEOS = 1000  # so many tell what a library is like


class PictureEvidence:
    def __init__(self, load_encoder: Callable[[], Encoder], catalog: Catalog) -> None:
        """The encoder is loaded only if this source is asked, which `eval` does not do for another model."""
        self._grounder, self._catalog = cache(lambda: SimilarityGrounder(load_encoder())), catalog
        self.searched: Searched | None = None
        self._known: tuple[Sequence[IndexedVideo], list[VideoSummary | None]] | None = None

    @property
    def grounder(self) -> SimilarityGrounder:
        return self._grounder()

    def among(self, videos: Sequence[IndexedVideo]) -> "PictureEvidence":
        """One whose scores are for a search of all these."""
        if len(videos) == 1 or not (read := list(filter(None, summaries := self.summaries(videos)))):
            return self
        some, bound = read[:: -(-len(read) // _SAMPLED_VIDEOS)], copy(self)
        means = np.frombuffer(b"".join([one.mean for one in some]), np.float32).reshape(len(some), -1)
        searched = Searched.of(means, (one.frame_stats().scenes for one in some), [one.duration for one in some])
        bound.searched, bound._known = replace(searched, seconds=sum(one.duration for one in read)), (videos, summaries)
        return bound

    def ground(self, video: Video, request: Request) -> list[Answer]:
        return self.grounder.ground(video, request)

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        return self.grounder.moments(video, query, region, self.searched)

    def shows(self, video: IndexedVideo, place: Place) -> bool:
        """Whether a fixed camera's video is known to have that place in view."""
        with suppress(VideoError):  # the search has reported it
            return bool((track := video.track()).objects) and is_shown(self.grounder.watched(track), place)
        return False

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        self.summaries(videos)
        object_summaries(videos, self.grounder.watched, self._catalog)

    def summaries(self, videos: Sequence[IndexedVideo]) -> list[VideoSummary | None]:
        if self._known and self._known[0] == videos:
            return self._known[1]
        return summaries_of(videos, self.grounder.encoder, self._catalog)

    def bounds(self, query: Query, videos: Sequence[IndexedVideo], wanted: float = inf) -> Bounds:
        """So many moments are `wanted`."""
        summaries = self.summaries(videos) if is_large(videos) else []

        @cache
        def upper_bound(at: int) -> float:
            stats = summary.frame_stats() if summaries and (summary := summaries[at]) else None
            return self.grounder.upper_bound(videos[at], query, stats, self.searched)

        def once(scores: Floats) -> Bounds:
            """Nothing is quicker for objects than grounding them."""
            return Bounds(scores, lambda at: float(scores[at]) if videos[at].has_objects else upper_bound(at))

        main = query.main  # a context can only lower a score
        examples = main.feedback.examples if main.feedback else None
        if not summaries:
            return once(np.ones(len(videos)))
        # No scan can tell of this, but most videos reach the highest score that there is, which ends the search.
        if main.is_only_style:
            return Bounds(np.full(len(videos), SUREST_STYLE), upper_bound)
        if main.exclusion and not main.exclusion.wanted:
            return once(np.full(len(videos), SURE_ABSENCE))
        text = main.exclusion.wanted if main.exclusion else main.change.state if main.change else main.event
        change = None if main.exclusion else main.change
        named = next((thing.examples for thing, role in main.mentions if role is Role.SUBJECT), None)
        of_objects, needs_frames = self._of_objects(read_objects(text, main.is_literal), change, videos, wanted, named)
        if main.exclusion and not category(text):  # it may be the place that a camera looks at
            of_objects = np.array([SURE_ABSENCE * one.has_objects for one in videos])
        if is_category(main.change.state if main.change and (main.is_question or main.change.is_bare) else main.event):
            return once(np.maximum(of_objects, SUREST_CATEGORY * needs_frames))
        events = {text} if main.exclusion else {query.event, main.event, text}
        sought = [described(one, self.grounder.encoder) for one in sorted(events)]

        def of_shots(at: int) -> float:
            if not videos[at].has_objects or examples:
                return upper_bound(at)
            return self.grounder.shot_finder(videos[at], self.searched).best_score(main)

        if len(places := np.flatnonzero(needs_frames)):
            searched, encoder = self.searched, self.grounder.encoder
            leaning = leaning_of(examples, main.words_to_see, searched, encoder) if examples and searched else None
            in_frames = self.scanned(sought, [summaries[at] for at in places], lambda at: of_shots(places[at]), leaning)
            of_objects[places] = np.maximum(of_objects[places], in_frames.estimates)
        return once(of_objects)

    def may_have(self, examples: Examples, videos: Sequence[IndexedVideo], wanted: float) -> Floats:
        """An estimate for each video, of an object that is what the examples show."""
        words = next((CATEGORY_NAMES[one.category] for one in examples.liked if one.category), "a thing")
        return self._of_objects(ObjectQuery(words, words), None, videos, wanted, examples)[0]

    def _of_objects(
        self,
        query: ObjectQuery,
        change: Change | None,
        videos: Sequence[IndexedVideo],
        wanted: float,
        like: Examples | None,
    ) -> tuple[Floats, Mask]:
        """An estimate for each video, and whether its whole frames may answer too."""
        summaries = object_summaries(videos, self.grounder.watched, self._catalog)
        found, needs_frames = np.array([float(one.has_objects) for one in videos]), np.ones(len(videos), bool)
        if places := [at for at, one in enumerate(summaries) if one]:
            own, read = [videos[at] for at in places], list(filter(None, summaries))
            found[places] = estimates(query, own, read, self.grounder.encoder, wanted, change, like)
            if category(query.looks):
                is_varied = bool(self.searched and self.searched.scenes > OWN_SCENES) and not is_category(query.text)
                is_clip = np.array([one.duration < CLIP_SECONDS for one in own])
                needs_frames[places] = ~np.array([one.is_always_fixed for one in read], bool) | is_varied & is_clip
        return found, needs_frames

    def scanned(
        self,
        sought: Sequence[Sought],
        summaries: Sequence[VideoSummary | None],
        upper_bound: Callable[[int], float],
        leaning: Leaning | None = None,
    ) -> Bounds:
        """A scan's log odds are raised by the most that they fell short on its best videos."""
        encoder, searched = self.grounder.encoder, self.searched
        if not searched:
            return Bounds(np.ones(len(summaries)), upper_bound)
        score = partial(best_frames, sought=sought, searched=searched, encoder=encoder, leaning=leaning)
        rough, shortfalls = scan(summaries, scanned_vectors(sought, encoder, leaning), score), []
        best = [at for at in np.argsort(-rough, kind="stable") if np.isfinite(rough[at])]
        hours = np.cumsum([0, *(one.duration / 3600 for at in best if (one := summaries[at]))])
        most = np.clip(_CHECKED_SHARE * sum(one.duration for one in summaries if one) / 3600, *_CHECKED_HOURS)
        for at in best[: np.clip(np.searchsorted(hours, most), _FEWEST_CHECKED, _MOST_CHECKED)]:
            with suppress(VideoError):
                shortfalls.append(log_odds(upper_bound(int(at))) - rough[at])
        return Bounds(np.asarray(1 / (1 + np.exp(-(rough + max(shortfalls, default=0))))), upper_bound)
