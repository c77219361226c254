"""Finds the voices in all the channels of a sound with Silero's detector, and mixes only those."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_propagation, maximum_filter1d

from whenabouts.core.types import Floats
from whenabouts.encoders.voice_detector import FRAME, voice_chances

SAMPLE_RATE = 16_000
HOP = SAMPLE_RATE // 50  # the step of Whisper's own time

_RUN_UP = 16  # frames: it takes the start of any loud sound for a voice
_BEGINS, _GOES_ON = 0.3, 0.1  # lower than Silero's own 0.5, since a lost word costs more than some noise
_MARGIN_HOPS = 15
_SILENCE = 10 ** (-75 / 20)  # root mean square
_AUDIBLE = 10 ** (-50 / 20)
_USUAL_LEVEL = 0.15  # of the loud parts
_ALIKE = 0.98  # the correlation of two channels that hold the same sound


class Voices(NamedTuple):
    samples: Floats
    has_voice: NDArray[np.bool_]  # (hops,) with a margin
    is_audible: bool  # anything is, voice or not


def find_voices(blocks: Iterable[Floats]) -> Iterator[Voices]:
    """Each block is (channels, samples) in whole hops. Every voice is brought to one level, however quiet it was."""
    for block in blocks:
        levels = block.reshape(len(block), -1, HOP).std(axis=2)
        mix, has_voice = np.zeros(block.shape[1], np.float32), np.zeros(levels.shape[1], bool)
        looked_at: list[Floats] = []
        for channel, level in zip(block, levels, strict=True):
            if level.max() < _SILENCE or any(abs(np.corrcoef(channel, one)[0, 1]) > _ALIKE for one in looked_at):
                continue
            looked_at.append(channel)
            if (voiced := _voiced(_levelled(channel, level))).any():
                voice = _levelled(channel, level[voiced]) * voiced.repeat(HOP)
                mix += -voice if voice @ mix < 0 else voice  # a miswired channel would cancel the other
                has_voice |= voiced
        yield Voices(mix, has_voice, bool(levels.max() > _AUDIBLE))


def _levelled(samples: Floats, levels: Floats) -> Floats:
    loud = max(float(np.percentile(levels, 98)), float(levels.max()) / 8, _SILENCE)
    return (samples * (_USUAL_LEVEL / loud)).astype(np.float32)


def _voiced(samples: Floats) -> NDArray[np.bool_]:
    """For each hop."""
    chances = voice_chances(np.pad(samples, (_RUN_UP * FRAME, -len(samples) % FRAME), "reflect"))[_RUN_UP:]
    voiced = binary_propagation(chances > _BEGINS, mask=chances > _GOES_ON)[np.arange(0, len(samples), HOP) // FRAME]
    return np.asarray(maximum_filter1d(voiced, 2 * _MARGIN_HOPS + 1), bool)
