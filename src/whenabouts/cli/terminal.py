"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from rich.console import Console
from rich.text import Text

from whenabouts.core.errors import VideoError
from whenabouts.core.progress import Progress
from whenabouts.core.times import format_time_left
from whenabouts.sources.registry import source_named

NOTHING_FOUND, ERROR = 1, 2
_QUIET_SECONDS = 30

# Markup is off, so that a query or a file name is never read as styling.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
_bars: list[Any] = []


def printable(value: object) -> str:
    """With control characters spelt out, so that a file name cannot drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(value))


def note(message: object) -> None:
    err.print(printable(message))


def error(message: object) -> None:
    err.print(Text.assemble(("error: ", "bold red"), printable(message)))


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def print_columns(rows: Sequence[Sequence[Text | str]], right: Sequence[int] = ()) -> None:
    """Aligned, and never wrapped or cut, so that the lines suit grep and copying."""
    cells = [[cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        for column, cell in enumerate(row):
            (cell.pad_left if column in right else cell.pad_right)(widths[column] - cell.cell_len)
        line = Text("  ").join(cell for cell in row if cell)
        line.rstrip()
        out.print(line)


def show_log(once: bool = False) -> None:
    """`once` is for a command that looks at the same folders again and again."""
    logger = logging.getLogger("whenabouts")
    logger.setLevel(logging.INFO)
    logger.handlers = [_LogLines(once)]


class _LogLines(logging.Handler):
    def __init__(self, once: bool) -> None:
        super().__init__()
        self._shown = set[str]() if once else None

    def emit(self, record: logging.LogRecord) -> None:
        if self._shown is not None:
            if record.getMessage() in self._shown:
                return
            self._shown.add(record.getMessage())
        label = "warning: " if record.levelno >= logging.WARNING else ""
        err.print(Text.assemble((label, "yellow"), printable(record.getMessage())))


class BadFiles:
    """Reports each video that cannot be read, and ends the command with an error once the rest are done."""

    def __init__(self) -> None:
        self.count = 0

    def report(self, problem: VideoError) -> None:
        self.count += 1
        error(problem)

    def exit_if_any(self) -> None:
        if self.count:
            raise typer.Exit(ERROR)


@contextmanager
def indexing_progress(has_bar: bool = True) -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal. Elsewhere a line for each video, and another now and then."""
    bar: Any = None
    has_bar &= err.is_terminal
    current, shown_at = None, 0.0

    def show(progress: Progress) -> None:
        nonlocal bar, current, shown_at
        work = source.work if (source := source_named(progress.source)) else "Indexing"
        is_another, current = (progress.video, work) != current, (progress.video, work)
        facts = [f"{progress.number} of {progress.count}"] if progress.count > 1 else []
        if progress.seconds_left is not None and (has_bar or progress.seconds_left > _QUIET_SECONDS):
            facts.append(format_time_left(progress.seconds_left))
        title = printable(f"{work} {progress.video.name}")
        title += f" ({', '.join(facts)})" if facts else ""
        if has_bar:
            bar = bar or _start_bar()
            if is_another:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(title, total=progress.duration, hides_time=work == "Indexing")
            bar.update(bar.task_ids[0], description=title, completed=progress.seconds)
        elif is_another or (progress.seconds_left and time.monotonic() - shown_at > _QUIET_SECONDS):
            shown_at = time.monotonic()
            note(title)

    try:
        yield show
    finally:
        if bar:
            bar.stop()


@contextmanager
def counting_progress(title: str, unit: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then elsewhere."""
    outer = _bars[-1] if _bars else None  # one display at a time, so inner work gets a row in it
    bar = outer or (_start_bar() if err.is_terminal else None)
    _bars.append(bar)
    task = bar.add_task(title, total=None) if bar else None
    shown_at = time.monotonic()
    first: tuple[float, int] | None = None  # a resumed job does not begin at 0

    def show(done: int, count: int) -> None:
        nonlocal shown_at, first
        began, done_before = first = first or (time.monotonic(), done)
        line, seconds = f"{title}: {done:,} of {count:,} {unit}", time.monotonic() - began
        if done > done_before and seconds > _QUIET_SECONDS:
            line += f", {format_time_left(seconds / (done - done_before) * (count - done))}"
        if bar:
            bar.update(task, description=line, completed=done, total=count, hides_time=True)
        elif time.monotonic() - shown_at > _QUIET_SECONDS:
            shown_at = time.monotonic()
            note(line)

    try:
        yield show
    finally:
        _bars.pop()
        if outer:
            outer.remove_task(task)
        elif bar:
            bar.stop()


def _start_bar() -> Any:
    from rich import progress

    class TimeLeft(progress.TimeRemainingColumn):
        def render(self, task: progress.Task) -> Text:
            return Text() if task.fields.get("hides_time") else super().render(task)  # its title has the whole job's

    title = progress.TextColumn("{task.description}", markup=False)
    columns = title, progress.BarColumn(), progress.TaskProgressColumn(), TimeLeft()
    bar = progress.Progress(*columns, console=err, transient=True, redirect_stdout=False, refresh_per_second=4)
    bar.start()
    return bar
