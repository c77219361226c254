"""Subtitle files that lie beside a video."""

import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.languages import language_in
from whenabouts.core.text_encodings import decode_text
from whenabouts.core.types import Line, Span
from whenabouts.media.discovery.video_files import VIDEO_SUFFIXES
from whenabouts.media.subtitles.cues import parse_cues, without_tags

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")

_MAX_BYTES = 50_000_000
_SEPARATORS = ". _-(["
_PLAIN_TAGS = frozenset(
    """auto caption captions cc default full generated hearing impaired orig original sdh sub subs subtitle subtitles
    transcript""".split()
)
_FORCED_TAGS = {"forced", "foreign", "signs"}


@dataclass(frozen=True)
class Sidecar:
    path: Path
    language: str | None
    is_forced: bool
    is_plain: bool  # its name adds nothing to the video's, or only "default"
    is_understood: bool  # all that its name adds is a language or a kind of subtitles


def find_sidecars(video: Path) -> list[Sidecar]:
    """`film.srt`, `film.mp4.srt`, `film.en.srt`, `film_English (SDH).srt` and so on, in any letter case."""
    subtitles, videos = _listing(folder := os.path.dirname(video) or ".", os.stat(folder).st_mtime_ns)  # noqa: PTH116, PTH120
    stem, found = video.stem.lower(), []
    following = islice(subtitles, bisect_left(subtitles, (stem,)), None)
    for own, name in takewhile(lambda pair: pair[0].startswith(stem), following):
        rest = own.removeprefix(stem).removeprefix(video.suffix.lower())
        others = (own[: gap.start()] for gap in re.finditer(r"[\W_]|$", own) if gap.start() > len(stem))
        if rest[:1] in _SEPARATORS and rest not in VIDEO_SUFFIXES and not any(one in videos for one in others):
            sidecar = _described(video.with_name(name), rest)
            found += [sidecar] if sidecar.is_understood or rest.startswith(".") else []
    return found


def read_sidecar(path: Path) -> list[Line]:
    import pysubs2

    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is too large for subtitles")
        text = decode_text(path.read_bytes(), path)
        if path.suffix.lower() in (".srt", ".vtt"):
            lines = list(without_tags(parse_cues(text)))
        else:
            events = pysubs2.SSAFile.from_string(text, path.suffix.lower()[1:])
            shown = (one for one in events if one.is_text and one.start <= one.end)
            lines = [Line(Span(one.start / 1000, one.end / 1000), one.plaintext) for one in shown]
    except (OSError, ValueError, pysubs2.Pysubs2Error) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not any(line.text.strip() for line in lines):
        raise InputError(f"{path} has no timed line")
    return lines


def is_list_of_moments(lines: Sequence[Line]) -> bool:
    """One sentence at several times, as a search's results are exported. No speech is like that."""
    return len({line.text for line in lines}) == 1 and len({line.span for line in lines}) > 1


def _described(path: Path, tags: str) -> Sidecar:
    words = re.findall(r"[^\W_]+(?:[-_](?:[a-z]{2}|han[st]|\d{3})\b)?", tags)  # pt-br is one
    others = [word for word in words if word not in _PLAIN_TAGS and word not in _FORCED_TAGS]
    language, is_understood = language_in(others)
    is_plain = not words or "default" in words
    return Sidecar(path, language, not _FORCED_TAGS.isdisjoint(words), is_plain, is_understood)


@lru_cache(maxsize=256)
def _listing(folder: str, changed: int) -> tuple[list[tuple[str, str]], set[str]]:
    """The subtitle files' stems and names in order, and the videos' stems. `changed` is only part of the key."""
    files = [(*os.path.splitext(name.lower()), name) for name in os.listdir(folder)]  # noqa: PTH122, PTH208
    subtitles = sorted((stem, name) for stem, suffix, name in files if suffix in SUFFIXES)
    return subtitles, {stem for stem, suffix, _ in files if suffix in VIDEO_SUFFIXES}
