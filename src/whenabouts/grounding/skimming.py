"""Grounds only the videos that may hold the best moments.

A grounder takes part by having `skim_library(videos, query, catalog)`, which gives a `Skim`.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Floats, Moment
from whenabouts.grounding.confidence import log_odds
from whenabouts.library.catalog import Catalog, Outline
from whenabouts.library.library import IndexedVideo
from whenabouts.library.scanning import Batch, scan

LARGE_HOURS = 8.0
UNKNOWN = np.inf  # as an estimate or a ceiling: the video must be looked at

_FEWEST_VIDEOS = 8
_FEWEST_LOOKS = 40  # to learn how far the estimates are off

Grounded = tuple[IndexedVideo, Sequence[Moment]]


@dataclass(frozen=True)
class Skim:
    """Two ways to the log odds of a video's best moment, both quicker than grounding it."""

    estimate: Callable[[], Floats]  # of all at once, which is worth it in a large library
    ceiling: Callable[[IndexedVideo], float]  # no moment scores more


def is_large(videos: Sequence[IndexedVideo]) -> bool:
    return len(videos) > _FEWEST_VIDEOS and sum(video.duration for video in videos) > LARGE_HOURS * 3600


def scanned(
    videos: Sequence[IndexedVideo],
    outlines: Mapping[Path, Outline],
    vectors: Floats,
    best_of: Callable[[Batch], Floats],
) -> Floats:
    """`best_of` gives the estimates for a batch of videos."""
    by_file = dict(zip(outlines, scan(outlines, vectors, best_of).tolist(), strict=True))
    return np.array([by_file.get(video.track_file, UNKNOWN) for video in videos])


def skim_by(grounder: Grounder, videos: Sequence[IndexedVideo], query: str, catalog: Catalog) -> Skim:
    skim: Callable[..., Skim] | None = getattr(grounder, "skim_library", None)
    return skim(videos, query, catalog) if skim else Skim(lambda: np.full(len(videos), UNKNOWN), lambda video: UNKNOWN)


def likeliest(
    videos: Sequence[IndexedVideo],
    skim: Skim,
    top: int,
    least: float,
    ground: Callable[[IndexedVideo], Sequence[Moment]],
) -> list[Grounded]:
    """Go down the ceilings, until one is under the `top` videos so far, or under both `least` and the best guess."""
    best: list[float] = []
    grounded: dict[int, Sequence[Moment]] = {}
    for ceiling, at in _by_ceiling(videos, skim):
        if best and ceiling < max(best[-1] if len(best) == top else -np.inf, min(log_odds(least), best[0])):
            break
        if at is not None:
            grounded[at] = ground(videos[at])
            best = heapq.nlargest(top, best + [log_odds(moment.score) for moment in grounded[at][:1]])
    return [(videos[at], grounded[at]) for at in sorted(grounded)]


def _by_ceiling(videos: Sequence[IndexedVideo], skim: Skim) -> Iterator[tuple[float, int | None]]:
    """The most that any video still to come may score, and the one that does if that is known yet.

    A video that has not been looked at is taken to be no further above its estimate than any so far.
    """
    waiting: list[tuple[float, int]] = []
    looks, worst = 0, -np.inf
    estimates = skim.estimate() if is_large(videos) else np.full(len(videos), UNKNOWN)
    for at in np.argsort(-estimates, kind="stable").tolist():
        estimate = estimates[at]
        unseen = UNKNOWN if looks < _FEWEST_LOOKS else estimate + worst
        while waiting and -waiting[0][0] >= unseen:
            yield -waiting[0][0], heapq.heappop(waiting)[1]
        yield unseen, None
        try:
            ceiling = skim.ceiling(videos[at])
        except VideoError:  # grounding it reports that
            ceiling = UNKNOWN
        heapq.heappush(waiting, (-ceiling, at))
        if np.isfinite([estimate, ceiling]).all():
            looks, worst = looks + 1, max(worst, ceiling - estimate)
    yield from ((-lowered, at) for lowered, at in sorted(waiting))
