"""Reads one sound stream as an unbroken run of samples, on the picture's clock."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard

from whenabouts.core.types import Floats
from whenabouts.media.container import demux, open_video
from whenabouts.media.decode.frames import Decoder

_DRIFT_SECONDS = 0.03  # timestamps that are off by less are only rounded
_JUMP_SECONDS = 10.0  # in formats whose clock may jump, a longer step is a join and no pause
_LEAD_SECONDS = 1.0  # a decoder needs a run-up after a seek
_LEFT, _RIGHT = {"FL", "BL", "SL"}, {"FR", "BR", "SR"}


def read_stream(path: Path, index: int, rate: int, channels: int, start: float, mixed: bool = True) -> Iterator[Floats]:
    """Blocks of (channels, samples) from `start`, with silence where the file has a gap.

    Unless they are `mixed`, the channels are the stream's own.
    """
    with open_video(path) as (container, picture):
        stream = next(one for one in container.streams.audio if one.index == index)
        clock = Decoder(container, picture)
        if clock.can_seek and start > _JUMP_SECONDS:
            clock.seek(start - _LEAD_SECONDS)
        for other in container.streams:
            other.discard = Discard.default if other is stream else Discard.all  # so the pictures are not even read
        given, shift, expected = round(start * rate), -clock.origin, None
        for time, samples in _blocks(container, stream, rate, channels, mixed):
            at = (expected or 0) if time is None else round((time + shift) * rate)
            if expected is not None:
                step = (at - expected) / rate
                if step < -_LEAD_SECONDS or (not clock.can_seek and step > _JUMP_SECONDS):
                    shift, step = shift - step, 0
                at = expected if abs(step) < _DRIFT_SECONDS else at
            expected = at + samples.shape[1]
            for first in range(given, at, rate):
                yield np.zeros((channels, min(rate, at - first)), np.float32)
            if expected > given:
                yield samples[:, max(given - at, 0) :]
                given = expected


def _blocks(
    container: InputContainer, stream: AudioStream, rate: int, channels: int, mixed: bool
) -> Iterator[tuple[float | None, Floats]]:
    resamplers: dict[object, av.AudioResampler] = {}  # a broadcast may change its layout midway
    for frame in _frames(container, stream):
        if (kind := (frame.format.name, frame.layout.name, frame.sample_rate)) not in resamplers:
            keeps_layout = frame.layout.nb_channels > 2 or not mixed
            layout = frame.layout if keeps_layout else "mono" if channels == 1 else "stereo"
            resamplers[kind] = av.AudioResampler("flt", layout, rate)
        for one in resamplers[kind].resample(frame):
            samples: Floats = np.nan_to_num(one.to_ndarray().astype(np.float32)).reshape(one.samples, -1).T
            if len(samples) != channels:
                samples = (_downmix(one.layout.name, channels) if mixed else _folding(len(samples), channels)) @ samples
            yield one.time, samples


def _folding(own: int, channels: int) -> Floats:
    """Channels that a stream gains midway are added to its first ones."""
    return np.eye(channels, dtype=np.float32)[:, np.arange(own) % channels]


@cache
def _downmix(layout: str, channels: int) -> Floats:
    """FFmpeg's own would drop the bass channel, and a camera's fourth microphone is often labelled as that."""
    names = [one.name for one in av.AudioLayout(layout).channels]
    sides = [(1, 0) if name in _LEFT else (0, 1) if name in _RIGHT else (0.5**0.5,) * 2 for name in names]
    weights = np.array(sides, np.float32).T
    return weights if channels == 2 else weights.sum(axis=0, keepdims=True) * 0.5**0.5


def _frames(container: InputContainer, stream: AudioStream) -> Iterator[AudioFrame]:
    with suppress(av.FFmpegError):  # the picture's reader reports damage
        for packet in demux(container, stream):
            with suppress(av.FFmpegError):
                yield from stream.decode(packet)
