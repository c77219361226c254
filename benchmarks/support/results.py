"""Saves a benchmark's table in `results/`, with the command, the processor and the commit that gave it."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import archspec.cpu

FOLDER = Path(os.environ.get("BENCHMARK_RESULTS") or Path(__file__).parents[1] / "results")


@contextmanager
def table(name: str, *columns: str, is_saved: bool = True) -> Iterator[Callable[..., None]]:
    """Gives a function that adds a row. Rows are printed as they come, and saved only if the run ends well."""
    rows: list[list[str]] = []

    def row(*cells: object) -> None:
        rows.append(list(map(as_cell, cells)))
        print(markdown_row(rows[-1]), flush=True)

    print(f"\n{markdown_row(columns)}", flush=True)
    git = ["git", "-C", Path(__file__).parent, "rev-parse", "--short", "HEAD"]
    commit = subprocess.run(git, capture_output=True, text=True).stdout.strip()  # empty outside a clone
    yield row
    processor = f"{os.cpu_count()} cores of {archspec.cpu.brand_string()} ({archspec.cpu.host().name})"
    if is_saved:
        save(name, command=_command(), processor=processor, commit=commit, columns=columns, rows=rows)


def save(name: str, rows: list[list[str]], **facts: object) -> None:
    """A line for each row, so that a change reads well in a diff."""
    head = "".join(f'  "{key}": {json.dumps(value, ensure_ascii=False)},\n' for key, value in facts.items())
    body = ",\n".join(f"    {json.dumps(row, ensure_ascii=False)}" for row in rows)
    (FOLDER / f"{name}.json").write_text(f'{{\n{head}  "rows": [\n{body}\n  ]\n}}\n', encoding="utf-8")


def as_cell(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)


def markdown_row(cells: list[str] | tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


def _command() -> str:
    name = Path(sys.argv[0]).stem.replace("_", "-")  # the runner puts the benchmark's file there
    return " ".join(["python benchmarks/run.py", name, *map(_portable, sys.argv[1:])])


def _portable(argument: str) -> str:
    """A path as the docs name it."""
    if os.sep not in argument:
        return argument
    path = Path(argument)
    if (path / "reels").is_dir():
        return "SETS"
    if (path / "camera-labels.jsonl").is_file():
        return "FOOTAGE"
    if (path / "labels.jsonl").is_file():
        return f"SETS/{path.name}"
    if path.name == "labels.jsonl":
        return f"SETS/{path.parent.name}/{path.name}"
    return path.name if path.is_file() else "FOLDER"
