"""Lists what moved in the videos of fixed cameras."""

from collections.abc import Sequence
from dataclasses import dataclass

from whenabouts.core.protocols import Video
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.activity import episodes
from whenabouts.library.library import IndexedVideo
from whenabouts.library.recordings import recordings_of
from whenabouts.search.chunks import LONG, across_boundaries, chunks_of
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.notes import fixed_cameras
from whenabouts.search.pipeline import Results


@dataclass(frozen=True, kw_only=True)
class _Episode(Moment):
    name: str


def list_activity(videos: Sequence[IndexedVideo], encoder: Encoder, narrowing: Narrowing) -> Results:
    """In the order of time. A match's query says what moved."""
    recordings, filters = recordings_of(videos), narrowing.filters
    chosen, notes = filters.choose([file for recording in recordings for file in recording.files])
    fixed, left_out = fixed_cameras(chosen)

    def moving(video: Video) -> list[_Episode]:
        track = video.track()
        assert track.foreground
        found = episodes(track, track.foreground, encoder, narrowing.region)
        return [_Episode(**vars(moment), name=name) for name, moment in found]

    found = (
        (chunk, [one for one in chunk.in_picture(moving) if filters.keeps(chunk.recording, chunk.wanted, one.span)])
        for chunk in chunks_of(recordings, fixed, LONG)
    )
    matches = [
        recording.match(one.name, Moment(one.span, one.score, box=one.box))
        for recording, one in across_boundaries(found, least_share=0)
    ]
    return Results(sort_matches(matches, Sort.TIME), None, 0, notes + left_out, searched=len(chosen))
