"""YT-Temporal (Zellers et al. 2021). It has no queries, so each narrated sentence is one, at its own time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from whenabouts.core.types import Line, Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import (
    Number,
    Positive,
    parse,
    plain_name,
    read_json,
    read_json_lines,
    read_lines,
)

_SPEECH = "model: speech recognition"
_LONGEST_WORD_SECONDS = 1.0  # words have a start only, and a pause may follow


@dataclass
class _Word:
    word: str
    time: Number


@dataclass
class _Passage:
    cleanasr: str


@dataclass
class _Info:
    id: str
    duration: Positive


@dataclass
class _Record:
    info: _Info
    subtitles: list[_Word]
    denoised: list[_Passage] = field(default_factory=list)


def read(path: Path) -> Iterator[Row]:
    """The authors' JSON or JSON Lines, or TimeChat's `<video>.txt`; or a folder of those."""
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        name = Path(plain_name(file))
        if name.suffix == ".txt" and not name.name.startswith("."):
            lines = tuple(_timechat_line(place, line) for place, line in read_lines(file))
            yield from (Row(name.stem, one.text, _target(one), transcript=lines) for one in lines)
        elif name.suffix == ".jsonl":
            yield from (row for _, record in read_json_lines(file, _Record) for row in _rows(record))
        elif name.suffix == ".json" or file == path:
            yield from _rows(read_json(file, _Record))


def _timechat_line(place: str, line: str) -> Line:
    start, end, text = parse(line.split("\t", 2), tuple[Number, Number, str], place)
    return Line(Span(start, end), text)


def _rows(record: _Record) -> Iterator[Row]:
    starts = [word.time for word in record.subtitles] + [record.info.duration]
    words = tuple(
        Line(Span(start, max(start, min(following, start + _LONGEST_WORD_SECONDS))), word.word)
        for word, (start, following) in zip(record.subtitles, pairwise(starts), strict=True)
    )
    for sentence in _sentences(" ".join(passage.cleanasr for passage in record.denoised), words):
        yield Row(record.info.id, sentence.text, _target(sentence), record.info.duration, transcript=words)


def _sentences(punctuated: str, words: tuple[Line, ...]) -> Iterator[Line]:
    """Time the punctuated text, which a model has also corrected, by the words that it shares with the timed one."""
    sentences = re.split(r"(?<=[.!?])\s+", punctuated)
    tokens = [(number, _bare(token)) for number, sentence in enumerate(sentences) for token in sentence.split()]
    matcher = SequenceMatcher(None, [token for _, token in tokens], [_bare(word.text) for word in words], False)
    spans: dict[int, Span] = {}
    for token_at, word_at, size in matcher.get_matching_blocks():
        for (number, _), word in zip(tokens[token_at : token_at + size], words[word_at:], strict=False):
            spans[number] = spans.get(number, word.span).hull(word.span)
    return (Line(span, sentences[number]) for number, span in spans.items())


def _bare(word: str) -> str:
    return re.sub(r"\W", "", word.lower())


def _target(line: Line) -> Target:
    return Target((line.span,), labelled_by=_SPEECH)
