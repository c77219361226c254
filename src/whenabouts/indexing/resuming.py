"""Turns a video file into a track, going on from what was read of it before. docs/method.md has the method."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import VideoError
from whenabouts.core.files import body_hash
from whenabouts.core.types import Floats, ResumePoint, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.objects.fixed_shots import SHORTEST_SHOT, FixedShotFinder
from whenabouts.indexing.track_builder import StoppedError, TrackBuilder
from whenabouts.media.decode.earlier_reading import EarlierReading
from whenabouts.media.decode.reader import FrameReader, decoding_setting
from whenabouts.media.proxies import matching_proxy
from whenabouts.store.track_parts import head_of, joined

log = logging.getLogger(__name__)

_SAVE_SECONDS = 20.0  # of work, between two checkpoints
_SAVE_SECONDS_A_FRAME = 0.002  # more for a long track, which takes longer to write

OnProgress = Callable[[float, float | None], None]


def build_track(
    path: Path,
    encoder: Encoder,
    on_progress: OnProgress,
    earlier: Sequence[Track] = (),
    quick: bool = False,
    save_checkpoint: Callable[[Track], None] = lambda track: None,
) -> Track:
    """Those of the `earlier` tracks that are of this file, or of its beginning, save work."""
    hash_of = cache(partial(body_hash, file_of(path)))
    try:
        size = file_of(path).stat().st_size
        content = size, hash_of(size)
        usable = [one for one in earlier if (at := one.resume) and at.size <= size and hash_of(at.size) == at.hash]
    except OSError as error:
        raise VideoError(f"{path}: unreadable: {error.strerror}") from error

    def read(source: Path, earlier: Sequence[Track]) -> Track:
        return _Reading(source, content, encoder, on_progress, earlier, quick).run(save_checkpoint)

    if not quick and decoding_setting() != "all" and (proxy := matching_proxy(path)):
        with suppress(VideoError):
            of_proxy = [one for one in usable if not one.is_quick]  # a quick pass reads the video itself
            if not (track := read(proxy, of_proxy)).warnings:
                log.info("Read %s from the camera's proxy %s.", path.name, proxy.name)
                return track
    if usable:
        with suppress(VideoError):  # some files land nowhere after a seek
            return read(path, usable)
    return read(path, ())


class _Reading:
    def __init__(
        self,
        path: Path,
        content: tuple[int, str],
        encoder: Encoder,
        on_progress: OnProgress,
        earlier: Sequence[Track],
        quick: bool,
    ) -> None:
        self._content, self._quick = content, quick
        furthest = max(earlier, key=lambda one: (one.resume.start if one.resume else 0, not one.is_quick), default=None)
        self._from = (furthest and furthest.resume) or ResumePoint(0, (), *content)
        self._head = furthest and _kept_part(furthest, self._from, quick)
        known = {time: vector for track in earlier for time, vector in _last_vectors(track).items()}
        # A quick pass's frames have no say in which are chosen, so the track is that of a direct index.
        chosen = {time for one in earlier if one.resume and not one.is_quick for time in one.resume.frame_times}

        shape, start = encoder.frame_format, self._head.duration if self._head else 0.0
        seen_until = furthest.duration if furthest and not furthest.is_quick else start
        damaged_at = self._from.damaged_at  # at the old end of a recording, that was only a cut-off frame
        read = EarlierReading(start, seen_until, chosen, damaged_at if (damaged_at or 0) < seen_until - 1 else None)
        self._reader = FrameReader(path, shape.side, shape.crop_from, on_progress, read, quick)
        self._builder = TrackBuilder(self._reader, encoder, None if quick else _finder_after(self._head), known)

    def run(self, save_checkpoint: Callable[[Track], None]) -> Track:
        builder, reader = self._builder, self._reader
        while True:
            frames = len(builder.frame_times) + (len(self._head.times) if self._head else 0)
            builder.work_for(_SAVE_SECONDS + _SAVE_SECONDS_A_FRAME * frames)
            if builder.is_done:
                track = builder.track(reader.duration, reader.warnings)
                return self._with_head(track, max(reader.duration - SHORTEST_SHOT, 0))
            if builder.frame_times and not self._quick:
                save_checkpoint(self._with_head(builder.track(), builder.settled_until))
            if builder.was_stopped:
                raise StoppedError

    def _with_head(self, rest: Track, resume_at: float) -> Track:
        if self._quick:
            start, frame_times = self._from.start, [*self._from.frame_times, *self._builder.frame_times]
        else:
            start = round(max(resume_at, rest.times[0] if self._head else 0), 3)
            frame_times = self._builder.frame_times[np.searchsorted(rest.times.round(3), start) :]
        resume = ResumePoint(start, tuple(frame_times), *self._content, self._reader.first_damage)
        return replace(joined(self._head, rest) if self._head else rest, is_quick=self._quick, resume=resume)


def _kept_part(track: Track, resume: ResumePoint, quick: bool) -> Track | None:
    """A quick pass keeps all, since it would not look at those frames again."""
    if quick:
        return head_of(track, len(track.times), track.duration)
    frames = len(track.times) - len(resume.frame_times)
    return head_of(track, frames, resume.start) if frames else None


def _last_vectors(track: Track) -> dict[int, Floats]:
    times = track.resume.frame_times if track.resume else ()
    return dict(zip(times, track.vectors[len(track.vectors) - len(times) :], strict=True))


def _finder_after(head: Track | None) -> FixedShotFinder:
    if not (head and head.objects):
        return FixedShotFinder()
    is_fixed = head.objects.backgrounds >= 0
    return FixedShotFinder(float(np.diff(head.edges)[is_fixed].sum()), continues=bool(is_fixed[-1]))
