"""Lists what moved in the videos of fixed cameras."""

from collections.abc import Sequence

from whenabouts.core.types import Box, Match
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.activity import episodes
from whenabouts.library.library import IndexedVideo
from whenabouts.search.notes import fixed_cameras
from whenabouts.search.pipeline import Results, as_match


def list_activity(videos: Sequence[IndexedVideo], encoder: Encoder, region: Box | None) -> Results:
    """By video and time. A match's query says what moved."""
    fixed, notes = fixed_cameras(videos)
    matches: list[Match] = []
    for video in fixed:
        track = video.track()
        assert track.foreground
        matches += [as_match(video, *episode) for episode in episodes(track, track.foreground, encoder, region)]
    return Results(matches, None, 0, notes)
