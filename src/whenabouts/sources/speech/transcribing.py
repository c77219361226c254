"""Transcribes the sound of a file, on whichever stream or channel the voice is."""

import logging
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from whenabouts.core.languages import language_code
from whenabouts.core.memory import giving_back_large_blocks
from whenabouts.core.types import Line
from whenabouts.media.audio.mixing import read_channels
from whenabouts.media.probe import probe
from whenabouts.sources.speech.pauses import windows
from whenabouts.sources.speech.voice import HOP, SAMPLE_RATE, Voices, find_voices

if TYPE_CHECKING:
    from whenabouts.sources.speech.whisper import Whisper

log = logging.getLogger(__name__)

_BLOCK = 30 * SAMPLE_RATE


def transcribe_sound(
    path: Path, language: str | None, whisper: Callable[[], "Whisper"], on_progress: Callable[[float], None]
) -> list[Line]:
    """A line for each word. Of streams in several languages, the first that has words is taken."""
    info, is_audible = probe(path), False

    def voices(tag: str) -> Iterator[Voices]:
        nonlocal is_audible
        blocks = (one[:, : one.shape[1] // HOP * HOP] for one in read_channels(path, SAMPLE_RATE, _BLOCK, tag))
        for number, block in enumerate(find_voices(one for one in blocks if one.size)):
            on_progress(number * _BLOCK / SAMPLE_RATE)
            is_audible |= block.is_audible
            yield block

    tags = sorted(info.languages, key=lambda tag: not language or language_code(tag) != language)
    for tag in (tags or [""]) if info.channels else ():
        with giving_back_large_blocks():
            pending = windows(voices(tag))
            first = next(pending, None)  # without a voice, Whisper is not even loaded
            if first and (words := whisper().transcribe(chain([first], pending))):
                return words
    if is_audible:
        log.warning("%s has sound, but no words were found in it", path)
    return []
