"""Mixes all of a video's sound. Cameras and screen recorders put a microphone on any stream or channel."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.media.audio.streams import read_stream
from whenabouts.media.container import open_video, sound_languages, sound_streams, stream_language

_HIGHEST_PEAK = 0.95


class SampleQueue:
    """Gives blocks of (channels, samples) in other sizes."""

    def __init__(self, blocks: Iterable[Floats], channels: int) -> None:
        self._blocks = iter(blocks)
        self._spare: Floats = np.zeros((channels, 0), np.float32)

    def take(self, count: int) -> Floats:
        """Fewer at the end."""
        parts, held = [self._spare], self._spare.shape[1]
        while held < count and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            held += block.shape[1]
        taken, self._spare = np.hsplit(np.hstack(parts), [count])
        return taken


def read_sound(path: Path, rate: int, channels: int, start: float = 0.0, language: str = "") -> Iterator[Floats]:
    """Blocks of (channels, samples) from `start`, with silence where the file has a gap. No sound gives none.

    Two languages are never mixed. If the file lacks `language`, its main one is taken.
    """
    streams = _streams(path, language)
    sources = [read_stream(path, index, rate, channels, start) for index in streams]
    yield from sources[0] if len(sources) == 1 and max(streams.values()) <= 2 else _mixed(sources, rate, channels)


def read_channels(path: Path, rate: int, count: int, language: str | None = "") -> Iterator[Floats]:
    """As `read_sound`, but with every channel of every stream apart, in blocks of `count` samples.

    With None as the language, those of all languages are read.
    """
    streams = _streams(path, language).items()
    queues = [SampleQueue(read_stream(path, index, rate, own, 0, mixed=False), own) for index, own in streams]
    while blocks := [block for queue in queues if (block := queue.take(count)).size]:
        longest = max(block.shape[1] for block in blocks)
        yield np.vstack([np.pad(block, ((0, 0), (0, longest - block.shape[1]))) for block in blocks])


def _streams(path: Path, language: str | None) -> dict[int, int]:
    """The number of channels, by the stream's index."""
    with open_video(path) as (container, _):
        languages = sound_languages(container)
        taken = ("", language if language in languages else next(iter(languages), ""))
        streams = (one for one in sound_streams(container) if language is None or stream_language(one) in taken)
        return {one.index: max(one.channels, 1) for one in streams}


def _mixed(sources: list[Iterator[Floats]], rate: int, channels: int) -> Iterator[Floats]:
    """A sum, so that a silent stream takes nothing away. It is turned down only once it would clip."""
    queues, gain = [SampleQueue(source, channels) for source in sources], 1.0
    while blocks := [block for queue in queues if (block := queue.take(rate)).size]:
        total = np.zeros((channels, max(block.shape[1] for block in blocks)), np.float32)
        for block in blocks:
            total[:, : block.shape[1]] += block
        gain = min(gain, _HIGHEST_PEAK / max(float(np.abs(total).max()), _HIGHEST_PEAK))
        yield total * gain
