"""One picture: a row of stills for each moment, under its times."""

import io
import logging
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image, ImageDraw

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.times import even_times, format_recorded, format_time
from whenabouts.core.types import Match
from whenabouts.core.wording import distinct_names
from whenabouts.export.drawing import BLANK, DIM, INK, MARK, PAPER, font
from whenabouts.export.edit import Edit
from whenabouts.export.text import one_line
from whenabouts.media.stills import read_stills

log = logging.getLogger(__name__)

MAX_ROWS = 200

_STILLS, _CELL = 4, (320, 180)
_GAP, _CAPTION = 12, 46


def contact_sheet(matches: Sequence[Match]) -> bytes:
    if len(matches) > MAX_ROWS:
        raise InputError(f"a contact sheet takes at most {MAX_ROWS} moments, not {len(matches)}")
    width, row_height = _GAP + _STILLS * (_CELL[0] + _GAP), _CAPTION + _CELL[1] + _GAP
    sheet = Image.new("RGB", (width, _GAP + row_height * len(matches)), PAPER)
    pen, large, small = ImageDraw.Draw(sheet), font(17), font(13)
    names = distinct_names({match.address for match in matches})
    for number, match in enumerate(matches):
        top = _GAP + number * row_height
        times = f"{format_time(match.start)} - {format_time(match.end)}"
        pen.text((_GAP, top), one_line(f"{number + 1}. {match.query}")[:300], INK, large)
        recorded = format_recorded(match.recorded_at) if match.recorded_at else None
        details = times, recorded, _source_timecodes(match), f"score {match.score:.2f}", names[match.address]
        pen.text((_GAP, top + 24), one_line(" | ".join(filter(None, details))), DIM, small)
        stills = _stills(match)
        for column in range(_STILLS):
            cell = Image.new("RGB", _CELL, BLANK)
            for still in stills[column : column + 1]:
                still.thumbnail(_CELL)
                if match.box:
                    x, y, w, h = np.multiply(match.box, still.size * 2)
                    ImageDraw.Draw(still).rectangle((x, y, x + w - 1, y + h - 1), outline=MARK, width=2)
                cell.paste(still, ((_CELL[0] - still.width) // 2, (_CELL[1] - still.height) // 2))
            sheet.paste(cell, (_GAP + column * (_CELL[0] + _GAP), top + _CAPTION))
    content = io.BytesIO()
    sheet.save(content, "PNG")
    return content.getvalue()


def _source_timecodes(match: Match) -> str | None:
    """As an edit list states them."""
    with suppress(VideoError):  # reading its stills gives the warning
        (cut,) = Edit.of("", [match]).cuts
        return f"TC {cut.source.clock.label(cut.first)} - {cut.source.clock.label(cut.first + cut.count)}"
    return None


def _stills(match: Match) -> list[Image.Image]:
    try:
        return list(map(Image.fromarray, read_stills(match.address, even_times(match.span, _STILLS), _CELL[0])))
    except VideoError as error:
        log.warning("no stills from %s", error)
        return []
