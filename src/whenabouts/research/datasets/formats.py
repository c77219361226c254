"""The formats by name, and what is the same for all: tasks, splits and ids."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.types import Task
from whenabouts.research.datasets import labels, spreadsheet
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.datasets.published import (
    activitynet,
    charades,
    coin,
    crosstask,
    didemo,
    hirest,
    htstep,
    nextgqa,
    queryd,
    qvhighlights,
    tacos,
    videocc,
    vitt,
    youcook2,
    yt_temporal,
)
from whenabouts.research.datasets.reading import noting_files, plain_name

Reader = Callable[[Path], Iterable[Row]]

ALL_SPLITS = "all"
OURS: dict[str, Reader] = {"jsonl": labels.read, "csv": spreadsheet.read}


def _sentences(read: Reader) -> dict[Task, Reader]:
    return {Task.QUERY: read, Task.PARAGRAPH: read}


def _paragraphs(read: Reader) -> dict[Task, Reader]:
    return {Task.PARAGRAPH: read, Task.QUERY: read}


# The first task is the default.
PUBLISHED: dict[str, Mapping[Task, Reader]] = {
    "activitynet_captions": _sentences(activitynet.read),
    "charades_cd": _sentences(charades.read_cd),
    "charades_sta": _sentences(charades.read_sta),
    "coin": _paragraphs(coin.read),
    "crosstask": {Task.ARTICLE: crosstask.read, Task.QUERY: crosstask.read},
    "didemo": {Task.QUERY: didemo.read},
    "hirest": {Task.QUERY: hirest.read_moments, Task.PARAGRAPH: hirest.read_steps},
    "htstep": {Task.ARTICLE: htstep.read, Task.QUERY: htstep.read},
    "nextgqa": {Task.QUESTION: nextgqa.read},
    "queryd": _sentences(queryd.read),
    "qvhighlights": {Task.QUERY: qvhighlights.read},
    "tacos": _sentences(tacos.read),
    "tempo_hl": {Task.QUERY: didemo.read_tempo},
    "tempo_tl": {Task.QUERY: didemo.read_tempo},
    "videocc": {Task.QUERY: videocc.read},
    "vitt": _paragraphs(vitt.read),
    "youcook2": _paragraphs(youcook2.read),
    "yt_temporal": _paragraphs(yt_temporal.read),
}

_HELD_OUT = ("test", "testing", "val_seen", "validation", "val", "dev")
_TRAINING = ("train", "training")


def read_dataset(
    path: Path, format: str | None = None, task: Task | None = None, split: str | None = None, training: bool = False
) -> Dataset:
    """Of a file with several splits, the default is the held-out one, or with `training` the training one."""
    name = format.lower().replace("-", "_") if format else own_format(path)
    if name in OURS:
        reader = OURS[name]
    elif name in PUBLISHED:
        task = task or next(iter(PUBLISHED[name]))
        if task not in PUBLISHED[name]:
            raise InputError(f"{name} has no {task} task; choose from {', '.join(PUBLISHED[name])}")
        reader = PUBLISHED[name][task]
    else:
        raise InputError(f"unknown format {format!r}; choose from {', '.join([*OURS, *PUBLISHED])}")

    try:
        with noting_files() as files:
            rows = list(_completed(reader(path), task))
    except InputError as error:
        if format or not path.is_file() or ", line 1:" not in str(error):
            raise
        raise InputError(f"{error}. If this is a published data set, name it with --format") from error
    if not rows:
        raise InputError(f"{path} has no labels")
    split = _choose_split(path, rows, split, _TRAINING if training else _HELD_OUT)
    rows = [row for row in rows if split in (None, row.split)]
    if repeated := [id_ for id_, count in Counter(row.target.id for row in rows).items() if count > 1]:
        raise InputError(f"{path}: two queries have the id {repeated[0]!r}")
    return Dataset(path, name, tuple(rows), split, name in PUBLISHED, (path, *files))


def own_format(path: Path) -> str:
    return "csv" if plain_name(path).lower().endswith((".csv", ".tsv")) else "jsonl"


def _completed(rows: Iterable[Row], task: Task | None) -> Iterator[Row]:
    """A row with no id gets `<video>#<n>`, counted from 0 within its video."""
    asked: Counter[str] = Counter()
    for row in rows:
        target = row.target if row.target.id else replace(row.target, id=f"{row.video}#{asked[row.video]}")
        asked[row.video] += 1
        yield replace(row, target=target, task=task or row.task)


def _choose_split(path: Path, rows: list[Row], asked: str | None, preferred: tuple[str, ...]) -> str | None:
    splits = sorted({row.split for row in rows if row.split})
    if asked == ALL_SPLITS or not (asked or splits):
        return None
    if asked in splits:
        return asked
    usual = [split for split in preferred if split in splits] if len(splits) > 1 else splits
    if usual and not asked:
        return usual[0]
    if not splits:
        raise InputError(f"{path} has no splits; leave out --split")
    raise InputError(f"{path}: choose a --split from {', '.join([*splits, ALL_SPLITS])}")
