"""A match as columns, for `find` and `align`."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from whenabouts.cli import terminal
from whenabouts.core.photos import PHOTO_SECONDS, is_photo
from whenabouts.core.times import format_recorded, format_time
from whenabouts.core.types import SEEN, Match, Span
from whenabouts.core.wording import listed

if TYPE_CHECKING:
    from whenabouts.research.evaluation.results import Results

_STRIP_CELLS = 24


def times(span: Span) -> str:
    return f"{format_time(span.start)} - {format_time(span.end)}"


def when(match: Match) -> str:
    return "photo" if is_photo(match.video) and match.span == Span(0, PHOTO_SECONDS) else times(match.span)


def recorded(match: Match) -> Text:
    time = format_recorded(match.recorded_at) if match.recorded_at else ""
    return Text(time + " (guessed)" * (match.zone_is_guessed and "UTC" in time), "green")


def video(match: Match) -> str:
    goes_on = f" (goes on to {match.parts[-1].video.name})" if match.parts else ""
    return f"{match.address}{goes_on}" + (f" (also at {listed(match.copies, 3)})" if match.copies else "")


def context(match: Match) -> Text:
    parts = [f"{times(part.span)} in {terminal.printable(part.video.name)}" for part in match.context_parts]
    return Text(f"context {', '.join(parts) or times(match.context)}" if match.context else "", "cyan")


def box(match: Match) -> Text:
    """As `--region` takes it."""
    return Text(f"box {','.join(f'{one:.2f}' for one in match.box)}" if match.box else "", "dim")


def words(match: Match) -> Text:
    """The sources that matched, unless it was the picture alone."""
    parts = [f'{name}: "{text}"' for name, text in match.texts.items()]
    return Text(terminal.printable(", ".join([SEEN] * bool(parts and SEEN in match.sources) + parts)), "magenta")


def strip(match: Match) -> Text:
    """The video as a row of cells, with the moment and its context marked."""
    rest, context, moment = ".=#" if terminal.out.options.ascii_only else "·░█"
    cells = [(rest, "dim")] * _STRIP_CELLS
    for span, mark in ((match.context, (context, "cyan")), (match.span, (moment, "green"))):
        if span and span.end >= 0 and span.start <= match.video_duration:  # a context may be in another file
            first = min(_STRIP_CELLS - 1, int(max(span.start, 0) / match.video_duration * _STRIP_CELLS))
            stop = min(_STRIP_CELLS, max(first + 1, math.ceil(span.end / match.video_duration * _STRIP_CELLS)))
            cells[first:stop] = [mark] * (stop - first)
    return Text.assemble(*cells)


def print_results(results: "Results") -> None:
    from whenabouts.research.evaluation.table import columns, notes, table_rows

    names = columns(results)
    lines: list[list[Text | str]] = [["", *(Text(name.replace("_", " "), "bold") for name in names)]]
    for row in table_rows(results):
        is_detail = row.kind in ("interval", "section")
        cells = ["  " * is_detail + terminal.printable(row.title), *row.cells]
        lines.append([Text(cell, "dim" if is_detail else "") for cell in cells])
    terminal.print_columns(lines, right=range(1, len(names) + 1))
    for note in notes(results):
        terminal.out.print(terminal.printable(note))


def note_dates(matches: Sequence[Match]) -> None:
    if sources := sorted({match.recorded_from for match in matches if match.recorded_from}):
        guessed = [match.zone_is_guessed for match in matches if match.recorded_from]
        zones = ", and their zone is guessed" if all(guessed) else ", and some zones are guessed" * any(guessed)
        origin = " or the ".join(sources)
        terminal.note(f'Times of day are from the {origin}{zones}; "whenabouts status" has the details.')
