"""Has a model's original files at hand for as long as it takes to convert them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

from whenabouts.core.errors import ModelError, StorageError
from whenabouts.encoders.cache import cache_folder
from whenabouts.encoders.download import Download
from whenabouts.encoders.manifest import Role
from whenabouts.encoders.model_settings import check_role
from whenabouts.encoders.originals import at_commit, check_has_config, fetch, fetch_intact, in_hub_cache, weight_files

_CONVERTED_SHARE = 0.7  # of the source's size, at most, if that is in fp16


@contextmanager
def borrowed_source(name: str, commit: str | None, role: Role, downloads: Path) -> Iterator[Path]:
    """A folder, which for a hub model is named by its commit. What the user already had is left where it is.

    A download is kept in `downloads` until it has been converted, so that another try need not fetch it again.
    """
    pinned = at_commit(name, commit) if commit else name
    if Path(name).is_dir():
        source = fetch(name)
    elif snapshot := in_hub_cache(pinned):
        with disable_progress_bars():  # at most a few small files are missing
            source = fetch_intact(at_commit(name, snapshot.name))
    else:
        source = _download(name, Download(pinned, downloads), role)
    check_role(name, source, role)
    _check_room(name, _CONVERTED_SHARE * sum(file.stat().st_size for file in weight_files(source)))
    yield source
    shutil.rmtree(downloads, ignore_errors=True)


def _download(name: str, download: Download, role: Role) -> Path:
    download.fetch_config()
    try:  # before gigabytes are fetched in vain
        check_has_config(name, download.folder)
        check_role(name, download.folder, role)
        download.check_has_weights()
    except ModelError:
        shutil.rmtree(download.folder.parent, ignore_errors=True)
        raise
    _check_room(name, download.bytes_left + _CONVERTED_SHARE * download.size)
    download.fetch_all()
    return download.folder


def _check_room(name: str, needed: float) -> None:
    # OpenVINO does not name a full disk when it fails to save, so look first.
    if shutil.disk_usage(cache_folder()).free < needed:
        raise StorageError(
            f"no space left in {cache_folder()}: preparing {name} needs about {needed / 1e6:,.0f} MB."
            " Free some, or set WHENABOUTS_CACHE to another folder"
        )
