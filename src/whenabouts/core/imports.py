"""Imports a user's own class or function, named as `module:name` or `file.py:name`."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

from whenabouts.core.errors import ModelError

IMPORT_NAME = re.compile(r"(?P<module>.+\.py|\w+(?:\.\w+)*):(?P<name>\w+)")


def import_named(name: str) -> Any:
    if not (parts := IMPORT_NAME.fullmatch(name)):
        raise ModelError(f"cannot import {name!r}; write module:name or file.py:name")
    file = Path(parts["module"])
    folder, module_name = (file.parent, file.stem) if file.suffix == ".py" else (Path(), parts["module"])
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))  # last, so that a stray file there never stands in for a library
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise ModelError(f"cannot import {parts['module']}: {error}") from error
    if not callable(found := getattr(module, parts["name"], None)):
        raise ModelError(f"{module.__file__} has no class or function {parts['name']}")
    return found
