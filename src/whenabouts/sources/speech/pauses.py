"""Joins the stretches that have a voice into windows, each short enough for Whisper."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from whenabouts.core.types import Floats, Span
from whenabouts.sources.speech.voice import HOP, SAMPLE_RATE, Voices

_WINDOW_HOPS, _SHORTEST_HOPS = 1450, 900  # Whisper hears 30 s at once
_BELOW_LOUD = 10 ** (-35 / 20)  # what is this far below the loud parts around it is a pause
_PAUSE_HOPS, _LEAST_SOUND_HOPS = 15, 8
_GAP_SECONDS = 0.15  # within a word


@dataclass(frozen=True)
class Window:
    """Sound with all but its voices cut out."""

    samples: Floats
    times: Floats  # (hops,) when each hop begins in the video
    is_loud: np.ndarray  # (hops,)

    def part(self, first: int, stop: int | None = None) -> "Window":
        """In hops."""
        return Window(self.samples[first * HOP : stop and stop * HOP], self.times[first:stop], self.is_loud[first:stop])

    def halves(self) -> tuple["Window", "Window"]:
        cut = _quietest(self.samples, len(self.times) // 3, 2 * len(self.times) // 3)
        return self.part(0, cut), self.part(cut)

    def sounded_span(self, first: int, stop: int) -> Span:
        """Of a word, in the video. It may have been given the pause beside it, so only its longest sound is kept."""
        first = min(first, len(self.times) - 1)
        times = self.times[first:stop][self.is_loud[first:stop]]
        sounds = np.split(times, np.flatnonzero(np.diff(times) > _GAP_SECONDS) + 1)
        longest = max(sounds, key=len) if len(times) else self.times[first : first + 1]
        return Span(round(float(longest[0]), 2), round(float(longest[-1]) + HOP / SAMPLE_RATE, 2))


def windows(blocks: Iterable[Voices]) -> Iterator[Window]:
    held, done = Window(np.zeros(0, np.float32), np.zeros(0), np.zeros(0, bool)), 0
    for samples, has_voice, _ in blocks:
        if has_voice.any():
            hops = samples.reshape(-1, HOP)[has_voice]
            level = hops.std(axis=1)
            times, is_loud = np.flatnonzero(has_voice) + done, level > _BELOW_LOUD * np.percentile(level, 95)
            new = hops.ravel(), times * HOP / SAMPLE_RATE, is_loud
            held = Window(*(np.concatenate(pair) for pair in zip(vars(held).values(), new, strict=True)))
        done += len(has_voice)
        while len(held.times) > _WINDOW_HOPS:
            cut = _quietest(held.samples, _SHORTEST_HOPS, _WINDOW_HOPS)
            yield held.part(0, cut)
            held = held.part(cut)
    if held.is_loud.sum() >= _LEAST_SOUND_HOPS:
        yield held


def _quietest(samples: Floats, first: int, stop: int) -> int:
    """The hop between those at which to end a window, so that no word is split."""
    level = samples[first * HOP : stop * HOP].reshape(-1, HOP).std(axis=1)
    return first + _PAUSE_HOPS // 2 + int(np.convolve(level, np.ones(_PAUSE_HOPS), "valid").argmin())
