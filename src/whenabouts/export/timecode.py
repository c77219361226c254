"""The rates that editors know, and a source's timecode at one of them."""

import logging
import math
import re
from dataclasses import dataclass
from fractions import Fraction

from opentimelineio import opentime

log = logging.getLogger(__name__)

_NTSC = [Fraction(1000 * rate, 1001) for rate in (24, 30, 60)]
_STANDARD = [*map(Fraction, (24, 25, 30, 50, 60)), *_NTSC]
_LABEL = re.compile(r"(\d\d):([0-5]\d):([0-5]\d)([:;.,])(\d{2,3})")


def standard_rate(rate: Fraction) -> Fraction:
    """The same rate, or else one that is a whole multiple or part of it, or else the nearest."""

    def misfit(standard: Fraction) -> tuple[float, float]:
        ratio = float(max(rate / standard, standard / rate))
        return round(abs(ratio / round(ratio) - 1), 4), abs(math.log(ratio))

    best = min(_STANDARD, key=misfit)
    return best if not misfit(best)[0] else min(_STANDARD, key=lambda standard: misfit(standard)[1])


@dataclass(frozen=True)
class Clock:
    """A way of naming frames."""

    rate: Fraction
    drops: bool = False  # drop-frame: some labels are skipped, so that they keep up with real time

    @property
    def base(self) -> int:
        return math.ceil(self.rate)

    def label(self, frame: int) -> str:
        rate = float(self.rate) if self.drops else self.base
        return str(opentime.to_timecode(opentime.RationalTime(frame % self._day, rate), rate, self.drops))

    def frame(self, label: str, base: int) -> int:
        """The frame with that label, whose last field counts up to `base`."""
        parts = _LABEL.fullmatch(label)
        assert parts
        minutes, frames = 60 * int(parts[1]) + int(parts[2]), min(int(parts[5]) * self.base // base, self.base - 1)
        skipped = self.base // 15 * (minutes - minutes // 10) if self.drops else 0
        return (60 * minutes + int(parts[3])) * self.base + frames - skipped

    def relabelled(self, frame: int, source: "Clock") -> int:
        """The frame here that bears the label which `frame` has on the source's clock. Editors relink by labels."""
        return frame if source == self else self.frame(source.label(frame), source.base)

    @property
    def _day(self) -> int:
        return self.frame("24:00:00:00", self.base)


def source_clock(rate: Fraction, timecode: str | None) -> tuple[Clock, int]:
    """With the number of the source's first frame."""
    standard, parts = standard_rate(rate), _LABEL.fullmatch(timecode or "")
    if timecode and not parts:
        log.warning("the timecode %r cannot be read, so times count from zero", timecode)
    clock = Clock(standard, bool(parts and parts[4] != ":" and standard in _NTSC[1:]))
    return clock, clock.frame(parts[0], math.ceil(rate)) if parts else 0


def own_clock(rate: Fraction, timecode: str | None, standard: Clock, origin: int) -> tuple[Clock, int]:
    """What `source_clock` gave, at the source's own rate, for formats that take any."""
    clock, parts = Clock(rate, standard.drops), _LABEL.fullmatch(timecode or "")
    if parts and rate % standard.rate == 0:
        return clock, clock.frame(parts[0], clock.base)
    return clock, round(origin * rate / standard.rate)
