"""The orders in which matches are listed."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime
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
    """By time, the moments with a date come first. The others follow by the paths of their videos."""
    if by is Sort.SCORE:
        return (-match.score,)
    return _instant(match.recorded_at), _as_numbered(match.video), match.address, match.span


def _instant(time: date | None) -> float:
    if time is None:
        return math.inf
    return (time if isinstance(time, datetime) else datetime.combine(time, datetime.min.time())).timestamp()


def _as_numbered(path: Path) -> list[list[int | str]]:
    """So that `take 2` comes before `take 10`."""
    return [
        [int(piece) if at % 2 else piece for at, piece in enumerate(re.split(r"(\d+)", part.casefold()))]
        for part in path.absolute().parts
    ]
