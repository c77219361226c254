"""Chooses among the subtitles beside and inside a video, and makes lines of speech of their cues."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.languages import language_code, language_name
from whenabouts.core.types import Line
from whenabouts.media.probe import probe
from whenabouts.media.subtitles.inside import read_embedded, subtitle_streams
from whenabouts.media.subtitles.sidecars import Sidecar, is_list_of_moments, read_sidecar

log = logging.getLogger(__name__)

_FLASH_SECONDS = 0.05
_LEAST_READINGS = 3  # numbers in a cue of telemetry, and such cues in a file


@dataclass(frozen=True)
class _Candidate:
    name: str
    language: str | None
    is_default: bool
    file: Path | None
    read: Callable[[], list[Line]]


def read_subtitles(video: Path, sidecars: Sequence[Sidecar], asked: str | None) -> tuple[list[Line], Path | None]:
    """The lines of the best, and its file if it is one. `asked` is a language's code."""
    candidates, spoken = _files(video, sidecars), asked
    with suppress(VideoError):  # a file beside it serves all the same, and transcribing would report it
        candidates += _streams(video)
        if not spoken and any(one.language for one in candidates):
            spoken = language_code(next(iter(probe(video).languages), None))
    languages = {one.language for one in candidates}

    def rank(one: _Candidate) -> tuple[bool, ...]:
        is_foreign = bool(spoken and one.language and one.language != spoken)
        is_asked = bool(asked) and one.language == asked
        return is_foreign, not is_asked, not one.file, one.language != spoken, not one.is_default, one.language != "en"

    for one in sorted(candidates, key=rank):
        if asked and one.language and one.language != asked:
            log.warning("%s has no subtitles in %s, so its sound is transcribed", video, language_name(asked))
            break
        try:
            lines = one.read()
        except InputError as error:
            log.warning("%s; those subtitles are not used", error)
            continue
        if is_telemetry(lines):
            log.info("%s holds a camera's readings and no speech, so it is not used.", one.name)
        elif one.file and is_list_of_moments(lines):
            log.info("%s only marks the times of one sentence, so it is not used as speech.", one.name)
        elif lines:
            if not asked and one.language and one.language != spoken and (spoken or len(languages) > 1):
                log.info("Using %s, in %s; --language chooses another.", one.name, language_name(one.language))
            return unrolled(lines), one.file
    return [], None


def is_telemetry(cues: Sequence[Line]) -> bool:
    """Drones and dashcams write their settings, place and clock as subtitles."""

    def is_readings(text: str) -> bool:
        numbers = len(re.findall(r"\d+", text))
        return numbers >= _LEAST_READINGS and 2 * numbers >= len(re.findall(r"[^\W\d_]+", text))

    readings = sum(is_readings(cue.text) for cue in cues)
    return readings >= max(0.9 * len(cues), _LEAST_READINGS)


def unrolled(cues: Iterable[Line]) -> list[Line]:
    """In time order. Rolling captions show each row again above the next, and here it stands once."""
    kept, shown, shown_until = list[Line](), list[str](), 0.0
    for cue in sorted(cues, key=lambda cue: cue.span.start):
        if not (rows := [" ".join(row.split()) for row in cue.text.splitlines() if row.strip()]):
            continue
        most = len(rows) - (cue.span.length >= _FLASH_SECONDS) if cue.span.start - shown_until < _FLASH_SECONDS else 0
        repeated = max((count for count in range(1, most + 1) if rows[:count] == shown[-count:]), default=0)
        if new := rows[repeated:]:
            kept.append(Line(cue.span, " ".join(new)))
        shown, shown_until = rows, cue.span.end
    return kept


def _files(video: Path, sidecars: Sequence[Sidecar]) -> list[_Candidate]:
    """Forced subtitles translate only a few lines."""
    candidates = [
        _Candidate(str(one.path), one.language, one.is_plain, one.path, partial(read_sidecar, one.path))
        for one in sidecars
        if one.is_understood and not one.is_forced
    ]
    for one in () if candidates else sidecars:
        why = "forced subtitles have only a few lines" if one.is_forced else "its name has more than a language in it"
        log.warning("%s is not used, since %s. To use it, name it %s", one.path, why, video.stem + one.path.suffix)
    return candidates


def _streams(video: Path) -> list[_Candidate]:
    return [
        _Candidate(
            f"stream {one.index} of {video}",
            language_code(one.language),
            one.is_default,
            None,
            partial(read_embedded, video, one.index),
        )
        for one in subtitle_streams(video)
        if not one.is_forced
    ]
