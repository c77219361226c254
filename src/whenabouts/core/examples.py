"""What a user has pointed at: pictures and moments as examples, verdicts on moments, and things with names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from math import inf
from pathlib import Path
from typing import NamedTuple

from whenabouts.core.types import Box, Floats, Span, unit


class Spot(NamedTuple):
    """A stretch of a video, and perhaps a part of its picture."""

    video: Path
    span: Span
    box: Box | None = None


@dataclass(frozen=True, eq=False)
class Example:
    picture: Floats  # (width,) of all that is seen there
    crops: Floats  # (any, width) of the object that it is about; none for a scene
    category: str | None = None  # of that object
    is_part: bool = False  # only its object is meant, and not the scene

    @property
    def vector(self) -> Floats:
        """Of what is meant."""
        return unit(self.crops.mean(axis=0)) if self.is_part else self.picture


@dataclass(frozen=True, eq=False)
class Examples:
    liked: tuple[Example, ...] = ()
    unliked: tuple[Example, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.liked or self.unliked)

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(self.liked + other.liked, self.unliked + other.unliked)


class Verdict(NamedTuple):
    spot: Spot
    is_right: bool


WHOLE_VIDEO = Span(0, inf)  # is wrong, where the event is absent


@dataclass(frozen=True, eq=False)
class Feedback:
    """What is known of one query's answers."""

    examples: Examples = field(default_factory=Examples)
    verdicts: Mapping[str, tuple[Verdict, ...]] = field(default_factory=dict)  # by the video's real path


@dataclass(frozen=True, eq=False)
class NamedThing:
    name: str
    sort: str  # with its article: "a dog"
    examples: Examples


class Role(Enum):
    SUBJECT = auto()  # "Rex sleeps"
    OTHER_THAN = auto()  # "a dog that is not Rex"
    COMPANION = auto()  # "a man with Rex"
    LEFT_OUT = auto()  # "the sofa without Rex"


class Mention(NamedTuple):
    thing: NamedThing
    role: Role
