"""What a search needs from a video and from a method."""

from typing import Protocol

from whenabouts.core.types import Answer, Request, Track


class Video(Protocol):
    """An indexed file, or precomputed features alone."""

    @property
    def id(self) -> str: ...

    def track(self) -> Track: ...


class Grounder(Protocol):
    def ground(self, video: Video, request: Request) -> list[Answer]:
        """One answer for each query, in order."""
        ...
