from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.types import SEEN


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
