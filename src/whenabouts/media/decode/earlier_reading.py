"""What is known of a file that was read before."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass


def milliseconds(time: float) -> int:
    return round(1000 * time)


@dataclass(frozen=True)
class EarlierReading:
    start: float = 0.0  # nothing before it is needed again
    seen_until: float = 0.0  # up to here, only the known frames are
    frame_times: Collection[int] = ()  # in milliseconds. A full pass chose them before, so they are chosen again.
    damaged_at: float | None = None

    def known_among(self, times: Iterable[float]) -> list[float]:
        return [time for time in times if milliseconds(time) in self.frame_times]


NOTHING_READ = EarlierReading()
