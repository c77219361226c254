"""Turns names into models, which stay loaded between calls."""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from whenabouts.core.errors import ModelError
from whenabouts.core.files import fingerprint
from whenabouts.core.protocols import Grounder
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.cache import converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.grounding.similarity import SimilarityGrounder

DEFAULT_MODEL = "default"

_CLASS_NAME = re.compile(r"(?P<module>.+\.py|\w+(?:\.\w+)*):(?P<name>\w+)")


def encoder_name(name: str | os.PathLike[str] | None) -> str:
    return os.fspath(name or os.environ.get("WHENABOUTS_ENCODER") or DEFAULT_ENCODER)


def runtime_name(runtime: str | None) -> str:
    return str(runtime or os.environ.get("WHENABOUTS_RUNTIME") or "auto")


def load_encoder(name: str | os.PathLike[str] | None = None, runtime: str | None = None) -> Encoder:
    name = encoder_name(name)
    return _load(name, converted(name), runtime_name(runtime))


def load_grounder(model: str | os.PathLike[str] | Grounder | None, encoder: Callable[[], Encoder]) -> Grounder:
    """`encoder` is called only if the model needs one."""
    if model is None or model == DEFAULT_MODEL:
        return SimilarityGrounder(encoder())
    if not isinstance(model, str | os.PathLike):
        return model
    kind = _import_class(os.fspath(model))
    arguments = {"encoder": encoder()} if "encoder" in inspect.signature(kind).parameters else {}
    try:
        inspect.signature(kind).bind(**arguments)
    except TypeError as error:
        raise ModelError(f"{model} may take only an argument named `encoder`: {error}") from error
    grounder: Grounder = kind(**arguments)
    return grounder


def model_hash(model: str | None) -> str | None:
    """Changes when the model's own file does, so that a run is never resumed or merged across an edit."""
    return None if model in (None, DEFAULT_MODEL) else fingerprint(Path(inspect.getfile(_import_class(str(model)))))


@lru_cache(maxsize=2)
def _load(name: str, folder: Path, runtime: str) -> Encoder:
    return Encoder(name, folder, runtime)


def _import_class(model: str) -> Any:
    if not (parts := _CLASS_NAME.fullmatch(model)):
        raise ModelError(f"unknown model {model!r}; give module:Class or file.py:Class")
    file = Path(parts["module"])
    folder, module_name = (file.parent, file.stem) if file.suffix == ".py" else (Path(), parts["module"])
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))  # last, so that a stray file there never stands in for a library
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise ModelError(f"cannot import {parts['module']}: {error}") from error
    kind = getattr(module, parts["name"], None)
    if not callable(getattr(kind, "ground", None)):
        raise ModelError(f"{module.__file__} has no class {parts['name']} with a method `ground`")
    return kind
