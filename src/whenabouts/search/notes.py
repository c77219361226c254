"""What the user must be told, so that results are not misread."""

from collections.abc import Iterable, Sequence

from whenabouts.core.protocols import Grounder
from whenabouts.core.types import Request
from whenabouts.core.wording import count
from whenabouts.grounding.confidence import DEFAULT_MIN_SCORE
from whenabouts.language.query import Query
from whenabouts.library.library import IndexedVideo
from whenabouts.search.chunks import Chunk


def fixed_cameras(videos: Sequence[IndexedVideo]) -> tuple[Sequence[IndexedVideo], list[str]]:
    """Those that have regions, and a note on the others."""
    if not (others := [video for video in videos if not video.has_foreground]):
        return videos, []
    which = f"{others[0].path.name} was" if len(others) == 1 else f"{count(len(others), 'video')} were"
    why = 'only a fixed camera\'s video has regions. "whenabouts status" says if indexing again would add them'
    return [video for video in videos if video.has_foreground], [f"{which} left out: {why}."]


def quick_passes(videos: Sequence[IndexedVideo]) -> list[str]:
    if not (quick := [video for video in videos if video.is_quick]):
        return []
    which = quick[0].path.name if len(quick) == 1 else count(len(quick), "video")
    return [f"Only a quick pass was made over {which}, so times are rough and brief events may be missed."]


def unseen_context(query: Query, shown: Iterable[Chunk], seer: Grounder) -> list[str]:
    """The moments of "X after Y" are still given where Y was not seen, since an encoder misses much."""
    if not (temporal := query.temporal):
        return []
    request = Request((temporal.context,))
    missing = [
        file
        for chunk in shown
        if seer.ground(chunk.video, request)[0].moments[0].score < DEFAULT_MIN_SCORE
        for file in chunk.files
    ]
    if not missing:
        return []
    where = missing[0].path.name if len(missing) == 1 else f"{len(missing)} of these videos"
    return [f'"{temporal.context}" was not found in {where}, so the moments there may be of "{temporal.base}" alone.']
