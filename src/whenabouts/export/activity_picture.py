"""One picture of what moved: for each video, where in its view, and when."""

import io
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.files import write_atomically
from whenabouts.core.times import format_time
from whenabouts.core.types import Floats, Match
from whenabouts.core.wording import distinct_names
from whenabouts.export.contact_sheet import MAX_ROWS
from whenabouts.export.drawing import BLANK, DIM, INK, MARK, PAPER, font
from whenabouts.export.parts import by_file
from whenabouts.export.saving import check_exports
from whenabouts.export.text import one_line
from whenabouts.store.indexed_video import IndexedVideo

log = logging.getLogger(__name__)

_STILL, _BAR_WIDTH, _LANE, _GAP, _LABEL = (400, 225), 800, 26, 16, 84
_LANES = {"a person": "#2563e0", "a vehicle": "#c96a08", "an animal": "#188651", "something": "#5d6673"}
_COUNTED = {
    "a person": ("person", "people"),
    "a vehicle": ("vehicle", "vehicles"),
    "an animal": ("animal", "animals"),
    "something": ("other thing", "other things"),
}
_TICKS = 5


def check_picture(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"the picture is a PNG file, so end its name in .png, not {path.name}")
    check_exports([path], (), overwrite)


def write_picture(path: Path, videos: Sequence[IndexedVideo], matches: Sequence[Match]) -> None:
    if not videos:
        return log.warning("no video is from a fixed camera, so %s was not drawn", path)
    if len(videos) > MAX_ROWS:
        raise InputError(f"the picture takes at most {MAX_ROWS} videos, not {len(videos)}")
    left, row_height = 2 * _GAP + _STILL[0], _STILL[1] + _GAP
    sheet = Image.new("RGB", (left + _LABEL + _BAR_WIDTH + _GAP, _GAP + row_height * len(videos)), PAPER)
    parts = by_file(matches)
    pen, names = ImageDraw.Draw(sheet), distinct_names({video.path for video in videos})
    for number, video in enumerate(videos):
        top, own = _GAP + number * row_height, [match for match in parts if match.address == video.path]
        still = _heat_map(video, np.array([box for one in own for path in one.paths for _, box in path]).reshape(-1, 4))
        sheet.paste(still, (_GAP + (_STILL[0] - still.width) // 2, top))
        pen.text((left, top), one_line(names[video.path])[:300], INK, font(17))
        pen.text((left, top + 26), _tally(own), DIM, font(13))
        _draw_lanes(pen, (left, top + 58), own, video.duration)
    content = io.BytesIO()
    sheet.save(content, "PNG")
    return write_atomically(path, content.getvalue())


def _tally(matches: Sequence[Match]) -> str:
    counts = Counter(match.query for match in matches)
    parts = [f"{counts[name]:,} {words[counts[name] > 1]}" for name, words in _COUNTED.items() if counts[name]]
    return ", ".join(parts) or "Nothing moved"


def _heat_map(video: IndexedVideo, boxes: Floats) -> Image.Image:
    try:
        still = Image.fromarray(video.frames([0.0], _STILL[0])[0]).convert("L").convert("RGB")
        still.thumbnail(_STILL)
    except VideoError as error:
        log.warning("no still from %s", error)
        still = Image.new("RGB", _STILL, BLANK)
    heat = np.zeros(still.size[::-1])
    for x, y, w, h in (boxes * (still.size * 2)).round().astype(int):
        heat[y : y + h, x : x + w] += 1
    opacity = Image.fromarray((200 * (heat / max(heat.max(), 1)) ** 0.6).astype(np.uint8))
    return Image.composite(Image.new("RGB", still.size, MARK), still, opacity.filter(ImageFilter.GaussianBlur(3)))


def _draw_lanes(pen: ImageDraw.ImageDraw, corner: tuple[int, int], matches: Sequence[Match], duration: float) -> None:
    (left, top), small = corner, font(13)
    for name, colour in _LANES.items():
        pen.text((left, top + _LANE / 2), name, DIM, small, anchor="lm")
        pen.rectangle((left + _LABEL, top, left + _LABEL + _BAR_WIDTH, top + _LANE), BLANK)
        for match in (one for one in matches if name == one.query):
            start, end = (left + _LABEL + _BAR_WIDTH * time / duration for time in (match.start, match.end))
            pen.rectangle((start, top, max(end, start + 1), top + _LANE), colour)
        top += _LANE + 6
    for tick in range(_TICKS):
        share, anchor = tick / (_TICKS - 1), "la" if not tick else "ra" if tick == _TICKS - 1 else "ma"
        pen.text((left + _LABEL + _BAR_WIDTH * share, top), format_time(duration * share), DIM, small, anchor=anchor)
