"""A source from outside Whenabouts, which finds when it is dark. docs/architecture.md tells how to register it."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from whenabouts import Box, Moment, Span, Video
from whenabouts.media.stills import read_stills
from whenabouts.query.parsing import Query
from whenabouts.sources.stored_source import StoredSource

DARK = 40  # of 255


class Brightness(StoredSource[bytes]):
    name, option, help = "measured", "brightness", "Measure how bright each second is."
    title, product, work, state = "Brightness", "brightness measured", "Measuring", "measuring"
    file_name = "brightness"

    def make(self, path: Path, duration: float, report: Callable[[float], None]) -> bytes:
        report(0)
        return bytes(round(one.mean()) for one in read_stills(path, [at + 0.5 for at in range(int(duration))], 32))

    def write(self, file: Path, content: bytes) -> None:
        file.write_bytes(content)

    def read(self, file: Path) -> bytes:
        return file.read_bytes()

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        levels = self.stored(video) if query.event == "darkness" else None
        runs = (
            list(run) for is_dark, run in groupby(range(len(levels or b"")), lambda at: levels[at] < DARK) if is_dark
        )
        return [Moment(Span(run[0], run[-1] + 1), 0.99, details=((self.name, "dark"),)) for run in runs]
