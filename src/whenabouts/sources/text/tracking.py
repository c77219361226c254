"""Follows each line of text through a video, so that it is read once for as long as it stays the same."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from whenabouts.core.boxes import shared
from whenabouts.core.types import Box, Floats, Pixels, Span
from whenabouts.media.decode.snapshots import Snapshot
from whenabouts.query.words import split_words
from whenabouts.sources.text.lines import TextLine
from whenabouts.sources.text.ocr_engine import OcrEngine

_PREVIEW_PIXELS = 480 * 270  # the detector looks at so small a copy first, which shows whether there is any text
_LEAST_PREVIEW_SCALE = 1 / 3
_LEAST_PIXELS = 1280 * 720  # a smaller picture is enlarged for the second look
_QUIET_SECONDS = 2.5  # between looks, while the picture keeps moving and no text has come or gone
_THOROUGH_SECONDS = 60.0  # between looks at all of the picture in full size, which find small signs
_ALERT_SECONDS = 6.0  # after text has, every change is looked at
_CHANGE = 28  # levels of 255; compression stays below it
_CHANGED_PIXELS = 8
_MARGIN = 24  # pixels around the text, for the second look


class _Frame(NamedTuple):
    onset: float  # midway from the one before
    grey: Pixels


@dataclass
class _Followed:
    text: str  # empty for what only looks like text, so that it is not read again
    box: Box
    area: tuple[slice, slice]
    pixels: Pixels
    start: float
    has_unread: bool = False

    def is_in(self, grey: Pixels) -> bool:
        # Pale text changes little when it goes.
        return not _differs(self.pixels, grey[self.area], min(_CHANGE, max(int(np.ptp(self.pixels)) // 3, 8)))


def read_text(snapshots: Iterable[Snapshot], engine: OcrEngine, duration: float) -> list[TextLine]:
    """By their start, and then from the top."""
    tracker = _Tracker(engine)
    for snapshot in snapshots:
        tracker.add(snapshot)
    tracker.end(tracker.followed, duration)
    return sorted(tracker.lines, key=lambda line: (line.span.start, line.box.y, line.box.x))


class _Tracker:
    def __init__(self, engine: OcrEngine) -> None:
        self._engine = engine
        self.lines: list[TextLine] = []
        self.followed: list[_Followed] = []
        self._unread = list[_Frame]()  # the frames since the last look
        self._previous: tuple[float, Pixels] | None = None  # its end, and its picture
        self._looked: tuple[float, Pixels] | None = None
        self._was_moving, self._alert_until, self._thorough_at = False, 0.0, 0.0

    def add(self, snapshot: Snapshot) -> None:
        grey = np.asarray(cv2.blur(cv2.cvtColor(snapshot.picture, cv2.COLOR_RGB2GRAY), (2, 2)), np.uint8)
        now = snapshot.span.start
        self._unread.append(frame := _Frame((self._previous[0] + now) / 2 if self._previous else 0.0, grey))
        is_moving = bool(self._previous and _differs(self._previous[1], grey))
        gone = [one for one in self.followed if not one.is_in(grey)]
        self.followed = [one for one in self.followed if not any(one is other for other in gone)]

        has_lost_text, before = any(one.text for one in gone), len(self.followed)
        if self._looked and not has_lost_text and not _differs(self._looked[1], grey):
            self._unread.clear()
        elif has_lost_text or self._is_due(snapshot.span, is_moving):
            self._look(snapshot.picture, gone, is_thorough := now >= self._thorough_at)
            self._thorough_at = now + _THOROUGH_SECONDS if is_thorough else self._thorough_at
            self._looked = now, grey
            self._unread.clear()
        if has_lost_text or any(one.text for one in self.followed[before:]):
            self._alert_until = now + _ALERT_SECONDS
        self.end(gone, frame.onset)
        self._previous, self._was_moving = (snapshot.span.end, grey), is_moving

    def end(self, gone: Iterable[_Followed], time: float) -> None:
        self.lines += [
            TextLine(Span(round(one.start, 3), round(time, 3)), text, one.box)
            for one in gone
            if time > one.start
            for text in [one.text] * bool(one.text) + [""] * one.has_unread
        ]

    def _is_due(self, span: Span, is_moving: bool) -> bool:
        if not self._looked or not (is_moving and self._was_moving):
            return True
        return span.start < self._alert_until or span.end - self._looked[0] >= _QUIET_SECONDS

    def _look(self, picture: Pixels, gone: list[_Followed], is_thorough: bool) -> None:
        """A line that is read again as it was goes on, and leaves `gone`."""
        for corners in self._new_lines(picture, [one.box for one in gone if one.text], is_thorough):
            text, has_unread = self._engine.read(picture, corners)
            line = self._follow(text if len("".join(split_words(text))) > 1 else "", corners)
            line.has_unread = has_unread
            if same := next((one for one in gone if line.text and _is_same(one, line)), None):
                line.start = same.start
                gone[:] = [one for one in gone if one is not same]
            self.followed.append(line)

    def _new_lines(self, picture: Pixels, lost: list[Box], is_thorough: bool) -> list[Floats]:
        """Where text was `lost`, it may only have changed, and be too small for the preview."""
        sides, pixels = np.array(picture.shape[1::-1]), picture.shape[0] * picture.shape[1]
        full = min(max(_LEAST_PIXELS / pixels, 1) ** 0.5, 2)
        if is_thorough:
            return self._unknown(self._engine.detect(picture, full), sides)
        scale = min(max((_PREVIEW_PIXELS / pixels) ** 0.5, _LEAST_PREVIEW_SCALE), 1)
        rough = self._unknown(self._engine.detect(picture, scale), sides)
        if not (rough := rough + [np.array([(x, y), (x + w, y + h)]) * sides for x, y, w, h in lost]):
            return []
        points, margin = np.concatenate(rough), max(_MARGIN, *(np.ptp(one[:, 1]) for one in rough))
        first, stop = (points.min(axis=0) - margin).clip(0).astype(int), (points.max(axis=0) + margin).astype(int)
        part = picture[first[1] : stop[1], first[0] : stop[0]]
        return self._unknown(self._engine.detect(part, full) + first, sides)

    def _unknown(self, lines: Floats, sides: np.ndarray) -> list[Floats]:
        known = np.array([one.box for one in self.followed]).reshape(-1, 4)

        def is_known(box: Box) -> bool:
            return bool(shared(np.array(box), known).sum() > box.w * box.h / 2)

        return [corners for corners in lines if not is_known(_box(corners / sides))]

    def _follow(self, text: str, corners: Floats) -> _Followed:
        grey = self._unread[-1].grey
        (left, top), (right, bottom) = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int) + 1
        reach = min(bottom - top, _MARGIN)  # so that a line which grows has changed
        area = slice(top, bottom), slice(max(left - reach, 0), right + reach)
        line = _Followed(text, _box(corners / grey.shape[::-1]), area, grey[area].copy(), 0.0)
        for frame in reversed(self._unread):
            if not line.is_in(frame.grey):
                break
            line.start = frame.onset
        return line


def _box(corners: Floats) -> Box:
    return Box.around(np.pad(corners.clip(0, 1), ((0, 0), (0, 2))))


def _is_same(earlier: _Followed, later: _Followed) -> bool:
    """It may have moved a little, with the camera."""
    is_near = np.abs(np.subtract(earlier.box.centre, later.box.centre)).max() < 2 * later.box.h
    return bool(is_near) and split_words(earlier.text) == split_words(later.text)


def _differs(one: Pixels, other: Pixels, levels: int = _CHANGE) -> bool:
    return one.shape != other.shape or int(np.count_nonzero(cv2.absdiff(one, other) > levels)) >= _CHANGED_PIXELS
