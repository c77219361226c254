"""The processes that a launcher started on one job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Team:
    rank: int
    size: int
    gather: Callable[[Any], list[Any]]  # each process gives a value, and each gets them all

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def share(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.rank :: self.size]

    def wait(self) -> None:
        self.gather(None)


ALONE = Team(0, 1, lambda value: [value])
