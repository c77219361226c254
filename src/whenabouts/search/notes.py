"""What the user must be told, so that results are not misread."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.core.errors import VideoError
from whenabouts.core.types import Moment
from whenabouts.core.wording import count, listed
from whenabouts.query.parsing import Query
from whenabouts.search.chunks import Chunk
from whenabouts.store.indexed_video import IndexedVideo


def fixed_cameras(videos: Sequence[IndexedVideo]) -> tuple[Sequence[IndexedVideo], list[str]]:
    """Those that have objects, and a note on the others."""
    if not (others := [video for video in videos if not video.has_objects]):
        return videos, []
    which = f"{others[0].path.name} was" if len(others) == 1 else f"{count(len(others), 'video')} were"
    why = 'only a fixed camera\'s video has objects. "whenabouts status" says if indexing again would add them'
    return [video for video in videos if video.has_objects], [f"{which} left out: {why}."]


def quick_passes(videos: Sequence[IndexedVideo]) -> list[str]:
    if not (quick := [video for video in videos if video.is_quick]):
        return []
    which = quick[0].path.name if len(quick) == 1 else count(len(quick), "video")
    return [f"Only a quick pass was made over {which}, so times are rough and brief events may be missed."]


def unfound_context(
    query: Query, shown: Iterable[Chunk], find: Callable[[Chunk, Query], Sequence[Moment]]
) -> list[str]:
    """The moments of "X after Y" are still given where Y was not found, since a model misses much."""
    notes, chunks = [], list(shown)
    for context in query.leaves[1:]:
        lacking = (one for one in chunks if not any(own.score >= DEFAULT_MIN_SCORE for own in find(one, context)))
        if missing := [file for chunk in lacking for file in chunk.files]:
            where = missing[0].path.name if len(missing) == 1 else f"{len(missing)} of these videos"
            risk = f'the moments there may be of "{query.main.event}" alone'
            notes.append(f'"{context.event}" was not found in {where}, so {risk}.')
    return notes


def unmeasured_camerawork(query: Query, videos: Iterable[IndexedVideo]) -> list[str]:
    def is_unmeasured(video: IndexedVideo) -> bool:
        with suppress(VideoError):  # grounding it has reported that
            return video.track().camerawork is None
        return False

    if all(style.is_size for event in query.leaves for style in event.styles):
        return []
    names = [video.path.name for video in videos if is_unmeasured(video)]
    return (
        [f'camera moves and colour are not measured in {listed(names, 3)}; "whenabouts index --force" adds that']
        if names
        else []
    )
