"""Keeps each track's timeline for as long as that track is in use."""

import weakref

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import Video
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.shots.timeline import FrameStats, Timeline


class Timelines:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._by_track = encoder, dict[int, Timeline]()

    def of(self, video: Video, stats: FrameStats | None = None) -> Timeline:
        track, encoder = video.track(), self._encoder
        if track.vectors.shape[1] != encoder.width:
            raise ModelError(
                f"{video.id} has vectors of {track.vectors.shape[1]} numbers and {encoder.name} makes"
                f" {encoder.width}; name the model that made them with --encoder"
            )
        if not (timeline := self._by_track.get(id(track))):
            stats = stats if stats and len(stats.cuts) == len(track.times) else None  # or the track was just replaced
            timeline = self._by_track[id(track)] = Timeline(track, encoder.background, encoder.logit_scale, stats)
            weakref.finalize(track, self._by_track.pop, id(track), None)
        return timeline
