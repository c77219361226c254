"""Finds a model's original files, in a folder or on the Hugging Face hub."""

import errno
import hashlib
import logging
import re
from functools import cache
from pathlib import Path

from whenabouts.core.errors import ModelError
from whenabouts.core.files import fingerprint, short_hash, writing_to

log = logging.getLogger(__name__)

_WEIGHTS = "model*.safetensors"
_OTHER_PRECISIONS = "model.*.safetensors"  # such as model.fp32-00001-of-00002.safetensors
_SETTINGS = ("*config.json", "*.index.json", "*token*.json", "*.model", "*.jinja", "vocab.json", "merges.txt")
MODEL_FILES = (_WEIGHTS, *_SETTINGS)


def fetch(name: str) -> Path:
    """The folder with the model's files. A hub name may end in `@revision`."""
    folder = _folder(name, MODEL_FILES)
    if not any(folder.glob(_WEIGHTS)):
        raise ModelError(
            f"{name} has no model.safetensors, and pickled weights are never loaded."
            " If another revision on the hub has one, name it as MODEL@REVISION"
        )
    return folder


def fetch_intact(name: str, earlier: Path | None = None) -> Path:
    """As `fetch`, or the folder that it gave `earlier`. Files that differ from the hub's are downloaded again."""
    if Path(name).is_dir():
        return fetch(name)
    folder = earlier or fetch(name)
    if damaged := tuple(file.name for file in folder.iterdir() if _is_damaged_download(file)):
        log.warning("%s in %s is damaged, so it is being downloaded again", damaged[0], folder)
        _download.__wrapped__(f"{name.partition('@')[0]}@{folder.name}", damaged, force=True)
    return folder


def fetch_settings(name: str) -> Path:
    """As `fetch`, but the weights may be missing."""
    return _folder(name, _SETTINGS)


def identify(folder: Path) -> str:
    """The same for any copy of a model, and different if its weights or preprocessing change."""
    files = sorted({*folder.glob(_WEIGHTS), *folder.glob("*config.json")})
    return short_hash(" ".join(fingerprint(file) for file in files))[:16]


def _is_damaged_download(file: Path) -> bool:
    """The hub's cache links a large file to one that is named by its SHA-256."""
    if not re.fullmatch(r"[0-9a-f]{64}", (stored := file.resolve()).name):
        return False
    try:
        with stored.open("rb") as reading:
            return hashlib.file_digest(reading, "sha256").hexdigest() != stored.name
    except OSError:
        return True


def _folder(name: str, patterns: tuple[str, ...]) -> Path:
    folder = Path(name).absolute() if Path(name).is_dir() else _download(name, patterns)
    if not (folder / "config.json").is_file():
        raise ModelError(f"{name} is not a transformers model: it has no config.json")
    return folder


@cache
def _download(name: str, patterns: tuple[str, ...], force: bool = False) -> Path:
    from huggingface_hub import constants, snapshot_download

    repository, _, revision = name.partition("@")
    with writing_to(Path(constants.HF_HUB_CACHE)):
        try:
            return Path(
                snapshot_download(
                    repository,
                    revision=revision or None,
                    allow_patterns=list(patterns),
                    ignore_patterns=_OTHER_PRECISIONS,
                    force_download=force,
                )
            )
        except Exception as error:  # the hub client lets its HTTP library's errors through
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
                raise
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"cannot download the model {name}, and there is no folder of that name."
                f" Check the name and the network, or give a folder instead. ({cause})"
            ) from error
