"""A list of videos that are indexed in one go."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from whenabouts.store.named_videos import PathOrRecord

if TYPE_CHECKING:
    from whenabouts.indexing.read_ahead import ReadAhead


class Pass(Enum):
    """What is done for a video that has no complete track."""

    FULL = auto()
    FULL_IF_NEW = auto()  # a quick track is taken as it is
    QUICK = auto()
    AGAIN = auto()  # also for one that has


@dataclass
class Job:
    sources: Sequence[PathOrRecord]
    how: Pass
    read_ahead: "ReadAhead | None" = None  # from the first video that must be read

    def has_begun(self, track_file: Path) -> bool:
        return bool(self.read_ahead and self.read_ahead.has_begun(track_file))

    def close(self) -> None:
        if self.read_ahead:
            self.read_ahead.close()
