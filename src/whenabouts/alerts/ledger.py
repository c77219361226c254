"""What a watch has told, and what it has yet to send. docs/architecture.md gives the format."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from threading import RLock

from whenabouts.core.errors import StorageError
from whenabouts.core.files import body_hash, refuse_newer, write_atomically
from whenabouts.core.types import Box, Match, Span
from whenabouts.export.parts import by_file

FORMAT_VERSION = 1

_SAME_START = 1.0  # seconds
_FEW_FILES = 1000  # past that, those that were deleted are forgotten


@dataclass
class Told:
    size: int
    hash: str
    spans: dict[int, list[Span]] = field(default_factory=dict)  # by the picture stream
    visits: list[float] = field(default_factory=list)  # when each began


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
    earlier: dict[str, int] = field(default_factory=dict)  # the sizes of the files that were there at the very start
    files: dict[str, Told] = field(default_factory=dict)
    unsent: list[Alert] = field(default_factory=list)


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
                content = {"version": FORMAT_VERSION, **asdict(self.state)}
                write_atomically(self.path, json.dumps(content, default=datetime.isoformat).encode())

    def has_searched(self, video: Path) -> bool:
        with suppress(OSError):  # the search reports it
            if told := self.state.files.get(name_of(video)):
                return video.stat().st_size == told.size and body_hash(video, told.size) == told.hash
        return False

    def was_there(self, video: Path) -> bool:
        with suppress(OSError):
            return self.state.earlier.get(name_of(video)) == video.stat().st_size
        return False

    def look_at(self, videos: Iterable[Path]) -> None:
        files = self.state.files
        gone = {(told.size, told.hash): name for name, told in files.items() if not Path(name).exists()}
        for path in videos:
            self.state.earlier.pop(name_of(path), None)
            with suppress(OSError):
                now = Told(size := path.stat().st_size, body_hash(path, size))
                if (old := files.get(name_of(path))) and old.size <= size and body_hash(path, old.size) == old.hash:
                    now = replace(now, spans=old.spans, visits=old.visits)
                elif old_name := gone.pop((size, now.hash), None):
                    now = files.pop(old_name)
                files[name_of(path)] = now
        # A folder with none of its files may be a share that is down.
        folders = {Path(name).parent for name in files.keys() - gone.values()}
        for name in (one for one in gone.values() if Path(one).parent in folders):
            if len(files) > _FEW_FILES:
                del files[name]

    def untold(self, matches: Sequence[Match], visits: Sequence[Match] = ()) -> list[Match]:
        """Nor is one told that is only more of a visit that was."""
        new = []
        for match in matches:
            boxes, files = _boxes(match), {part.address for part in by_file([match])}
            near = (one for one in visits if not files.isdisjoint(part.address for part in by_file([one])))
            were_told = [self._note_visit(one) for one in near if not boxes.isdisjoint(_boxes(one))]
            if not (self._note(match) or (were_told and all(were_told))):
                new.append(match)
        return new

    def _note_visit(self, visit: Match) -> bool:
        """Whether it was told before."""
        starts = told.visits if (told := self.state.files.get(name_of(visit.video))) else []
        is_told = any(abs(one - visit.start) < _SAME_START for one in starts)
        starts += [visit.start] * (not is_told)
        return is_told

    def _note(self, match: Match) -> bool:
        """Whether any of it was told before."""
        files = self.state.files
        places = [(name_of(file), one) for one in by_file([match]) for file in (one.video, *one.copies)]
        parts = [(files[name].spans.setdefault(one.stream, []), one.span) for name, one in places if name in files]
        is_told = any(old == span or old.overlap(span) for spans, span in parts for old in spans)
        for spans, span in parts:
            spans += [span] * (span not in spans)
        return is_told


def name_of(video: Path) -> str:
    """The same from any working folder."""
    return os.path.realpath(video)


def _boxes(match: Match) -> set[Box]:
    return {box for path in match.paths for _, box in path}


def _read(path: Path) -> State:
    from pydantic import TypeAdapter  # slow to load

    try:
        content = json.loads(path.read_bytes())
        refuse_newer(path, int(content["version"]), FORMAT_VERSION)
        return TypeAdapter(State).validate_python(content)
    except (ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path}, which says what was sent, is damaged; delete it to begin again") from error
