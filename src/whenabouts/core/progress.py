from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import SEEN

# Takes a title and a unit, and gives a function of what is done and of how much.
Counting = Callable[[str, str], AbstractContextManager[Callable[[int, int], None]]]


def uncounted(title: str, unit: str) -> AbstractContextManager[Callable[[int, int], None]]:
    return nullcontext(lambda done, count: None)


@dataclass(frozen=True)
class Progress:
    """How far indexing has come: `seconds` of `video`, which is `number` of `count`."""

    video: Path
    number: int
    count: int
    seconds: float
    duration: float | None  # None if the file's header does not say
    source: str = SEEN  # the name of the source that is being indexed
    seconds_left: float | None = None  # of work on all the videos, once that can be estimated

    @property
    def is_speech(self) -> bool:
        """Whether the video is being transcribed."""
        return self.source == "said"

    @property
    def is_text(self) -> bool:
        """Whether the text on its screen is being read."""
        return self.source == "written"
