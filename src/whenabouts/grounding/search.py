"""Runs any grounder over many videos and merges what it finds."""

import heapq
from collections.abc import Iterable, Iterator

from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Match, Request
from whenabouts.library.library import IndexedVideo


def search(videos: Iterable[IndexedVideo], query: str, grounder: Grounder, top: int, min_score: float) -> list[Match]:
    """The best matches. Equal scores keep the order of the videos, and the grounder's order in each."""

    def matches() -> Iterator[Match]:
        for video in videos:
            (answer,) = grounder.ground(video, Request((query,)))
            duration = video.track().duration
            for moment in answer.moments:
                if moment.score >= min_score:
                    yield Match(
                        **vars(moment),
                        video=video.path,
                        query=query,
                        video_duration=duration,
                        offline=video.offline,
                    )

    return heapq.nlargest(top, matches(), key=lambda match: match.score)
