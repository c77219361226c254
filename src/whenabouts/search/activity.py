"""Lists what moved in the videos of fixed cameras."""

from collections.abc import Sequence
from dataclasses import dataclass

from whenabouts.core.protocols import Video
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.activity import episodes
from whenabouts.library.library import IndexedVideo
from whenabouts.search.chunks import LONG, across_boundaries, chunks_of
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.notes import fixed_cameras
from whenabouts.search.pipeline import Results
from whenabouts.search.scope import scope_of


@dataclass(frozen=True, kw_only=True)
class _Episode(Moment):
    name: str


def list_activity(videos: Sequence[IndexedVideo], encoder: Encoder, narrowing: Narrowing) -> Results:
    """In the order of time. A match's query says what moved."""
    scope = scope_of(videos, filters := narrowing.filters)
    fixed, left_out = fixed_cameras(scope.videos)

    def moving(video: Video) -> list[_Episode]:
        track = video.track()
        assert track.foreground
        found = episodes(track, track.foreground, encoder, narrowing.region)
        return [_Episode(**vars(moment), name=name) for name, moment in found]

    found = (
        (chunk, [one for one in chunk.in_picture(moving) if filters.keeps(chunk.recording, chunk.wanted, one.span)])
        for chunk in chunks_of(scope.recordings, fixed, LONG)
    )
    matches = [
        recording.match(one.name, Moment(one.span, one.score, box=one.box))
        for recording, one in across_boundaries(found, least_share=0)
    ]
    notes = [*scope.notes, *left_out, *scope.notes_on(matches)]
    return Results(sort_matches(scope.with_copies(matches), Sort.TIME), None, 0, notes, searched=len(scope.videos))
