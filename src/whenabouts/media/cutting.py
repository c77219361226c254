"""Cuts stretches of video into one MP4. It encodes again, since a copy can begin only on a keyframe."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.frame import VideoFrame

from whenabouts.core.errors import StorageError
from whenabouts.core.files import partial_file
from whenabouts.core.types import Span
from whenabouts.media.audio.mixing import SampleQueue, read_sound
from whenabouts.media.metadata.spherical import add_projection
from whenabouts.media.probe import VideoInfo, probe
from whenabouts.media.stills import frames_on_screen

log = logging.getLogger(__name__)

_SAMPLE_RATE = 48_000
_HIGHEST_MIXED_RATE = 60
_ROUNDING_SECONDS = 0.001
_BT709, _LIMITED_RANGE = 1, 1  # FFmpeg's numbers


@dataclass(frozen=True)
class Quality:
    crf: int
    preset: str
    longest_side: float = math.inf
    highest_rate: int = 240
    is_finished: bool = True  # with every language, and a 360° projection


FINISHED = Quality(17, "veryfast")
PREVIEW = Quality(26, "ultrafast", 854, 30, is_finished=False)


def frame_range(span: Span, info: VideoInfo) -> range:
    """The numbers of the source's frames from the one nearest the start. Even an instant has one."""
    first, stop = (max(round((time - info.first_frame) * info.rate), 0) for time in (span.start, span.end))
    return range(first, max(stop, first + 1))


def write_reel(path: Path, pieces: Sequence[tuple[Path, Span]], quality: Quality = FINISHED) -> None:
    info = {video: probe(video) for video in dict.fromkeys(video for video, _ in pieces)}
    rate = _reel_rate({one.rate for one in info.values()}, quality)
    size = _reel_size(list(info.values()), quality)
    boxes = _projection_boxes(info) if quality.is_finished else None
    languages = _reel_languages(list(info.values()))[: None if quality.is_finished else 1]
    with partial_file(path) as partial:
        try:
            options = {} if boxes else {"movflags": "faststart"}
            with av.open(f"file:{partial.absolute()}", "w", "mp4", container_options=options) as out:
                reel = _Reel(out, size, rate, quality, languages)
                for video, span in pieces:
                    reel.add(video, span, info[video])
                reel.finish()
        except av.FFmpegError as error:
            raise StorageError(f"cannot write {path}: {error.strerror}") from error
        if boxes:
            add_projection(partial, boxes)


def _reel_rate(rates: set[Fraction], quality: Quality) -> Fraction:
    """The highest, so that no piece stutters. One slow-motion piece does not make all the others as large as it."""
    limit = min(quality.highest_rate, _HIGHEST_MIXED_RATE) if len(rates) > 1 else quality.highest_rate
    return max(rate / math.ceil(rate / limit) for rate in rates)


def _reel_size(sources: list[VideoInfo], quality: Quality) -> list[int]:
    """The largest of those that are upright or not, as the first is."""
    alike = (one for one in sources if (one.height > one.width) == (sources[0].height > sources[0].width))
    lead = max(alike, key=lambda one: one.width * one.height)
    scale = min(quality.longest_side / max(lead.width, lead.height), 1)
    return [max(2, 2 * round(side * scale / 2)) for side in (lead.width, lead.height)]  # 4:2:0 needs even


def _reel_languages(sources: list[VideoInfo]) -> list[str]:
    """One for each sound track. The first, "", stands for each piece's main language."""
    others = dict.fromkeys(language for info in sources for language in info.languages[1:])
    return ["", *others] if any(info.channels for info in sources) else []


def _projection_boxes(info: dict[Path, VideoInfo]) -> bytes | None:
    projections = {one.projection for one in info.values()}
    if len(projections) == 1 and (shared := next(iter(projections))) and shared.boxes:
        return shared.boxes
    for video, one in info.items():
        if one.projection:
            cause = "the other videos have another projection" if one.projection.boxes else "it is not stitched yet"
            log.warning("%s is a 360° video, and is cut as a flat picture: %s", video, cause)
    return None


class _Reel:
    def __init__(self, container: Any, size: list[int], rate: Fraction, quality: Quality, languages: list[str]) -> None:
        self._container, self._size, self._rate = container, size, rate
        self._picture = container.add_stream("libx264", rate, {"crf": str(quality.crf), "preset": quality.preset})
        self._picture.width, self._picture.height = size
        self._picture.pix_fmt = "yuv420p"
        codec = self._picture.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = _LIMITED_RANGE
        self._sounds = {language: container.add_stream("aac", _SAMPLE_RATE, layout="stereo") for language in languages}
        for language, stream in self._sounds.items():
            stream.metadata["language"] = language or "und"
        self._frames = self._samples = 0

    def add(self, video: Path, span: Span, info: VideoInfo) -> None:
        numbers = frame_range(span, info)
        start = info.first_frame + float(numbers.start / info.rate)
        count = max(round(len(numbers) * self._rate / info.rate), 1)
        # The middle of each frame, which rounded timestamps cannot move into another.
        times = start + np.arange(count) / float(self._rate) + float(1 / (2 * max(self._rate, info.rate)))
        if span.length * info.rate >= 1:  # where the rate varies, those middles may lie in another shot
            times = times.clip(span.start + _ROUNDING_SECONDS, span.end - _ROUNDING_SECONDS)
        sounds = [SampleQueue(read_sound(video, _SAMPLE_RATE, 2, start, language), 2) for language in self._sounds]
        for converter, timed in frames_on_screen(video, times.tolist(), deinterlace=True):
            self._add_picture(converter.fit(timed.frame, *self._size))
            self._add_sound(sounds)

    def finish(self) -> None:
        for stream in (self._picture, *self._sounds.values()):
            self._container.mux(stream.encode())

    def _add_picture(self, frame: VideoFrame) -> None:
        frame.pts, frame.time_base, frame.pict_type = self._frames, 1 / self._rate, 0
        frame.duration = 1
        self._container.mux(self._picture.encode(frame))
        self._frames += 1

    def _add_sound(self, sounds: list[SampleQueue]) -> None:
        """Up to the end of the last picture, so that the two never drift apart."""
        needed = round(self._frames * _SAMPLE_RATE / self._rate) - self._samples
        for stream, sound in zip(self._sounds.values(), sounds, strict=True):
            samples, taken = np.zeros((2, needed), np.float32), sound.take(needed)
            samples[:, : taken.shape[1]] = taken
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = _SAMPLE_RATE, Fraction(1, _SAMPLE_RATE), self._samples
            self._container.mux(stream.encode(frame))
        self._samples += needed
