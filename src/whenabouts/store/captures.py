"""Stores the tags that date a video, so that a search opens no video, and an offline one keeps its date."""

import json
from contextlib import suppress
from pathlib import Path

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import StorageError, VideoError
from whenabouts.core.files import refuse_newer, write_atomically
from whenabouts.media.metadata.capture import SIDECAR, Capture, read_capture
from whenabouts.media.metadata.companions import companion_tags
from whenabouts.store.catalog import TAGS, Row, stamp_of
from whenabouts.store.store import TAGS_SUFFIX, Record, Store

FORMAT_VERSION = 2

_HASH = "hash."


def capture_of(store: Store, record: Record, duration: float, offline: bool, stamp: str) -> Capture:
    """`stamp` is that of its track. The rules are applied each time, since the name and the time zone may change."""
    return read_capture(record.path, tags_of(store, record, offline, stamp), duration)


def tags_of(store: Store, record: Record, offline: bool, stamp: str) -> dict[str, str]:
    """With those of its sidecar. What is stored of that only stands in for it while it is offline."""
    tags = _stored_tags(store, record, offline, stamp)
    if offline:
        return tags
    sidecar, own = _sidecar_tags(record.path), {key: tags[key] for key in tags if not key.startswith(SIDECAR)}
    if sidecar and own | sidecar != tags:
        _write(store, record, own | sidecar)
    return own | sidecar


def stream_hashes(store: Store, record: Record, offline: bool) -> dict[str, str]:
    """They tell a remux. The whole video is read for them, once. Empty if it cannot be."""
    tags = _read(store.tags_path(record.fingerprint))[1]
    hashes = {key.removeprefix(_HASH): value for key, value in tags.items() if key.startswith(_HASH)}
    if not (hashes or offline):
        from whenabouts.media.metadata.packet_hashes import whole_hashes  # loads PyAV

        with suppress(VideoError):
            hashes = whole_hashes(Path(record.path))
            if tags:
                _write(store, record, tags | {_HASH + key: value for key, value in hashes.items()})
    return hashes


def unindexed_capture(path: Path) -> tuple[Capture, float] | None:
    """With its duration, from its header alone."""
    from whenabouts.media.container import stated_duration  # these load PyAV
    from whenabouts.media.metadata.tags import read_tags

    if not (duration := stated_duration(path)):
        return None
    real = str(path.resolve())
    return read_capture(real, (read_tags(path) or {}) | _sidecar_tags(real), duration), duration


def _stored_tags(store: Store, record: Record, offline: bool, stamp: str) -> dict[str, str]:
    """They are read from the video if the index lacks them, or has the fewer tags of an earlier version."""
    name = record.fingerprint + TAGS_SUFFIX

    def read(name: str) -> Row | None:
        version, tags = _read(store.tags_path(record.fingerprint))
        if version < FORMAT_VERSION and not offline:
            from whenabouts.media.metadata.tags import read_tags  # loads PyAV

            if (new := read_tags(Path(record.path))) is None:
                return None
            _write(store, record, tags := new)
        return (json.dumps(tags),)

    file_stamp = stamp_of(f"{store.folder}/tags/{name}") or stamp  # a read-only index may lack the file
    row = store.catalog.rows(TAGS, {name: f"{FORMAT_VERSION}:{file_stamp}:{offline}"}, read).get(name)
    return json.loads(row[0]) if row else {}


def _write(store: Store, record: Record, tags: dict[str, str]) -> None:
    with suppress(StorageError):  # the catalog has those of the video all the same
        content = json.dumps({"version": FORMAT_VERSION, "tags": tags})
        write_atomically(store.tags_path(record.fingerprint), content.encode())


def _sidecar_tags(path: str) -> dict[str, str]:
    return {SIDECAR + name: value for name, value in companion_tags(file_of(path)).items()}


def _read(file: Path) -> tuple[int, dict[str, str]]:
    """Its version and its tags. The version is 0 if it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        content = json.loads(file.read_bytes())
        refuse_newer(file, content["version"], FORMAT_VERSION)
        return content["version"], {name: str(value) for name, value in content["tags"].items()}
    return 0, {}
