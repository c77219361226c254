"""The orders in which matches are listed."""

import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any

from whenabouts.core.errors import InputError
from whenabouts.core.types import Match


class Sort(StrEnum):
    SCORE = "score"
    TIME = "time"


def parse_sort(name: str) -> Sort:
    if name not in list(Sort):
        raise InputError(f"cannot sort by {name!r}; choose from {', '.join(Sort)}")
    return Sort(name)


def sort_matches(matches: Iterable[Match], by: Sort) -> list[Match]:
    return sorted(matches, key=lambda match: sort_key(match, by))


def sort_key(match: Match, by: Sort) -> tuple[Any, ...]:
    """By time, the videos come in the order of their paths, and each one's moments from its start to its end."""
    return (-match.score,) if by is Sort.SCORE else (_as_numbered(match.video), match.video, match.span)


def _as_numbered(path: Path) -> list[list[int | str]]:
    """So that `take 2` comes before `take 10`."""
    return [
        [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"(\d+)", part.casefold()))]
        for part in path.absolute().parts
    ]
