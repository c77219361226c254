"""Turns names into models, which stay loaded between calls."""

import inspect
import os
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from whenabouts.core.errors import ModelError
from whenabouts.core.extras import require_extra
from whenabouts.core.files import fingerprint
from whenabouts.core.imports import IMPORT_NAME, import_named
from whenabouts.core.progress import Progress
from whenabouts.core.protocols import Grounder, VisionLanguageModel
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.converted_models import converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.originals import MODEL_FILES, fetch, identify
from whenabouts.encoders.runtimes import Runtime, parse_runtime
from whenabouts.research.models.vlm import DEFAULT_CONCURRENCY, DEFAULT_VLM, SERVED_NAME
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.refining.trained import TrainedGrounder
from whenabouts.sources.registry import Options, open_sources
from whenabouts.sources.seen.evidence import PictureEvidence
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.store.store import Store

DEFAULT_MODEL = "default"
FRAMES_VARIABLE = "WHENABOUTS_PROMPT_FRAMES"

StrPath = str | os.PathLike[str]

_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(@\S+)?")


def encoder_name(name: StrPath | None) -> str:
    return os.fspath(name or os.environ.get("WHENABOUTS_ENCODER") or DEFAULT_ENCODER)


def encoder_for(model: StrPath | Grounder | None, name: StrPath | None) -> StrPath | None:
    """The encoder that was named, or else the one that the model was trained with."""
    if name or not (folder := _checkpoint(model)):
        return name
    from whenabouts.research.models.checkpoint import read_config

    trained_with = read_config(folder).encoder
    return trained_with.name if trained_with else None


def runtime_name(runtime: str | None) -> str:
    return str(runtime or os.environ.get("WHENABOUTS_RUNTIME") or "auto")


def load_encoder(name: StrPath | None = None, runtime: str | None = None) -> Encoder:
    name, asked = encoder_name(name), parse_runtime(runtime_name(runtime))
    return _load(name, converted(name, runtime=asked), asked)


def load_pipeline(
    store: Store,
    encoder: Callable[[], Encoder],
    model: StrPath | Grounder | None = None,
    enrich: bool | StrPath = False,
    options: Options | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    model_alone: bool = False,
) -> Pipeline:
    """With `model_alone`, a checkpoint answers with no help from the default grounder, so that it can be measured."""
    default = PictureEvidence(encoder, store.catalog)
    refiners = [] if model is None or model == DEFAULT_MODEL else [load_grounder(model, encoder)]
    if is_trained(model) and not model_alone:
        refiners = [TrainedGrounder(refiners[0], default)]
    if enricher := enricher_name(enrich):
        from whenabouts.search.refining.enriching import EnrichingGrounder

        refiners.append(
            EnrichingGrounder(refiners[0] if refiners else SimilarityGrounder(encoder()), load_vlm(enricher))
        )
    return Pipeline(default, open_sources(store, options or {}, on_progress, True), refiners)


def load_vlm(name: str, concurrency: int = DEFAULT_CONCURRENCY) -> VisionLanguageModel:
    if served := SERVED_NAME.fullmatch(name):
        from whenabouts.research.models.vlm.served import ServedModel

        return ServedModel(served["url"], served["model"], concurrency)
    _check_local_vlm(name)
    return _load_local_vlm(name)


def vlm_name(name: str) -> str:
    """What labels credit it as. No weights are loaded."""
    if SERVED_NAME.fullmatch(name):
        return load_vlm(name).name
    _check_local_vlm(name)
    return name


def enricher_name(enrich: bool | StrPath) -> str | None:
    return (DEFAULT_VLM if enrich else None) if isinstance(enrich, bool) else os.fspath(enrich)


