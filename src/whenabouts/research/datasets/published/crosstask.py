"""CrossTask (Zhukov et al. 2019). A video is asked every step of its task, shown or not."""

from collections.abc import Iterator
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.types import Target
from whenabouts.research.datasets.dataset import Row, spans_of
from whenabouts.research.datasets.reading import Number, find_companion, need_companion, parse, read_lines

_TASK_LINES = 5  # id, title, URL, number of steps, steps


def read(path: Path) -> Iterator[Row]:
    """`path` is the release's folder or any file in it. `videos_val.csv` reads the validation videos alone."""
    path = path / "tasks_primary.txt" if path.is_dir() else path
    tasks = _read_tasks(need_companion(path, "tasks_primary.txt"))
    validation = set(_read_videos(find_companion(path, "videos_val.csv")))
    listed = _read_videos(path if path.name.startswith("videos") else need_companion(path, "videos.csv"))
    for task, video in dict.fromkeys(listed):
        if task not in tasks:  # a related task, which has no labels
            continue
        file = find_companion(path, f"annotations/{task}_{video}.csv")
        segments = [_segment(place, line, len(tasks[task])) for place, line in read_lines(file)] if file else []
        split = "val" if (task, video) in validation else "train"
        for number, step in enumerate(tasks[task], 1):
            spans = spans_of((start, end) for of_step, start, end in segments if of_step == number)
            quirks = () if file else ("steps of videos with no annotation file",)
            yield Row(
                video, step, Target(spans, category=task, withheld=not file), group=task, split=split, quirks=quirks
            )


def _read_tasks(path: Path) -> dict[str, list[str]]:
    lines, tasks = list(read_lines(path)), {}
    for at in range(0, len(lines), _TASK_LINES):
        block = [line.strip() for _, line in lines[at : at + _TASK_LINES]]
        if len(block) < _TASK_LINES or block[3] != str(len(block[4].split(","))):
            raise InputError(f"{lines[at][0]}: expected a task's id, title, URL, number of steps, and steps")
        tasks[block[0]] = block[4].split(",")
    return tasks


def _read_videos(path: Path | None) -> list[tuple[str, str]]:
    lines = read_lines(path) if path else ()
    return [parse(line.split(",")[:2], tuple[str, str], place) for place, line in lines]


def _segment(place: str, line: str, steps: int) -> tuple[int, float, float]:
    segment = parse(line.strip().split(","), tuple[int, Number, Number], place)
    if not 1 <= segment[0] <= steps:
        raise InputError(f"{place}: there is no step {segment[0]}; they count from 1 to {steps}")
    return segment
