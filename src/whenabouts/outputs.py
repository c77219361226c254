"""The guard that every output passes, from the commands, the Python API and the server."""

import os
import stat
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.files import check_folder_writable, writing_to
from whenabouts.media.discovery.video_files import is_video
from whenabouts.store.layout import is_kept_by_index
from whenabouts.store.store import known_indexes, known_stores


@dataclass(frozen=True)
class Output:
    path: Path
    is_own_kind: Callable[[Path], bool] = lambda path: False  # whether the file there is an earlier output of this kind
    is_video: bool = False


def check_outputs(
    outputs: Sequence[Output], inputs: Iterable[Path | None], overwrite: bool, option: str | None = "--overwrite"
) -> None:
    """Refuse an output that cannot be written, or that would replace a file which it must not.

    An input, an indexed video or a file of the index is never replaced. Any other file is replaced only if it is an
    earlier output of the same kind, or with `overwrite`, which the user gives as `option`. `inputs` is read only if an
    output exists, so it may walk folders.
    """
    places, taken = set(), {}
    for output in outputs:
        if (place := os.path.realpath(output.path)) in places:
            raise InputError(f"{output.path} is named for two outputs, so one would be overwritten")
        places.add(place)
        if identity := _identity(output.path):
            taken[identity] = output.path
    for path in filter(None, inputs) if taken else ():
        if (identity := _identity(path)) in taken:
            raise InputError(f"{taken[identity]} is an input, and would be overwritten; name another file")
    for output in outputs:
        if is_kept_by_index(output.path, known_indexes()):
            raise InputError(f"{output.path} is part of the index; name another file")
        if os.path.lexists(output.path):
            with writing_to(output.path):
                _check_replaceable(output, overwrite, option)
    for folder, path in {output.path.parent: output.path for output in outputs}.items():
        with writing_to(path):
            check_folder_writable(folder)


def _check_replaceable(output: Output, overwrite: bool, option: str | None) -> None:
    path, advice = output.path, "name another file" + (f", or replace it with {option}" if option else "")
    if path.exists():  # a link may lead nowhere
        if not path.is_file():
            raise InputError(f"{path} is a folder or a device; name a file")
        if any(store.has_indexed(path) for store in known_stores()):
            raise InputError(f"{path} is an indexed video, and would be overwritten; name another file")
        if is_video(path) and not output.is_video:
            raise InputError(f"{path} is a video, and would be overwritten; name another file")
    if overwrite:
        return
    if not (path.exists() and _is_own_kind(output)):
        raise InputError(f"{path} already exists; {advice}")
    if not path.stat().st_mode & stat.S_IWUSR:
        raise InputError(f"{path} is read-only; {advice}")


def _is_own_kind(output: Output) -> bool:
    with suppress(InputError):
        return output.is_own_kind(output.path)
    return False


def _identity(path: Path) -> object:
    """The same by any name: through a link, a hard link, or in other letter case where the disk ignores that."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return (found.st_dev, found.st_ino) if found.st_ino else os.path.normcase(os.path.realpath(path))
