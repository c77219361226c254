"""VideoCC (Nagrani et al. 2022): video, start, end and caption, with times in microseconds."""

import re
from collections.abc import Iterator
from pathlib import Path

from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import Number, parse, read_lines

_WATCH_URL = re.compile(r".*(?:[?&]v=|youtu\.be/)([\w-]{11}).*")


def read(path: Path) -> Iterator[Row]:
    for number, (place, line) in enumerate(read_lines(path)):
        cells = line.split(",", 3)  # a caption's commas may be unquoted
        if number == 0 and len(cells) == 4 and "start" in cells[1].lower():
            continue
        video, start, end, caption = parse(cells, tuple[str, Number, Number, str], place)
        if re.fullmatch(r'"([^"]|"")*"', caption):
            caption = caption[1:-1].replace('""', '"')
        target = Target((Span(start / 1e6, end / 1e6),), labelled_by="model: matched from image captions")
        yield Row(_WATCH_URL.sub(r"\1", video), caption, target)
