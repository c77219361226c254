"""Runs any grounder over many videos and merges what it finds."""

import heapq
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from whenabouts.core.errors import VideoError
from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Match, Moment, Request, Task
from whenabouts.grounding.skimming import Grounded, is_large, likeliest, skim_by
from whenabouts.grounding.validation import ask
from whenabouts.library.catalog import Catalog
from whenabouts.library.library import IndexedVideo

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shortlist:
    """A slow grounder's `shortlist` attribute: it is asked only about the videos that a quick one ranks highest."""

    scout: Grounder
    videos: int
    keeps_rest: bool  # whether the scout's moments stand for the other videos


def search(
    videos: Sequence[IndexedVideo],
    catalog: Catalog,
    query: str,
    grounder: Grounder,
    top: int,
    least: float,
    on_error: Callable[[VideoError], None],
) -> list[Match]:
    """The best matches. Of those that score under `least`, all but the best may be missing.

    Equal scores keep the order of the videos, and the grounder's order in each.
    """
    request = Request((query,), Task.QUESTION if query.rstrip().endswith(("?", "\uff1f")) else Task.QUERY)

    def moments_in(video: IndexedVideo, by: Grounder) -> Sequence[Moment]:
        try:
            return ask(by, video, request)[0].moments
        except VideoError as error:  # such as an offline video, for a grounder that looks at pictures
            on_error(error)
            return ()

    shortlist: Shortlist | None = getattr(grounder, "shortlist", None)
    quick = shortlist.scout if shortlist else grounder
    found: Iterable[Grounded] = ((video, moments_in(video, quick)) for video in videos)
    if is_large(videos) or (len(videos) > 1 and not shortlist):
        wanted = (max(top, shortlist.videos), 0.0) if shortlist else (top, least)  # a closer look may raise any score
        found = likeliest(videos, skim_by(quick, videos, query, catalog), *wanted, partial(moments_in, by=quick))
    if shortlist:
        if len(videos) > shortlist.videos:
            log.info("Looking closely at the likeliest %d of %d videos.", shortlist.videos, len(videos))
        found = _through_shortlist(found, shortlist, partial(moments_in, by=grounder))
    matches = (as_match(video, query, one) for video, moments in found for one in moments)
    return heapq.nlargest(top, matches, key=lambda match: match.score)


def _through_shortlist(
    scouted: Iterable[Grounded], shortlist: Shortlist, ground: Callable[[IndexedVideo], Sequence[Moment]]
) -> Iterator[Grounded]:
    best: list[tuple[float, int, IndexedVideo, Sequence[Moment]]] = []
    for place, (video, moments) in enumerate(scouted):
        heapq.heappush(best, (moments[0].score if moments else 0, -place, video, moments))
        if len(best) > shortlist.videos:
            *_, dropped, rough = heapq.heappop(best)
            yield dropped, rough if shortlist.keeps_rest else ()
    for _, _, video, rough in sorted(best, key=lambda entry: -entry[1]):
        yield video, ground(video) or (rough if shortlist.keeps_rest else ())


def as_match(video: IndexedVideo, query: str, moment: Moment) -> Match:
    where: dict[str, Any] = {"video": video.path, "video_duration": video.duration, "offline": video.offline}
    return Match(**vars(moment), **where, query=query, approximate=True)
