"""What a search needs from a video and from a method."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from whenabouts.core.types import Answer, Clip, Floats, Pixels, Request, Track


class Video(Protocol):
    """A video as a grounder is given it: a file, or precomputed features alone."""

    @property
    def id(self) -> str:
        """The name that tells it from the other videos."""
        ...

    @property
    def duration(self) -> float:
        """Its length in seconds."""
        ...

    def track(self) -> Track:
        """The vectors of its frames, with their times."""
        ...

    def frames(self, times: Sequence[float], longest_side: int | None = None) -> list[Pixels]:
        """The upright picture on screen at each time, shrunk to fit `longest_side`."""
        ...


@runtime_checkable
class HasFile(Protocol):
    """A video that is a file, so that it has sound and can be known by its content."""

    @property
    def path(self) -> Path: ...


@runtime_checkable
class HasFlow(Protocol):
    """A video with a second set of features, for a two-stream model."""

    @property
    def flow(self) -> Track: ...


class TextEncoder(Protocol):
    """The text half of the model that made a track."""

    def encode_text(self, sentences: Sequence[str]) -> Floats:
        """(sentences, width) unit vectors, whose products with a track's vectors are cosines."""
        ...


class VisionLanguageModel(Protocol):
    """With a clip of no frames, any chat model will do."""

    @property
    def name(self) -> str: ...

    @property
    def concurrency(self) -> int:
        """How many calls at once are worth making."""
        ...

    def ask(self, clip: Clip, prompt: str, max_tokens: int, opening: str = "", seed: int | None = None) -> str:
        """The reply, begun with `opening` if the back end allows. It is sampled only if there is a seed."""
        ...

    def agree(self, clip: Clip, question: str) -> float | None:
        """The probability of yes rather than no. None if the reply is neither."""
        ...


class Grounder(Protocol):
    """A method that finds the moments of sentences in one video."""

    def ground(self, video: Video, request: Request) -> list[Answer]:
        """One answer for each query, in order."""
        ...


class Shortlist(NamedTuple):
    videos: int
    keeps_rest: bool  # whether the other videos keep the moments that they had


@runtime_checkable
class HasShortlist(Protocol):
    """A grounder so slow that a search asks it only about the best few videos, however small the library."""

    @property
    def shortlist(self) -> Shortlist: ...
