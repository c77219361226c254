"""The ways in which recorders lay out their files: the user's patterns, and the makers' in `data/recorders.toml`."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from whenabouts.core.errors import InputError
from whenabouts.media.metadata.time_fields import HALF_DAY, MONTH_NAME, UNIX_TIME, ZONE

PATTERN_VARIABLE = "WHENABOUTS_NAME_PATTERN"

_IN_UTC = "UTC:"
_NUMBERS = {"m": "month", "d": "day", "H": "hour", "I": "hour", "M": "minute", "S": "second"}
_CODES = {
    "Y": ("year", r"\d{4}"),
    "y": ("year", r"\d\d"),
    "b": ("month", MONTH_NAME),
    "B": ("month", MONTH_NAME),
    "p": ("half", f"{HALF_DAY}?"),
    "z": ("zone", f"(?:{ZONE})?"),
    "s": ("unix", UNIX_TIME),
    "f": ("fraction", r"\d+"),
}
_WILDCARDS = {"*": "[^/]*?", "?": "[^/]", "#": r"\d+"}
_TOKEN = re.compile(r"%.?|\{[^{}]*\}|.", re.DOTALL)


@dataclass(frozen=True)
class Layout:
    expression: re.Pattern[str]
    depth: int  # how many of a path's last parts it covers
    is_utc: bool
    has_camera: bool = True
    folders: frozenset[str] = frozenset()  # in lower case


def fitting_layouts(parts: Sequence[str]) -> Iterator[tuple[Layout, dict[str, str | None]]]:
    """Each with the fields that it finds in a path, which is given without its extension. The user's come first."""
    for layout in _layouts(os.environ.get(PATTERN_VARIABLE, "")):
        if found := layout.expression.fullmatch(parts[-1] if layout.depth == 1 else "/".join(parts[-layout.depth :])):
            yield layout, found.groupdict() | ({"zone": "UTC"} if layout.is_utc else {})


def makers_table() -> list[dict[str, Any]]:
    return list(tomllib.loads(files("whenabouts").joinpath("data/recorders.toml").read_text("utf-8"))["layout"])


@cache
def _layouts(own: str) -> tuple[Layout, ...]:
    try:
        users = [_compiled(pattern.strip().replace("\\", "/")) for pattern in own.split(";") if pattern.strip()]
    except ValueError as error:
        raise InputError(f"{PATTERN_VARIABLE} {error}; an example is {{camera}}_%d.%m.%Y_%H%M%S") from None
    makers = (_compiled(row["pattern"], row.get("has_camera", True), row.get("folders", ())) for row in makers_table())
    return *users, *makers


def _compiled(pattern: str, has_camera: bool = True, folders: Sequence[str] = ()) -> Layout:
    from whenabouts.media.discovery.video_files import VIDEO_SUFFIXES

    body, suffix = os.path.splitext(pattern)  # noqa: PTH122 (it is no path)
    body = (body if suffix.lower() in VIDEO_SUFFIXES else pattern).removeprefix(_IN_UTC).lstrip("/")
    tokens, fields, pieces = _TOKEN.findall(body), set[str](), []
    for at, token in enumerate(tokens):
        if token[0] == "%":
            neighbours = [*tokens[max(at - 1, 0) : at], *tokens[at + 1 : at + 2]]
            name, expression = _field(token, is_packed=any(one[1:] in (*_NUMBERS, "Y", "y") for one in neighbours))
            pieces.append(f"(?:{expression})" if name in fields else f"(?P<{name}>{expression})")  # the end's time
            fields.add(name)
        elif token == "{camera}" or token.startswith("{camera:"):
            pieces.append(f"(?P<camera{at}>{_choices(token[8:-1]) if ':' in token else '[^/]+?'})")
        elif token[0] in "{}" and "|" not in token:
            raise ValueError(f"has {token}, which is neither {{camera}} nor a choice such as {{a|b}}")
        else:
            pieces.append(f"(?:{_choices(token[1:-1])})" if token[0] == "{" else _choices(token, divider=None))
    if "unix" not in fields and not fields >= {"year", "month", "day"}:
        raise ValueError("needs a year, a month and a day, or else %s")
    depth, is_utc = tokens.count("/") + 1, pattern.startswith(_IN_UTC)
    return Layout(re.compile("".join(pieces)), depth, is_utc, has_camera, frozenset(map(str.lower, folders)))


def _field(code: str, is_packed: bool) -> tuple[str, str]:
    """Its name and its expression. A number that stands apart from the others may have one digit."""
    if code[1:] in _NUMBERS:
        return _NUMBERS[code[1:]], r"\d\d" if is_packed else r"\d\d?"
    if code[1:] not in _CODES:
        raise ValueError(f"has {code}, and the codes are {' '.join(f'%{one}' for one in (*_NUMBERS, *_CODES))}")
    return _CODES[code[1:]]


def _choices(text: str, divider: str | None = "|") -> str:
    return "".join(one if one == divider else _WILDCARDS.get(one) or re.escape(one) for one in text)
