"""Removes the conversions that a new one makes useless, but remembers which commit of a model they were made from."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from whenabouts.encoders.cache import models_folder
from whenabouts.encoders.manifest import MANIFEST, Origin, Role

_ENDINGS_IN_VERSION_1 = {Role.ENCODER: "", Role.SENTENCES: "-speech"}


def earlier_commit(folder: Path) -> str | None:
    """Of the same model, as version 1 converted it. The tracks in the index were made with that."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        commit = Path(json.loads((_in_version_1(folder) / MANIFEST).read_bytes())["source"]).name
        return commit if re.fullmatch("[0-9a-f]{40}", commit) else None
    return None


def remove_old_conversions(new: Path) -> None:
    """All that version 1 made, and what was made of a user's folder before its weights changed."""
    with suppress(KeyError):
        shutil.rmtree(_in_version_1(new), ignore_errors=True)
    for file in sorted(models_folder(1).rglob("*"), reverse=True):
        with suppress(OSError):
            if file.is_dir():
                file.rmdir()
            elif file.name != MANIFEST:  # `earlier_commit` reads it when that model is next used
                file.unlink()
    with suppress(OSError):
        models_folder(1).rmdir()

    origin = Origin.load(new)
    for other in set(new.parent.iterdir()) - {new}:
        with suppress(OSError, ValueError, KeyError, TypeError):
            if (theirs := Origin.load(other)).name == origin.name and theirs.role == origin.role:
                shutil.rmtree(other)
                Path(f"{other}.lock").unlink()


def _in_version_1(folder: Path) -> Path:
    stem, _, role = folder.name.rpartition("-")
    return models_folder(1) / (stem + _ENDINGS_IN_VERSION_1[Role(role)])
