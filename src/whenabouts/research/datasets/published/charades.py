"""Charades-STA (Gao et al. 2017) and its re-split, Charades-CD (Yuan et al. 2021)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import (
    Ends,
    Number,
    Positive,
    find_companion,
    parse,
    read_json,
    read_lines,
    read_table,
    side_by_side,
)


@dataclass
class _Length:
    id: str
    length: Positive


@dataclass
class _CdVideo:
    video_duration: Positive
    sentences: list[str]
    timestamps: list[Ends]


def read_sta(path: Path) -> Iterator[Row]:
    tables = filter(None, (find_companion(path, f"Charades_v1_{split}.csv") for split in ("train", "test")))
    durations = {video.id: video.length for table in tables for video in read_table(table, _Length)}
    for place, line in read_lines(path):
        head, separator, sentence = line.partition("##")
        if not separator or len(head.split()) != 3:
            raise InputError(f"{place}: expected VIDEO START END##sentence")
        video, *ends = head.split()
        yield Row(video, sentence, Target((Span(*parse(ends, list[Number], place)),)), durations.get(video))


def read_cd(path: Path) -> Iterator[Row]:
    for name, video in read_json(path, dict[str, _CdVideo]).items():
        for sentence, ends in side_by_side(f"{path}: {name}", video.sentences, video.timestamps):
            yield Row(name, sentence, Target((Span(*ends),)), video.video_duration)
