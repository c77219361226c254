"""Keeps converted models, apart from the index. Everything here can be made again."""

import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from whenabouts.core.errors import ModelError, StorageError
from whenabouts.core.files import PARTIAL_SUFFIX, check_folder_writable, short_hash, writing_to
from whenabouts.encoders.checksums import checked_files, has_checksum, is_checksum, is_intact, save_checksum
from whenabouts.encoders.manifest import FORMAT_VERSION, MADE_ON_USE, MANIFEST, Manifest
from whenabouts.encoders.sources import fetch_intact, identify

log = logging.getLogger(__name__)

_SPEECH = "-speech"


def cache_folder() -> Path:
    return Path(os.environ.get("WHENABOUTS_CACHE") or user_cache_path("whenabouts", appauthor=False)).expanduser()


def converted(name: str, for_speech: bool = False) -> Path:
    """The folder of the converted model. Only a conversion uses the network."""
    local = Path(name).is_dir()
    key = identify(Path(name)) if local else short_hash(name)[:16]
    label = re.sub(r"[^\w.-]+", "-", Path(name).resolve().name if local else name)[-60:].strip(".-")
    folder = cache_folder() / f"models-v{FORMAT_VERSION}" / f"{label}-{key}{_SPEECH if for_speech else ''}"
    if not folder.is_dir():
        log.info("Preparing the model %s. This happens once.", name)
        _convert_unless(folder.is_dir, name, folder)
    elif not has_checksum(folder / MANIFEST):
        _add_checksums(name, folder)
    return folder


def repair(name: str, damaged: Path) -> None:
    """Convert a model again, because one of its files is damaged."""
    log.warning("%s is damaged, so %s is being converted again", damaged, name)
    _convert_unless(lambda: is_intact(damaged), name, damaged.parent)


def repair_all(name: str, folder: Path) -> None:
    """Read every file of a converted model, and get rid of any damage."""
    for file in checked_files(folder):
        if file.suffix in MADE_ON_USE:
            if not is_intact(file):
                with writing_to(file):
                    file.unlink(missing_ok=True)
        elif not is_intact(file):
            repair(name, file)


def _add_checksums(name: str, folder: Path) -> None:
    """Earlier releases kept none. What they converted may be damaged already, so trusting it is the last resort."""
    with suppress(OSError, StorageError):  # a read-only cache is used as it is
        check_folder_writable(folder)
        log.info("Preparing the model %s again, so that damage to it can be detected. This happens once.", name)
        try:
            _convert_unless(lambda: has_checksum(folder / MANIFEST), name, folder)
        except (ModelError, StorageError) as error:
            log.warning("%s is used unchecked; delete %s to convert it later. The cause: %s", name, folder, error)
            _save_checksums(folder)


def _save_checksums(folder: Path) -> None:
    files = {file for file in folder.iterdir() if file.is_file() and not is_checksum(file)}
    for file in sorted(files, key=lambda file: file.name == MANIFEST):  # last, since it stands for all of them
        save_checksum(file)


def _convert_unless(is_done: Callable[[], bool], name: str, folder: Path) -> None:
    from filelock import FileLock

    source = fetch_intact(name, _earlier_source(folder))
    with writing_to(folder.parent):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if is_done():  # another process got there first
                return
            for abandoned in folder.parent.glob(f"{folder.name}*{PARTIAL_SUFFIX}"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, folder.name, folder.parent, True) as scratch:
                partial = Path(scratch, "model")
                partial.mkdir()
                _convert(name, source, partial, folder.name.endswith(_SPEECH))
                _save_checksums(partial)
                if folder.exists():
                    folder.rename(Path(scratch, "replaced"))
                partial.rename(folder)


def _earlier_source(folder: Path) -> Path | None:
    """The hub may have a newer revision by now, which the tracks in the index would not match."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return Manifest.load(folder).unchanged_source()
    return None


def _convert(name: str, source: Path, target: Path, for_speech: bool) -> None:
    # OpenVINO does not name a full disk when it fails to save, so look first.
    needed = sum(file.stat().st_size for file in source.glob("*.safetensors"))
    if shutil.disk_usage(target).free < needed:
        raise StorageError(
            f"no space left in {cache_folder()}: converting {name} needs about {needed / 1e6:.0f} MB."
            " Free some, or set WHENABOUTS_CACHE to another folder"
        )
    command = [sys.executable, "-P", "-X", "utf8", "-m", "whenabouts.encoders.conversion", str(source), str(target)]
    command += ["speech"] if for_speech else []
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        if result.returncode < 0:
            cause = "the conversion was killed, perhaps for lack of memory"
        raise ModelError(f"cannot use the model {name}: {cause}")
