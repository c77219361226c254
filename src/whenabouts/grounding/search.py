"""Runs any grounder over many videos and merges what it finds."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence

from whenabouts.core.errors import VideoError
from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Match, Moment, Request, Span, Task
from whenabouts.grounding.asking import ask
from whenabouts.library.library import IndexedVideo


def search(
    videos: Iterable[IndexedVideo],
    query: str,
    grounder: Grounder,
    top: int,
    min_score: float,
    on_error: Callable[[VideoError], None],
) -> list[Match]:
    """The best matches. Equal scores keep the order of the videos, and the grounder's order in each."""
    request = Request((query,), Task.QUESTION if query.rstrip().endswith(("?", "\uff1f")) else Task.QUERY)

    def matches() -> Iterator[Match]:
        for video in videos:
            try:
                (answer,) = ask(grounder, video, request)
            except VideoError as error:  # such as an offline video, for a grounder that looks at pictures
                on_error(error)
                continue
            for moment in answer.moments:
                if moment.score >= min_score:
                    yield _match(video, query, moment)

    return heapq.nlargest(top, matches(), key=lambda match: match.score)


def align_steps(video: IndexedVideo, steps: Sequence[str], grounder: Grounder) -> list[Match]:
    """Each step's best guess, however low its score."""
    answers = ask(grounder, video, Request(tuple(steps), Task.ARTICLE))
    nowhere = Moment(Span(0, 0), 0.0)
    return [_match(video, step, next(iter(one.moments), nowhere)) for step, one in zip(steps, answers, strict=True)]


def _match(video: IndexedVideo, query: str, moment: Moment) -> Match:
    return Match(**vars(moment), video=video.path, query=query, video_duration=video.duration, offline=video.offline)
