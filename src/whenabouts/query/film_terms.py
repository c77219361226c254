"""Reads an editor's words for how a shot was filmed: "a close-up of", "in black and white", "the camera pans"."""

import re
import tomllib
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from typing import Any

from whenabouts.query.words import QUOTED, content_stems

_LEADING = r"(?:\b(?:an?|the|some|in|as|with|where|and)\s+)*"
_TRAILING = r"(?:\s*[:,]|\s+(?:of|on|over|across|along|past|from|to|showing|shows|with)\b)?"
_FACE_OF = re.compile(r"(.+)['\u2019]s face|the face of (.+)", re.IGNORECASE)
_ONLY_FILM = content_stems("shot footage clip scene video take camera slow slowly quick quickly fast")


class Style(StrEnum):
    FACE = auto()  # in close-up
    CLOSE = auto()
    MEDIUM = auto()
    WIDE = auto()
    GREY = auto()
    PAN = auto()
    PAN_LEFT = auto()
    PAN_RIGHT = auto()
    TILT = auto()
    TILT_UP = auto()
    TILT_DOWN = auto()
    ZOOM = auto()
    ZOOM_IN = auto()
    ZOOM_OUT = auto()
    SHAKY = auto()
    STATIC = auto()
    MOVING = auto()

    @property
    def is_size(self) -> bool:
        return self in (Style.FACE, Style.CLOSE, Style.MEDIUM, Style.WIDE)


def split_styles(event: str) -> tuple[str, tuple[Style, ...]]:
    """What is filmed, which may be nothing, and how."""
    rest, styles = event.strip(" .?!"), list[Style]()
    for style, pattern in () if QUOTED.search(event) else _patterns().items():
        rest, found = pattern.subn(" ", rest, count=1)
        rest, styles = " ".join(rest.split()).strip(" ,:"), styles + [style] * found
    if Style.CLOSE in styles and (owner := _FACE_OF.fullmatch(rest)):
        rest, styles[styles.index(Style.CLOSE)] = owner[1] or owner[2], Style.FACE
    return (event if not styles else rest if content_stems(rest) - _ONLY_FILM else ""), tuple(styles)


@cache
def film_terms() -> dict[str, Any]:
    return tomllib.loads(files("whenabouts").joinpath("data/film_terms.toml").read_text("utf-8"))


@cache
def _patterns() -> dict[Style, re.Pattern[str]]:
    def compiled(pattern: str) -> re.Pattern[str]:
        for name, part in film_terms()["parts"].items():
            pattern = pattern.replace(name, part)
        return re.compile(rf"{_LEADING}\b(?:{pattern})(?![\w-]){_TRAILING}", re.IGNORECASE)

    return {Style(name): compiled(pattern) for name, pattern in film_terms()["terms"].items()}
