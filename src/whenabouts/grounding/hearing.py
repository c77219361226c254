"""Adds what is said to any grounder's answers."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Answer, Moment, Request
from whenabouts.grounding.confidence import log_odds, probability
from whenabouts.grounding.nms import nms
from whenabouts.grounding.skimming import UNKNOWN, Skim, skim_by
from whenabouts.grounding.spoken import Spoken
from whenabouts.grounding.validation import ask
from whenabouts.library.catalog import Catalog
from whenabouts.library.library import IndexedVideo
from whenabouts.library.transcript_file import Transcript
from whenabouts.library.transcripts import Transcripts

_SUPPORT = 0.5  # how much the weaker sense counts, since a narrator and the picture are not independent
_SHOWN_WORDS = 0.3  # words that score less are no reason for a match


class HearingGrounder:
    def __init__(self, grounder: Grounder, transcripts: Transcripts) -> None:
        self._grounder, self._transcripts = grounder, transcripts
        self._spoken: WeakKeyDictionary[Transcript, Spoken] = WeakKeyDictionary()
        if shortlist := getattr(grounder, "shortlist", None):
            self.shortlist = replace(shortlist, scout=HearingGrounder(shortlist.scout, transcripts))

    def ground(self, video: Video, request: Request) -> list[Answer]:
        answers = ask(self._grounder, video, request)
        if not (heard := self._heard(video, request.queries)):
            return answers
        return [replace(one, moments=fuse(one.moments, said)) for one, said in zip(answers, heard, strict=True)]

    def skim_library(self, videos: Sequence[IndexedVideo], query: str, catalog: Catalog) -> Skim:
        seen = skim_by(self._grounder, videos, query, catalog)
        if not (said := {video.id: self._best_said(video, query) for video in self._transcripts.among(videos)}):
            return seen

        def ceiling(video: IndexedVideo) -> float:
            weaker, surer = sorted((seen.ceiling(video), said.get(video.id, -np.inf)))
            if surer == UNKNOWN or weaker < log_odds(_SHOWN_WORDS):
                return surer
            return log_odds(_supported(probability(surer), probability(weaker)))

        return Skim(lambda: np.maximum(seen.estimate(), [said.get(video.id, -np.inf) for video in videos]), ceiling)

    def _best_said(self, video: Video, query: str) -> float:
        try:
            return max((log_odds(one[0].score) for one in self._heard(video, [query]) if one), default=-np.inf)
        except VideoError:  # grounding it reports that
            return UNKNOWN

    def _heard(self, video: Video, queries: Sequence[str]) -> list[list[Moment]]:
        """Empty if nothing is said in the video."""
        transcript = self._transcripts.of(video)
        if not transcript or not transcript.lines:
            return []
        spoken = self._spoken.get(transcript) or self._spoken.setdefault(transcript, Spoken(replace(transcript)))
        vectors = self._transcripts.load_encoder(transcript.sentence_model).encode_text(queries)
        return [
            nms(spoken.exact(query) + spoken.by_meaning(query, vector))
            for query, vector in zip(queries, vectors, strict=True)
        ]


def fuse(seen: Sequence[Moment], heard: Sequence[Moment]) -> tuple[Moment, ...]:
    """Where both senses find a moment, the surer gives its ends and the other raises its score."""

    def supported(moment: Moment, others: Sequence[Moment]) -> Moment:
        other = next((one for one in others if one.span.overlap(moment.span)), None)
        if other is None or other.score > moment.score or other.score < _SHOWN_WORDS:
            return moment
        return replace(moment, score=_supported(moment.score, other.score), words=moment.words or other.words)

    if not heard:
        return tuple(seen)
    return tuple(nms([*(supported(one, seen) for one in heard), *(supported(one, heard) for one in seen)]))


def _supported(surer: float, weaker: float) -> float:
    return round(1 - (1 - surer) * (1 - _SUPPORT * weaker), 6)
