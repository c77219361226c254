"""Spans that are proposed in searches of many sizes, each with its measures and whether it is right."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from support.reel_clips import clips_of
from support.shot_queries import DOUBTFUL, RIGHT, WRONG, Asked, Captioned
from whenabouts.core.types import Span, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.library import Library
from whenabouts.query.words import content_stems
from whenabouts.sources.shots import constants, measures
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought, described, pictured
from whenabouts.sources.shots.spans import propose
from whenabouts.sources.shots.timeline import Timeline
from whenabouts.sources.shots.uncut import is_uncut, sharpened

LIBRARIES = {1: 120, 3: 30, 10: 12, 30: 5, 100: 2, 200: 2}  # how many of each size
# For each query that has an answer. The less is searched, the likelier it is that a thing is not there.
ABSENT_QUERIES = {1: 1.5, 3: 1.0, 10: 1.0, 30: 0.5, 100: 0.33, 200: 0.33}
ABSENT_IN_A_VIDEO = 1.0
FAINT_EVIDENCE, FAINT_SHARE = 8.0, 0.1  # most wrong clips are far off, so only a sample of those is measured
KINDS = "caption", "keyword", "lookalike", "picture", "near miss", "nonsense"


class Example(NamedTuple):
    measures: dict[str, float]
    sought: Sought
    searched: Searched
    is_right: bool
    weight: float
    kind: str


class Examples:
    def __init__(self, sets: Path, library: Library, encoder: Encoder) -> None:
        self._sets, self._library, self._encoder, self._rng = sets, library, encoder, np.random.default_rng(0)
        self._clips = clips_of(sets / "reels-train", library)
        captioned = Captioned(self._clips)
        captions = captioned.captions()
        self._asked = [*captions, *captioned.near_misses(captions), *captioned.keywords()]
        self._asked += [*captioned.lookalikes(), *captioned.pictures()]
        self._truths = np.stack([one.truth for one in self._asked])
        self._sought, self._measured = cache(self._make_sought), cache(self._measure)

    def __iter__(self) -> Iterator[Example]:
        yield from self._in_libraries()
        yield from self._in_reels()
        yield from self._in_activitynet()

    def _in_libraries(self) -> Iterator[Example]:
        timelines = [self._timeline(clip.track) for clip in self._clips]
        for size in (size for size, count in LIBRARIES.items() for _ in range(count)):
            chosen = self._rng.choice(len(timelines), size, replace=False)
            own = [timelines[at] for at in chosen]
            means = np.stack([one.mean_frame for one in own])
            searched = Searched.of(means, (one.scenes for one in own), [one.lengths.sum() for one in own])
            for asked in self._queries(chosen, ABSENT_QUERIES[size]):
                sought, weight = self._sought(asked.text, asked.example), _query_weight(asked, chosen)
                for timeline, truth in zip(own, asked.truth[chosen], strict=True):
                    peak = sought.curve(timeline).max()
                    share = FAINT_SHARE if truth == WRONG and peak < FAINT_EVIDENCE and size > 3 else 1
                    if truth != DOUBTFUL and self._rng.random() < share:
                        labelled = [(timeline.span(0, len(timeline.lengths)), truth)]
                        yield from self._examples(timeline, sought, searched, labelled, weight / share, asked.kind)

    def _in_reels(self) -> Iterator[Example]:
        """Whole, and a part of each."""
        for reel in sorted({clip.reel for clip in self._clips}):
            places = np.flatnonzero([clip.reel == reel for clip in self._clips])
            track = self._library.video(self._sets / "reels-train" / reel).track()
            for chosen in (places, places[: self._rng.integers(2, 8)]):
                stop = np.abs(track.edges - self._clips[chosen[-1]].span.end).argmin()
                timeline = self._timeline(Track(track.times[:stop], track.vectors[:stop], track.edges[stop], ""))
                for asked in self._queries(chosen, ABSENT_IN_A_VIDEO):
                    labelled = [(self._clips[at].span, asked.truth[at]) for at in chosen]
                    sought, weight = self._sought(asked.text, asked.example), _query_weight(asked, chosen)
                    yield from self._examples(timeline, sought, Searched.alone(timeline), labelled, weight, asked.kind)

    def _in_activitynet(self) -> Iterator[Example]:
        """Each video is of one activity. Other sentences, and things that its own do not name, are absent."""
        folder = self._sets / "activitynet"
        rows = list(map(json.loads, (folder / "labels.jsonl").read_text().splitlines()))
        others = [one for one in self._asked if one.kind == "caption" or one.truth.max() == WRONG]
        for video in sorted({row["video"] for row in rows}):
            timeline = self._timeline(self._library.video(folder / video).track())
            own = [row for row in rows if row["video"] == video]
            named = content_stems(" ".join(row["query"] for row in own))
            asked = [(row["query"], "caption", [(Span(*span), RIGHT) for span in row["spans"]]) for row in own]
            absent = (others[at] for at in self._rng.permutation(len(others))[: int(ABSENT_IN_A_VIDEO * len(own))])
            asked += [(one.text, one.kind, []) for one in absent if not content_stems(one.text) <= named]
            for text, kind, labelled in asked:
                yield from self._examples(timeline, self._sought(text), Searched.alone(timeline), labelled, 1, kind)
            yield from self._like_its_own_frames(timeline, [Span(*span) for row in own for span in row["spans"]])

    def _like_its_own_frames(self, timeline: Timeline, events: Sequence[Span]) -> Iterator[Example]:
        """All of one video looks somewhat alike. The middle frame of an event should find that event."""
        for event in events:
            sought = pictured(timeline.vectors[np.searchsorted(timeline.edges[1:-1], event.middle)], self._encoder)
            yield from self._examples(timeline, sought, Searched.alone(timeline), [(event, RIGHT)], 1, "picture")

    def _queries(self, chosen: np.ndarray, absent_each: float) -> Iterator[Asked]:
        """Those that these clips answer or nearly answer, and some that they do not."""
        truths, kinds = self._truths[:, chosen], np.array([one.kind for one in self._asked])
        is_asked = (truths == RIGHT).any(axis=1) | np.isin([one.near for one in self._asked], chosen)
        for kind in (("caption",), ("keyword", "nonsense"), ("picture",)):
            is_kind = np.isin(kinds, kind)
            absent = self._rng.permutation(np.flatnonzero(is_kind & (truths == WRONG).all(axis=1)))
            is_asked[absent[: round(absent_each * (is_asked & is_kind).sum())]] = True
        return (self._asked[at] for at in np.flatnonzero(is_asked))

    def _examples(
        self,
        timeline: Timeline,
        sought: Sought,
        searched: Searched,
        labelled: Sequence[tuple[Span, int]],
        weight: float,
        kind: str,
    ) -> Iterator[Example]:
        shared = measures.of_search(timeline.mean_frame, searched, sought, self._encoder)
        for span, own in self._measured(timeline, sought):
            truths = {truth for other, truth in labelled if span.overlap(other) >= min(span.length, other.length) / 2}
            if RIGHT in truths or DOUBTFUL not in truths:
                yield Example(own | shared, sought, searched, RIGHT in truths, weight, kind)

    def _measure(self, timeline: Timeline, sought: Sought) -> list[tuple[Span, dict[str, float]]]:
        """A clip counts once, by its best span."""
        curve, is_clip = sought.curve(timeline), timeline.lengths.sum() <= constants.CLIP_SECONDS + 1
        has_cuts = not is_uncut(timeline)
        location = curve if has_cuts else sharpened(curve, timeline.vectors)
        proposals = propose(timeline, location, constants.PROPOSAL_FLOOR, has_cuts, sides=not is_clip)
        spans = [(one.first, one.stop) for one in proposals]
        own = measures.of_spans(spans, timeline, curve, sought, self._encoder)
        rows = np.column_stack([np.broadcast_to(value, len(spans)) for value in own.values()]).tolist()
        return [(timeline.span(*span), dict(zip(own, row, strict=True))) for span, row in zip(spans, rows, strict=True)]

    def _make_sought(self, text: str, example: tuple[int, int] | None = None) -> Sought:
        if example:
            return pictured(self._clips[example[0]].track.vectors[example[1]], self._encoder)
        return described(text, self._encoder)

    def _timeline(self, track: Track) -> Timeline:
        return Timeline(track, self._encoder.background, self._encoder.logit_scale)


def _query_weight(asked: Asked, chosen: np.ndarray) -> float:
    """So that a picture with dozens of answers does not outweigh the rest. A common word is also typed more often."""
    return min(4 / max((asked.truth[chosen] == RIGHT).sum(), 1), 1) ** 0.5 if asked.example else 1
