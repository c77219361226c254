"""How a video is named. It is a file's path, or `clip.mp4#2` for the second camera that a file holds."""

import os
import re
from pathlib import Path
from typing import TypeVar

P = TypeVar("P", str, Path)

_NUMBERED = re.compile(r"(.*\.\w+)#([2-9]|[1-9]\d)", re.DOTALL)


def address_of(file: Path, stream: int) -> Path:
    return file if stream == 1 else file.with_name(f"{file.name}#{stream}")


def split_address(address: P) -> tuple[P, int]:
    """The file, and the number of its picture stream. The main one is 1."""
    text = os.fspath(address)
    if "#" not in text[-3:] or not (found := _NUMBERED.fullmatch(text)) or os.path.lexists(text):
        return address, 1
    return type(address)(found[1]), int(found[2])


def file_of(address: P) -> P:
    return split_address(address)[0]
