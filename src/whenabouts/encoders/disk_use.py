"""What the models and the rest of the cache take on disk."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from whenabouts.encoders.cache import cache_folder, downloads_folder, models_folder
from whenabouts.encoders.converted_models import has_weights
from whenabouts.encoders.manifest import FrameWeights, Origin
from whenabouts.encoders.originals import at_commit, in_hub_cache


@dataclass(frozen=True)
class DiskUse:
    kind: str  # model, download, cache or original
    what: str
    bytes: int
    path: str


def disk_use() -> list[DiskUse]:
    models = dict(_converted_models())
    found = [DiskUse("model", _describe(folder, one), _size(folder), str(folder)) for folder, one in models.items()]
    if size := _size(downloads_folder()):
        found.append(DiskUse("download", "Unfinished downloads", size, str(downloads_folder())))
    if rest := _size(cache_folder()) - sum(one.bytes for one in found):
        found.append(DiskUse("cache", "The rest of the cache", rest, str(cache_folder())))
    for origin in models.values():
        if origin.commit and (snapshot := in_hub_cache(at_commit(origin.name, origin.commit))):
            what = f"The original of {origin.name}, which searching does not need"
            found.append(DiskUse("original", what, _size(snapshot), str(snapshot.parents[1])))
    return found


def _converted_models() -> Iterator[tuple[Path, Origin]]:
    for folder in sorted(models_folder().glob("*")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            yield folder, Origin.load(folder)


def _describe(folder: Path, origin: Origin) -> str:
    forms = ", ".join(one for one in FrameWeights if has_weights(folder, one))
    return f"{origin.name} ({forms})" if forms else origin.name


def _size(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with suppress(OSError):  # another process may have removed it
            total += file.stat().st_size if file.is_file() else 0
    return total
