"""What a source of evidence is, beside the picture. docs/architecture.md tells how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, NamedTuple

import numpy as np

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Video
from whenabouts.core.types import Box, Line, Moment
from whenabouts.query.parsing import Query
from whenabouts.sources.bounds import Bounds
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store

OnProgress = Callable[[Progress], None]


class Setting(NamedTuple):
    """A further option of the command line, which takes a text."""

    metavar: str
    help: str
    default: str  # as the help shows it


class Source(ABC):
    """It indexes something of a video, stores that, and finds a query's moments in it."""

    name: ClassVar[str]  # in `--in`, and in a match's `sources`
    option: ClassVar[str]  # the flag and the keyword that have it indexed
    help: ClassVar[str]  # of that flag
    title: ClassVar[str]  # in the page's menus
    product: ClassVar[str]  # for messages: "a.mp4 has no ..."
    work: ClassVar[str]  # for progress: "... a.mp4"
    state: ClassVar[str]  # of a served video during that work
    settings: ClassVar[Mapping[str, Setting]] = {}
    has_words: ClassVar[bool] = False  # so quoted phrases are looked for in it, and not in the picture

    def __init__(
        self, store: Store, asked: Any = None, on_progress: OnProgress | None = None, may_be_read_only: bool = False
    ) -> None:
        """Unless `asked`, it uses only what is stored. So it does with `may_be_read_only`, if the index is that."""
        self.store, self.asked, self.on_progress, self.may_be_read_only = store, asked, on_progress, may_be_read_only

    @classmethod
    def choice(cls, flag: bool | None, **settings: str | None) -> Any:
        """The value of its keyword, from what the command line gave."""
        return flag

    @classmethod
    def download(cls, asked: Any) -> list[str]:
        """Makes its models ready for use with no network, and gives their names."""
        return []

    @abstractmethod
    def index(self, video: Video, rebuild: bool = False) -> None: ...

    @abstractmethod
    def has(self, video: Video) -> bool:
        """Whether the video is indexed for it, though nothing may have been found. If asked, that is done now."""

    @abstractmethod
    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        """Best first. A score is the chance that the moment is right."""

    def having(self, videos: Sequence[IndexedVideo]) -> list[bool]:
        """As `has`. A source can often tell of many videos at once."""

        def has(video: IndexedVideo) -> bool:
            with suppress(VideoError):  # grounding it reports that
                return self.has(video)
            return False

        return list(map(has, videos))

    def prepare(self, videos: Sequence[IndexedVideo]) -> None:
        """Puts in the catalog what `bounds` needs, so that no search waits for that."""
        return

    def bounds(self, query: Query, videos: Sequence[IndexedVideo]) -> Bounds:
        """An estimate may be too low, so a source should make some only if the library `is_large`."""

        def upper_bound(at: int) -> float:
            return max((one.score for one in self.moments(videos[at], query, None)), default=0)

        return Bounds(np.array(self.having(videos), float), upper_bound)

    def is_meant(self, query: Query) -> bool:
        """Whether the query is plainly about this source, so that the user must be told where it is not indexed."""
        return False

    def answers_alone(self, video: Video, query: Query) -> bool:
        """Whether the picture could only mislead, as a silent dog does for "a dog barks"."""
        return False

    def blind_spots(self, query: Query, videos: Sequence[IndexedVideo]) -> list[str]:
        """Notes on where it could not have found the query."""
        return []

    def lines(self, video: Video, name: str) -> list[Line]:
        """All that it has of a video, to be read. `name` is the video's, for messages."""
        raise InputError(f"what is {self.name} cannot be listed")

    def events(self, video: Video) -> Sequence[Line]:
        """What `activity` lists beside what moved."""
        return []

    def lacking(self, name: str) -> InputError:
        return InputError(f"{name} has no {self.product}; --{self.option} adds that")
