"""One video that a server was given, and how far it is indexed."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from whenabouts.core.files import short_hash
from whenabouts.indexing.folder_watcher import FileState, Listed, state_of
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.named_videos import PathOrRecord
from whenabouts.store.store import Record

STATES = "waiting", "indexing", "ready", "failed"  # and each source has one of its own


@dataclass(eq=False)
class Entry:
    """A file that changes gets a new one."""

    id: str  # of its path, so that a page's links outlive the server
    path: Path  # real
    source: PathOrRecord
    file_state: FileState | None
    is_copying: bool
    state: str = "waiting"
    progress: float = 0.0
    error: str | None = None
    video: IndexedVideo | None = None
    done: set[str] = field(default_factory=set)  # the sources that were indexed
    is_dropped: bool = False

    @classmethod
    def of(cls, file: Listed) -> "Entry":
        source = file.source if isinstance(file.source, Record) else file.real
        return cls(short_hash(str(file.real))[:12], file.real, source, file.state, not file.is_settled)

    def other_cameras(self) -> list["Entry"]:
        """New entries for those in its file, once that has been opened."""
        addresses = video.other_cameras if (video := self.video) else ()
        return [Entry.of(Listed(address, address, self.file_state, True)) for address in addresses]

    @property
    def is_pending(self) -> bool:
        return self.state not in ("ready", "failed")

    def is_of(self, file: Listed) -> bool:
        if self.is_copying or not file.is_settled:
            return self.is_copying and not file.is_settled
        return self.file_state == file.state and isinstance(self.source, Record) == isinstance(file.source, Record)

    def is_current(self) -> bool:
        """Whether its path still holds the very file that was listed."""
        return state_of(self.path) == self.file_state and os.path.realpath(self.path) == str(self.path)