def load_grounder(model: StrPath | Grounder | None, encoder: Callable[[], Encoder]) -> Grounder:
    """`encoder` is called only if the model needs one."""
    if model is None or model == DEFAULT_MODEL:
        return SimilarityGrounder(encoder())
    if not isinstance(model, str | os.PathLike):
        return model
    if folder := _checkpoint(model):
        return _load_checkpoint(folder, encoder)
    if _is_vlm(os.fspath(model)):
        from whenabouts.search.refining.prompting import PromptingGrounder

        frames = _prompt_frames()
        return PromptingGrounder(load_vlm(os.fspath(model)), SimilarityGrounder(encoder()), frames)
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
    if model is None or model == DEFAULT_MODEL or SERVED_NAME.fullmatch(model):
        return None
    folder = _folder(model)
    return identify(folder) if folder else fingerprint(Path(inspect.getfile(_import_class(model))))


def is_trained(model: StrPath | Grounder | None) -> bool:
    return _checkpoint(model) is not None


def may_be_checkpoint(name: str) -> bool:
    """Without asking the hub."""
    return (Path(name) / "config.json").is_file() or _is_hub_name(name)


def model_files(*names: str | None) -> Iterator[Path]:
    for name in filter(None, names):
        if Path(name).is_dir():
            yield from (path for pattern in MODEL_FILES for path in Path(name).glob(pattern))
        elif parts := IMPORT_NAME.fullmatch(name):
            module = parts["module"]
            yield Path(module if module.endswith(".py") else module.replace(".", "/") + ".py")


@lru_cache(maxsize=3)
def _load(name: str, folder: Path, runtime: Runtime) -> Encoder:
    return Encoder(name, folder, runtime)


def _check_local_vlm(name: str) -> None:
    if not Path(name).is_dir() and not _is_hub_name(name):
        raise ModelError(f"unknown model {name!r}; give a folder, a hub name, or MODEL@http://HOST:PORT/v1")
    require_extra("train", f"running {name} on this machine")


@lru_cache(maxsize=3)
def _load_local_vlm(name: str) -> VisionLanguageModel:
    from whenabouts.research.models.vlm.local import LocalModel  # loads PyTorch

    return LocalModel(name)


def _prompt_frames() -> int:
    text = os.environ.get(FRAMES_VARIABLE) or "32"
    if not re.fullmatch(r"[1-9]\d{0,2}", text):
        raise ModelError(f"{FRAMES_VARIABLE} must be a number from 1 to 999, not {text!r}")
    return int(text)


def _is_vlm(name: str) -> bool:
    if SERVED_NAME.fullmatch(name):
        return True
    folder = _folder(name)
    return folder is not None and b'"vision_config"' in (folder / "config.json").read_bytes()


def _checkpoint(model: StrPath | Grounder | None) -> Path | None:
    if not isinstance(model, str | os.PathLike) or model == DEFAULT_MODEL or _is_vlm(os.fspath(model)):
        return None
    return _folder(os.fspath(model))


def _is_hub_name(name: str) -> bool:
    return bool(_HUB_NAME.fullmatch(name)) and not Path(name).parent.is_dir()  # a mistyped folder is not sent there


def _folder(name: str) -> Path | None:
    """None for a class."""
    if Path(name).is_dir():
        if not (Path(name) / "config.json").is_file():
            raise ModelError(f"{name} is not a checkpoint made by `whenabouts train`: it has no config.json")
    elif IMPORT_NAME.fullmatch(name):
        return None
    elif not _is_hub_name(name):
        raise ModelError(f"unknown model {name!r}; give a folder, a hub name, MODEL@URL, module:Class or file.py:Class")
    require_extra("train", f"running {name} on this machine")  # before it is downloaded
    return fetch(name)


def _load_checkpoint(folder: Path, encoder: Callable[[], Encoder]) -> Grounder:
    from whenabouts.research.models.checkpoint import read_config

    return _open_checkpoint(folder, identify(folder), encoder() if read_config(folder).needs_encoder else None)


@lru_cache(maxsize=1)
def _open_checkpoint(folder: Path, content: str, encoder: Encoder | None) -> Grounder:
    """`content` is only part of the cache's key."""
    from whenabouts.research.models.opening import open_checkpoint  # loads PyTorch

    return open_checkpoint(folder, encoder).grounder()


def _import_class(model: str) -> Any:
    kind = import_named(model)
    if not callable(getattr(kind, "ground", None)):
        raise ModelError(f"{model} has no method `ground`")
    return kind
