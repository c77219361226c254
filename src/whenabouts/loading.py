"""Turns names into models, which stay loaded between calls."""

import inspect
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from whenabouts.core.errors import ModelError
from whenabouts.core.files import fingerprint
from whenabouts.core.imports import IMPORT_NAME, import_named
from whenabouts.core.memo import Memo
from whenabouts.core.protocols import Grounder
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.cache import converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.sources import fetch, identify
from whenabouts.grounding.similarity import SimilarityGrounder

DEFAULT_MODEL = "default"

StrPath = str | os.PathLike[str]

_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(@\S+)?")
_checkpoints = Memo[Grounder](capacity=1)


def encoder_name(name: StrPath | None) -> str:
    return os.fspath(name or os.environ.get("WHENABOUTS_ENCODER") or DEFAULT_ENCODER)


def encoder_for(model: StrPath | Grounder | None, name: StrPath | None) -> StrPath | None:
    """The encoder that was named, or else the one that the model was trained with."""
    if name or not (folder := _checkpoint(model)):
        return name
    from whenabouts.models.checkpoint import read_config

    trained_with = read_config(folder).encoder
    return trained_with.name if trained_with else None


def runtime_name(runtime: str | None) -> str:
    return str(runtime or os.environ.get("WHENABOUTS_RUNTIME") or "auto")


def load_encoder(name: StrPath | None = None, runtime: str | None = None) -> Encoder:
    name = encoder_name(name)
    return _load(name, converted(name), runtime_name(runtime))


def load_grounder(model: StrPath | Grounder | None, encoder: Callable[[], Encoder]) -> Grounder:
    """`encoder` is called only if the model needs one."""
    if model is None or model == DEFAULT_MODEL:
        return SimilarityGrounder(encoder())
    if not isinstance(model, str | os.PathLike):
        return model
    if folder := _checkpoint(model):
        return _load_checkpoint(folder, encoder)
    kind = _import_class(os.fspath(model))
    arguments = {"encoder": encoder()} if "encoder" in inspect.signature(kind).parameters else {}
    try:
        inspect.signature(kind).bind(**arguments)
    except TypeError as error:
        raise ModelError(f"{model} may take only an argument named `encoder`: {error}") from error
    grounder: Grounder = kind(**arguments)
    return grounder


def model_hash(model: str | None) -> str | None:
    """Changes when the model's own files do, so that a run is never resumed or merged across an edit."""
    if model is None or model == DEFAULT_MODEL:
        return None
    folder = _checkpoint(model)
    return identify(folder) if folder else fingerprint(Path(inspect.getfile(_import_class(model))))


@lru_cache(maxsize=2)
def _load(name: str, folder: Path, runtime: str) -> Encoder:
    return Encoder(name, folder, runtime)


def _checkpoint(model: StrPath | Grounder | None) -> Path | None:
    if not isinstance(model, str | os.PathLike) or model == DEFAULT_MODEL:
        return None
    name = os.fspath(model)
    if Path(name).is_dir():
        if not (Path(name) / "config.json").is_file():
            raise ModelError(f"{name} is not a checkpoint made by `whenabouts train`: it has no config.json")
        return fetch(name)
    if IMPORT_NAME.fullmatch(name):
        return None
    if _HUB_NAME.fullmatch(name) and not Path(name).parent.is_dir():  # a mistyped folder is not sent to the hub
        return fetch(name)
    raise ModelError(f"unknown model {name!r}; give a checkpoint's folder or hub name, module:Class or file.py:Class")


def _load_checkpoint(folder: Path, encoder: Callable[[], Encoder]) -> Grounder:
    from whenabouts.models.checkpoint import read_config

    key = identify(folder), encoder() if read_config(folder).model.uses_track else None

    from whenabouts.models.opening import open_checkpoint  # loads PyTorch

    return _checkpoints.get_or_make(key, lambda: open_checkpoint(folder, encoder).grounder())


def _import_class(model: str) -> Any:
    kind = import_named(model)
    if not callable(getattr(kind, "ground", None)):
        raise ModelError(f"{model} has no method `ground`")
    return kind
