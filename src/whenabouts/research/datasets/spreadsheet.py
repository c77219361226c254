"""Labels as people save them from a spreadsheet: a row for each occurrence of an event."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from whenabouts.core.errors import InputError
from whenabouts.core.typed_times import decimal_marks, parse_time
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.labels import Label, to_rows
from whenabouts.research.datasets.reading import parse, read_text, split_cells

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20
_REQUIRED = ("video", "query", "start", "end")
_TIMES = ("start", "end", "contextstart", "contextend", "duration")
_NAMES = {
    "video": ("video", "videoid", "videofile", "videoname", "file", "filename", "path", "clip"),
    "query": ("query", "sentence", "description", "caption", "event", "text", "step"),
    "start": ("start", "begin", "from", "in"),
    "end": ("end", "stop", "to", "out"),
    "labelledby": ("labelledby", "labeledby"),
    # A column called "duration" is most often the event's, so the video's needs its full name.
    "duration": ("videoduration",),
    **{name: (name,) for name in ("id", "contextstart", "contextend", "enriched", "task", "group")},
}


def read(path: Path) -> Iterator[Row]:
    return to_rows(read_labels(path))


def read_labels(path: Path) -> list[tuple[str, Label]]:
    """Each with its place in the file."""
    delimiter, records = _records(path)
    marks = decimal_marks(record.get(name, "") for _, record in records for name in _TIMES)
    if delimiter == ",":
        marks = marks or {"."}

    labels: dict[tuple[str | None, ...], tuple[str, Label]] = {}
    spans: dict[tuple[str | None, ...], dict[tuple[float, float], None]] = {}  # each once, in the file's order
    for number, (place, record) in enumerate(records):
        label = parse(_fields(place, record, marks), Label, place)
        # A step may stand twice in its paragraph; elsewhere the same words are one event that recurs.
        is_step = not label.id and label.task == "paragraph"
        words = " ".join(label.query.casefold().split())
        key = (label.id, label.video, words, label.group, str(number) if is_step else None)
        first_place, first = labels.setdefault(key, (place, label))
        if bool(first.spans) != bool(label.spans):
            line = first_place.rpartition(", ")[2]
            raise InputError(f"{place}: this row and {line} disagree on whether {label.query!r} happens")
        spans.setdefault(key, {}).update(dict.fromkeys(label.spans))
    for (_, label), its_spans in zip(labels.values(), spans.values(), strict=True):
        label.spans = list(its_spans)
    return list(labels.values())


def _records(path: Path) -> tuple[str, list[tuple[str, dict[str, str]]]]:
    text = read_text(path)
    delimiter, lines_above, header = _find_header(path, text)
    rows = split_cells(path, "\n" * lines_above + text.split("\n", lines_above)[-1], delimiter)
    columns = _columns(next(rows)[0], header)
    records = []
    for place, cells in rows:
        if cells == header or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f'{place}: more cells than the header has; put text with "{delimiter}" in quotes')
        if missing := [name for name in _REQUIRED if columns[name] >= len(cells)]:
            raise InputError(
                f"{place}: the row ends before its {missing[0]} cell. Give a start and an end,"
                f' or for an absent event leave both cells empty and keep each "{delimiter}"'
            )
        records.append((place, {name: cells[at].strip() if at < len(cells) else "" for name, at in columns.items()}))
    return delimiter, records


def _find_header(path: Path, text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the number of lines above the header, and its cells."""
    missing = list(_REQUIRED)
    for number, line in enumerate(islice(text.split("\n"), _TITLE_LINES)):
        for delimiter in _DELIMITERS:
            words = {_bare(cell) for cell in line.split(delimiter)}
            absent = [name for name in _REQUIRED if words.isdisjoint(_NAMES[name])]
            if not absent:
                return delimiter, number, next(split_cells(path, line, delimiter))[1]
            missing = min(missing, absent, key=len)
    raise InputError(f"{path}, line 1: the header needs a column for each of: {', '.join(missing)}")


def _columns(place: str, header: list[str]) -> dict[str, int]:
    words = [_bare(cell) for cell in header]
    columns = {}
    for name, spellings in _NAMES.items():
        accepted = spellings[:1] if spellings[0] in words else spellings
        found = [at for at, word in enumerate(words) if word in accepted]
        if len(found) > 1:
            raise InputError(f"{place}: both {header[found[0]]!r} and {header[found[1]]!r} could be the {name} column")
        if found:
            columns[name] = found[0]
    for name in ("start", "end"):
        if unit := re.search(r"\b(ms|milli\w*|frames?|min|mins|minutes)\b", header[columns[name]].lower()):
            raise InputError(f"{place}: times must be in seconds or h:mm:ss, not {unit[0]}")
    return columns


def _bare(cell: str) -> str:
    """The letters of a title, without its unit: `Start time (s)` gives `start`."""
    letters = re.sub(r"\(.*\)|\[.*\]|[^a-z]", "", cell.lower())
    return re.sub(r"(start|end)(time)?(s|sec|secs|seconds)?$", r"\1", letters)


def _fields(place: str, record: dict[str, str], marks: set[str]) -> dict[str, Any]:
    times = {}
    for name in _TIMES:
        try:
            times[name] = parse_time(record[name], marks) if record.get(name) else None
        except ValueError as error:
            raise InputError(f'{place}: "{name}": {error}') from error
    span, context = (times["start"], times["end"]), (times["contextstart"], times["contextend"])
    if 1 in (span.count(None), context.count(None)):
        raise InputError(f"{place}: give a start and an end (the same for an instant), or neither for an absent event")
    return {
        **record,
        "spans": [] if None in span else [span],
        "context": None if None in context else context,
        "labelled_by": record.get("labelledby"),
        "duration": times["duration"],
    }
