"""CSV and JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from whenabouts.core.addresses import file_of
from whenabouts.core.types import Match, Part

_COLUMNS = (
    "video",
    "query",
    "start",
    "end",
    "score",
    "context start",
    "context end",
    "enriched",
    "words",
    "box",
    "written",
    "sources",
    "recorded at",
    "camera",
    "continues in",
    "copies",
    "stream",
    "details",
)
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")


def as_record(match: Match, name: Callable[[Path], str | None] = lambda video: str(file_of(video))) -> dict[str, Any]:
    """`name` gives what a video is called, from its address."""

    def as_records(parts: Sequence[Part]) -> list[dict[str, Any]]:
        return [{"video": name(part.address), "start": part.span.start, "end": part.span.end} for part in parts]

    return {
        "video": name(match.address),
        "query": match.query,
        "start": match.start,
        "end": match.end,
        "score": round(match.score, 4),
        "enriched": match.enriched,
        "context": match.context and [match.context.start, match.context.end],
        "box": match.box and list(match.box),
        "written": match.written,
        "sources": list(match.sources),
        "recorded_at": match.recorded_at and match.recorded_at.isoformat(),
        "recorded_from": match.recorded_from,
        "camera": match.camera,
        **({"zone_is_guessed": match.zone_is_guessed} if match.recorded_at else {}),
        **({"time_conflict": match.time_conflict} if match.time_conflict else {}),
        **({"copies": list(filter(None, map(name, match.copies)))} if match.copies else {}),
        **({"stream": match.stream} if match.stream > 1 else {}),
        **({"parts": as_records(match.parts)} if match.parts else {}),
        **({"context_parts": as_records(match.context_parts)} if match.context_parts else {}),
        **({"words": match.words} if match.words else {}),
        **({"details": dict(match.details)} if match.details else {}),
        **({"paths": [[[time, *box] for time, box in path] for path in match.paths]} if match.paths else {}),
        **({"offline": True} if match.offline else {}),
    }


def as_json(matches: Sequence[Match]) -> str:
    return json.dumps(list(map(as_record, matches)), indent=2) + "\n"


def as_json_lines(matches: Sequence[Match]) -> str:
    return "".join(json.dumps(as_record(match)) + "\n" for match in matches)


def as_csv(matches: Sequence[Match]) -> str:
    content = io.StringIO("\ufeff")  # without the mark, Excel reads UTF-8 as something else
    content.seek(1)
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula after one.
    writer = csv.writer(content, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    for match in matches:
        context = (match.context.start, match.context.end) if match.context else ("", "")
        numbers = match.start, match.end, round(match.score, 4), *context
        texts = (
            match.enriched,
            match.words,
            match.box and " ".join(map(str, match.box)),
            match.written,
            " ".join(match.sources),
            match.recorded_at and match.recorded_at.isoformat(),
            match.camera,
            ", ".join(part.video.name for part in match.parts[1:]),
            ", ".join(str(copy.absolute()) for copy in match.copies),
        )
        details = _inert("; ".join(f"{name}: {text}" for name, text in match.details))
        writer.writerow(
            [_inert(match.video.absolute()), _inert(match.query), *numbers, *map(_inert, texts), match.stream, details]
        )
    return content.getvalue()


def _inert(value: object) -> str:
    text = str(value or "")
    return "'" + text if _FORMULA.match(text) else text
