"""Blind grounders, which see only a video's length. A method has shown nothing until it beats them."""

from dataclasses import dataclass

from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Moment, Request, Span


@dataclass(frozen=True)
class FixedGuess:
    """Always the same fractions of the video."""

    start: float
    end: float

    def ground(self, video: Video, request: Request) -> list[Answer]:
        duration = video.track().duration
        return [Answer((Moment(Span(self.start * duration, self.end * duration), 1.0),)) for _ in request.queries]


BASELINES = {
    "whole video": FixedGuess(0, 1),
    "first 45%": FixedGuess(0, 0.45),  # annotators favour beginnings, in Charades-STA most of all
}
