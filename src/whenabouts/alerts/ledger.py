"""What a watch has told, and what it has yet to send. docs/architecture.md gives the format."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from threading import RLock

from pydantic import TypeAdapter

from whenabouts.core.errors import StorageError
from whenabouts.core.files import body_hash, refuse_newer, write_atomically
from whenabouts.core.types import Match, Span
from whenabouts.export.parts import by_file

FORMAT_VERSION = 1

_FEW_FILES = 1000  # past that, those that were deleted are forgotten


@dataclass
class Told:
    size: int
    hash: str
    spans: dict[int, list[Span]] = field(default_factory=dict)  # by the picture stream


@dataclass
class Alert:
    id: str
    title: str
    body: str
    sent_to: list[str] = field(default_factory=list)  # a hash of each address, which may hold a password


@dataclass
class State:
    since: datetime | None = None  # as it was first read, so that "now" does not move on with a restart
    until: datetime | None = None
    earlier: list[str] | None = None  # the files that were there at the very start, until they have been searched
    files: dict[str, Told] = field(default_factory=dict)
    unsent: list[Alert] = field(default_factory=list)


_STATE = TypeAdapter(State)


class Ledger:
    """No match is told twice, though its file grows, is renamed or copied, or the next file goes on with it.

    With a `path`, that outlasts a restart. What is told and what is to be sent are saved together, or not at all.
    """

    def __init__(self, path: Path | None = None) -> None:
        self.path, self.lock, self.is_new = path, RLock(), not (path and path.exists())
        self.state = _read(path) if path and not self.is_new else State()

    def save(self) -> None:
        with self.lock:
            if self.path:
                # The standard library's JSON, since pydantic's refuses a file name that is not Unicode.
                content = {"version": FORMAT_VERSION, **_STATE.dump_python(self.state)}
                write_atomically(self.path, json.dumps(content, default=datetime.isoformat).encode())

    def has_searched(self, video: Path) -> bool:
        with suppress(OSError):  # the search reports it
            if told := self.state.files.get(str(video)):
                return video.stat().st_size == told.size and body_hash(video, told.size) == told.hash
        return False

    def look_at(self, videos: Iterable[Path]) -> None:
        files = self.state.files
        gone = {(told.size, told.hash): name for name, told in files.items() if not Path(name).exists()}
        for path in videos:
            with suppress(OSError):
                now = Told(size := path.stat().st_size, body_hash(path, size))
                if (old := files.get(str(path))) and old.size <= size and body_hash(path, old.size) == old.hash:
                    now.spans = old.spans
                elif old_name := gone.pop((size, now.hash), None):
                    now.spans = files.pop(old_name).spans
                files[str(path)] = now
        # A folder with none of its files may be a share that is down.
        folders = {Path(name).parent for name in files.keys() - gone.values()}
        for name in (one for one in gone.values() if Path(one).parent in folders):
            if len(files) > _FEW_FILES:
                del files[name]

    def untold(self, matches: Sequence[Match], visits: Sequence[Match] = ()) -> list[Match]:
        """A match also stands for the rest of the visit that it is part of."""
        new = []
        for match in matches:
            boxes = {box for path in match.paths for _, box in path}
            own = (one for one in visits if any(box in boxes for path in one.paths for _, box in path))
            if not self._note(match):
                new.append(match)
            for visit in (one for one in own if match.address in {part.address for part in by_file([one])}):
                self._note(visit)
        return new

    def _note(self, match: Match) -> bool:
        """Whether any of it was told before."""
        files = self.state.files
        places = [(str(file), one) for one in by_file([match]) for file in (one.video, *one.copies)]
        parts = [(files[name].spans.setdefault(one.stream, []), one.span) for name, one in places if name in files]
        is_told = any(old == span or old.overlap(span) for spans, span in parts for old in spans)
        for spans, span in parts:
            spans += [span] * (span not in spans)
        return is_told


def _read(path: Path) -> State:
    try:
        content = json.loads(path.read_bytes())
        refuse_newer(path, int(content["version"]), FORMAT_VERSION)
        return _STATE.validate_python(content)
    except (ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path}, which says what was sent, is damaged; delete it to begin again") from error
