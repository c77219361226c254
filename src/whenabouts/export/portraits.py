"""The one still that shows best who or what a match is about."""

import io
import logging
from collections.abc import Sequence
from math import ceil

import numpy as np
from PIL import Image, ImageDraw

from whenabouts.core import boxes as geometry
from whenabouts.core.errors import VideoError
from whenabouts.core.jpeg import as_jpeg
from whenabouts.core.times import format_recorded, format_time
from whenabouts.core.types import Box, Match
from whenabouts.export.drawing import BLANK, INK, MARK, PAPER, font

log = logging.getLogger(__name__)

_READ_SIDE, _SIDE = 1280, 640
_CUT_OFF = 0.6  # so much does the area count of a box at the picture's edge
_LARGE = 0.8  # the quantile of the sizes, since the very largest box is often a wrong one
_MARGIN, _LEAST_SHARE = 1.3, 0.35  # of the box, and of the picture
_CELL, _COLUMNS, _GAP, _CAPTION = (320, 240), 4, 10, 26


def best_view(match: Match) -> tuple[float, Box | None]:
    """The time in its first file at which its object is large and whole, and the box then."""
    points = [one for path in match.paths for one in path if 0 <= one.time < match.video_duration]
    if not points:
        return (match.start + min(match.end, match.video_duration)) / 2, match.box
    boxes = np.array([one.box for one in points])
    is_whole = geometry.margins(boxes).min(axis=1) > geometry.AT_EDGE
    sizes = boxes[:, 3] * np.sqrt(boxes[:, 2]) * np.where(is_whole, 1, _CUT_OFF)
    return points[int(np.argsort(sizes)[round(_LARGE * (len(points) - 1))])]


def still(match: Match, side: int = _SIDE) -> bytes:
    """A JPEG of what the match is about, from close by if that is small, with a box around it."""
    return as_jpeg(np.asarray(_portrait(match, side)))


def still_or_none(match: Match, side: int = _SIDE) -> bytes | None:
    try:
        return still(match, side)
    except VideoError as error:
        log.warning("no still from %s", error)
        return None


def line_up(matches: Sequence[Match]) -> bytes:
    """A PNG with a still of each, over its time."""
    columns, (w, h) = min(len(matches), _COLUMNS), (_CELL[0] + _GAP, _CELL[1] + _CAPTION + _GAP)
    sheet = Image.new("RGB", (_GAP + columns * w, _GAP + ceil(len(matches) / columns) * h), PAPER)
    for at, match in enumerate(matches):
        left, top, cell = _GAP + at % columns * w, _GAP + at // columns * h, Image.new("RGB", _CELL, BLANK)
        if content := still_or_none(match):
            (picture := Image.open(io.BytesIO(content))).thumbnail(_CELL)
            cell.paste(picture, ((_CELL[0] - picture.width) // 2, (_CELL[1] - picture.height) // 2))
        sheet.paste(cell, (left, top))
        when = format_recorded(match.recorded_at) if match.recorded_at else format_time(match.start)
        ImageDraw.Draw(sheet).text((left, top + _CELL[1] + 4), f"{at + 1}. {when}", INK, font(15))
    sheet.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _portrait(match: Match, side: int) -> Image.Image:
    from whenabouts.media.stills import read_stills  # loads PyAV

    time, box = best_view(match)
    picture = Image.fromarray(read_stills(match.address, [time], _READ_SIDE)[0])
    if box:
        share = min(max(_MARGIN * box.w, _MARGIN * box.h, _LEAST_SHARE), 1)
        left, top = (min(max(middle - share / 2, 0), 1 - share) for middle in box.centre)
        view = np.multiply((left, top, left + share, top + share), picture.size * 2).round().astype(int)
        picture = picture.crop(tuple(view.tolist()))
        box = Box((box.x - left) / share, (box.y - top) / share, box.w / share, box.h / share)
    scale = side / max(picture.size)
    picture = picture.resize((max(round(scale * picture.width), 1), max(round(scale * picture.height), 1)))
    if box:
        x, y, w, h = np.multiply(box, picture.size * 2)
        ImageDraw.Draw(picture).rectangle((x, y, x + max(w, 1), y + max(h, 1)), outline=MARK, width=2)
    return picture
