"""Keeps each model converted for this machine, and makes again what is missing or damaged."""

import logging
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whenabouts.core.errors import ModelError
from whenabouts.core.files import PARTIAL_SUFFIX, short_hash, writing_to
from whenabouts.encoders.cache import downloads_folder, models_folder
from whenabouts.encoders.checksums import checked_files, has_checksum, is_checksum, is_intact, save_checksum
from whenabouts.encoders.manifest import MADE_ON_USE, ORIGIN, FrameWeights, Origin, Role
from whenabouts.encoders.old_conversions import earlier_commit, remove_old_conversions
from whenabouts.encoders.originals import identify
from whenabouts.encoders.runtimes import Runtime, extra_weights

log = logging.getLogger(__name__)


def converted(name: str, role: Role = Role.ENCODER, runtime: Runtime = Runtime.AUTO) -> Path:
    """The folder of the converted model. Only a conversion uses the network."""
    local = Path(name).is_dir()
    key = identify(Path(name)) if local else short_hash(name)[:16]
    label = re.sub(r"[^\w.-]+", "-", Path(name).resolve().name if local else name)[-60:].strip(".-")
    folder = models_folder() / f"{label}-{key}-{role}"
    if not folder.is_dir():
        wanted = extra_weights(runtime) if role is Role.ENCODER else []
        log.info("Preparing the model %s. This happens once.", name)
        convert_again(name, folder, folder.is_dir, wanted)
    return folder


def has_weights(folder: Path, weights: FrameWeights) -> bool:
    return has_checksum(folder / weights.file)


def add_weights(name: str, folder: Path, weights: FrameWeights) -> None:
    """Of the frame tower, for a runtime that was not needed before."""
    log.info("Preparing the model %s for another runtime. This happens once.", name)
    with _alone_with(folder):
        if has_weights(folder, weights):
            return
        with _conversion(name, folder, [weights], only_those=True) as made:
            if Origin.load(made).id != Origin.load(folder).id:
                raise ModelError(f"{name} has changed since it was converted; delete {folder}")
            # The last is what `has_weights` looks for.
            for file in sorted(made.glob(f"{Path(weights.file).stem}.*"), key=lambda one: (is_checksum(one), one)):
                file.replace(folder / file.name)


def repair(name: str, damaged: Path) -> None:
    """Convert a model again, because one of its files is damaged."""
    log.warning("%s is damaged, so %s is being converted again", damaged, name)
    kept = [one for one in FrameWeights if has_weights(damaged.parent, one)]
    convert_again(name, damaged.parent, lambda: is_intact(damaged), kept)


def repair_all(name: str, folder: Path) -> None:
    """Read every file of a converted model, and get rid of any damage."""
    for file in checked_files(folder) or [folder / ORIGIN]:
        if file.suffix in MADE_ON_USE:
            if not is_intact(file):
                with writing_to(file):
                    file.unlink(missing_ok=True)
        elif not is_intact(file):
            repair(name, file)


def convert_again(name: str, folder: Path, is_done: Callable[[], bool], weights: Collection[FrameWeights]) -> None:
    """`weights` are kept beside those that this processor runs."""
    with _alone_with(folder):
        if is_done():  # another process got there first
            return
        with _conversion(name, folder, weights) as made:
            if folder.exists():
                folder.rename(made.with_name("replaced"))
            made.rename(folder)
        remove_old_conversions(folder)


@contextmanager
def _alone_with(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with writing_to(folder.parent):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.info("Waiting for another process that is preparing it.")
            lock.acquire()
        try:
            for abandoned in folder.parent.glob(f"{folder.name}*{PARTIAL_SUFFIX}"):
                shutil.rmtree(abandoned, ignore_errors=True)
            yield
        finally:
            lock.release()


@contextmanager
def _conversion(name: str, folder: Path, weights: Collection[FrameWeights], only_those: bool = False) -> Iterator[Path]:
    """A new one, in a scratch folder beside `folder`."""
    from whenabouts.encoders.borrowing import borrowed_source

    role = Role(folder.name.rpartition("-")[2])
    with (
        borrowed_source(name, _pinned_commit(folder), role, downloads_folder() / folder.name) as source,
        tempfile.TemporaryDirectory(PARTIAL_SUFFIX, folder.name, folder.parent, True) as scratch,
    ):
        (made := Path(scratch, "model")).mkdir()
        _run_conversion(name, [source, made, "frames" if only_those else role, *weights])
        is_local = Path(name).is_dir()
        Origin(str(source) if is_local else name, None if is_local else source.name, identify(source), role).save(made)
        for file in list(made.iterdir()):
            save_checksum(file)
        yield made


def _pinned_commit(folder: Path) -> str | None:
    """The hub may have a newer one by now, which the tracks in the index would not match."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if is_intact(folder / ORIGIN):
            return Origin.load(folder).commit
    return earlier_commit(folder)


def _run_conversion(name: str, arguments: list[Path | str]) -> None:
    command = [sys.executable, "-P", "-X", "utf8", "-m", "whenabouts.encoders.conversion", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        if result.returncode < 0:
            cause = "the conversion was killed, perhaps for lack of memory"
        raise ModelError(f"cannot use the model {name}: {cause}")
