"""Finds a model's original files, in a folder or in the Hugging Face hub's cache, to which it adds what is missing."""

import errno
import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from whenabouts.core.errors import ModelError
from whenabouts.core.files import fingerprint, short_hash, writing_to

log = logging.getLogger(__name__)

_WEIGHTS = "model*.safetensors"
_OTHER_PRECISIONS = "model.*.safetensors"  # such as model.fp32-00001-of-00002.safetensors
_SETTINGS = ("*config.json", "*.index.json", "*token*.json", "*.model", "*.jinja", "vocab.json", "merges.txt")
MODEL_FILES = (_WEIGHTS, *_SETTINGS)
_HUB_FILE = re.compile(r"(?P<repository>\w[\w.-]*/[\w.-]+)/(?P<file>[\w.-]+)")
_IF_UNKNOWN = "There is no folder of that name either. Check the name and the network, or give a folder instead."


def fetch(name: str) -> Path:
    """The folder with the model's files. A hub name may end in `@revision`."""
    folder = _folder(name, MODEL_FILES)
    if not any(folder.glob(_WEIGHTS)):
        raise no_weights_error(name)
    return folder


def fetch_intact(name: str) -> Path:
    """As `fetch`, for a hub name. Files that differ from the hub's are downloaded again."""
    folder = fetch(name)
    if damaged := tuple(file.name for file in folder.iterdir() if _is_damaged_download(file)):
        log.warning("%s in %s is damaged, so it is being downloaded again", damaged[0], folder)
        _download.__wrapped__(at_commit(name, folder.name), damaged, force=True)
    return folder


def fetch_settings(name: str) -> Path:
    """As `fetch`, but the weights may be missing."""
    return _folder(name, _SETTINGS)


def fetch_file(name: str) -> Path:
    """A file here, or OWNER/REPOSITORY/FILE on the hub."""
    from huggingface_hub import constants, hf_hub_download

    if (path := Path(name).expanduser()).is_file():
        return path
    if not (parts := _HUB_FILE.fullmatch(name)) or Path(path.parts[0]).exists():  # a mistyped path is not sent there
        raise ModelError(f"{name} is no file, and no OWNER/REPOSITORY/FILE on the hub")
    with asking_hub(name, Path(constants.HF_HUB_CACHE), "Check the name and the network, or give a file instead."):
        return Path(hf_hub_download(parts["repository"], parts["file"]))


def is_downloaded(name: str) -> bool:
    """Of what `fetch` or `fetch_file` takes. The network is not used."""
    from huggingface_hub import try_to_load_from_cache

    if Path(name).expanduser().exists():
        return True
    if parts := _HUB_FILE.fullmatch(name):
        return isinstance(try_to_load_from_cache(parts["repository"], parts["file"]), str)
    return in_hub_cache(name) is not None


def in_hub_cache(name: str) -> Path | None:
    """The model's folder there, if it has weights. The network is not used."""
    from huggingface_hub import try_to_load_from_cache

    repository, _, revision = name.partition("@")
    with suppress(OSError, ValueError):  # a name that the hub cannot have
        config = try_to_load_from_cache(repository, "config.json", revision=revision or None)
        if isinstance(config, str) and any(file.exists() for file in weight_files(Path(config).parent)):
            return Path(config).parent
    return None


def at_commit(name: str, commit: str) -> str:
    """A hub name, with that in place of any revision that it has."""
    return f"{name.partition('@')[0]}@{commit}"


def identify(folder: Path) -> str:
    """The same for any copy of a model, and different if its weights or preprocessing change."""
    files = sorted({*folder.glob(_WEIGHTS), *folder.glob("*config.json")})
    return short_hash(" ".join(fingerprint(file) for file in files))[:16]


def weight_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if is_weights(file.name))


def is_weights(file: str) -> bool:
    return fnmatchcase(file, _WEIGHTS) and not fnmatchcase(file, _OTHER_PRECISIONS)


def is_model_file(file: str) -> bool:
    is_plain_name = bool(re.fullmatch(r"[^/\\:]+", file))
    return is_plain_name and (is_weights(file) or any(fnmatchcase(file, pattern) for pattern in _SETTINGS))


def check_has_config(name: str, folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise ModelError(f"{name} is not a transformers model: it has no config.json")


def no_weights_error(name: str) -> ModelError:
    return ModelError(
        f"{name} has no model.safetensors, and pickled weights are never loaded."
        " If another revision on the hub has one, name it as MODEL@REVISION"
    )


def sha256(file: Path) -> str:
    with file.open("rb") as reading:
        return hashlib.file_digest(reading, "sha256").hexdigest()


@contextmanager
def asking_hub(name: str, target: Path, advice: str = _IF_UNKNOWN) -> Iterator[None]:
    """Turns whatever goes wrong into an error of ours."""
    with writing_to(target):
        try:
            yield
        except Exception as error:  # the hub client lets its HTTP library's errors through
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
                raise
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"cannot download the model {name}. {advice} ({cause})") from error


def _is_damaged_download(file: Path) -> bool:
    """The hub's cache links a large file to one that is named by its SHA-256."""
    if not re.fullmatch(r"[0-9a-f]{64}", (stored := file.resolve()).name):
        return False
    try:
        return sha256(stored) != stored.name
    except OSError:
        return True


def _folder(name: str, patterns: tuple[str, ...]) -> Path:
    folder = Path(name).absolute() if Path(name).is_dir() else _download(name, patterns)
    check_has_config(name, folder)
    return folder


@cache
def _download(name: str, patterns: tuple[str, ...], force: bool = False) -> Path:
    from huggingface_hub import constants, snapshot_download

    repository, _, revision = name.partition("@")
    with asking_hub(name, Path(constants.HF_HUB_CACHE)):
        return Path(
            snapshot_download(
                repository,
                revision=revision or None,
                allow_patterns=list(patterns),
                ignore_patterns=_OTHER_PRECISIONS,
                force_download=force,
            )
        )
