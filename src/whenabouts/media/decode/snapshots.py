"""A large picture of a video about once a second, for reading its text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from whenabouts.core.types import Pixels, Span
from whenabouts.media.container import open_video
from whenabouts.media.decode.fallback_decoding import FallbackDecoder
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.reader import decoding_setting
from whenabouts.media.decode.sparse_decoding import SparseDecoder, is_worth_thinning

_MOST_PIXELS = 1920 * 1080


class Snapshot(NamedTuple):
    span: Span  # for which it is known to be on screen
    picture: Pixels


def snapshots(path: Path) -> Iterator[Snapshot]:
    with open_video(path) as (container, stream):
        converter, setting, is_first = FrameConverter(stream), decoding_setting(), True
        is_thinned = setting != "all" and is_worth_thinning(container, stream)
        shortcuts = [partial(SparseDecoder, path, hardware=setting == "auto")] if is_thinned else []
        for timed in FallbackDecoder(path, container, stream, shortcuts, _spans_a_half_second):
            if is_first or _spans_a_half_second(timed.start, timed.end):
                yield Snapshot(Span(timed.start, timed.end), converter.within(timed.frame, _MOST_PIXELS))
            is_first = False


def _spans_a_half_second(start: float, end: float) -> bool:
    """Such as 1.5 or 2.5. Edits often fall on whole seconds."""
    return int(start + 0.5) != int(end + 0.5)
