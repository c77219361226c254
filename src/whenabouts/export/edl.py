"""CMX 3600. A list has one rate, and relinks by reel, clip name and timecode."""

import logging
import re
from typing import Any

import opentimelineio as otio

from whenabouts.export.edit import Cut, Edit, file_url, frames, reference
from whenabouts.export.text import one_line

log = logging.getLogger(__name__)

_EVENT = re.compile(r"^(\d{3}  .{8} )V    (.*)", re.MULTILINE)
# By the number of sound channels: the event's own field, and a line under it.
_CHANNELS = (("V    ", ""), ("B    ", ""), ("AA/V ", ""), ("AA/V ", "\nAUD   3"), ("AA/V ", "\nAUD   3    4"))
_COMMENT_LETTERS = 200


def as_edl(edit: Edit) -> str:
    clock = edit.clock
    if any(cut.source.clock != clock for cut in edit.cuts):
        log.warning(
            "an EDL has one rate, here %.5g fps, so other sources may be a frame out; OTIO keeps theirs",
            float(clock.rate),
        )
    # The adapter takes 29.97 to mean drop-frame. The same frames at 30 get the labels that do not drop.
    rate = float(clock.rate) if clock.drops else float(clock.base)

    def make_clip(cut: Cut, sound_track: int | None) -> Any:
        used = frames(clock.relabelled(cut.first, cut.source.clock), cut.count_at(clock), rate)
        notes = {"reel": cut.source.reel, "comments": [f"COMMENT: {one_line(cut.match.query)[:_COMMENT_LETTERS]}"]}
        return otio.schema.Clip(
            cut.source.name, reference(cut.source, file_url(cut.source.path)), used, {"cmx_3600": notes}
        )

    timeline = edit.timeline(make_clip, 0, rate)
    track = timeline.tracks[0]
    track.source_range = frames(-timeline.global_start_time.value, track.duration().value, rate)  # the record start
    title, _, events = otio.adapters.write_to_string(timeline, "cmx_3600", rate=rate).partition("\n")

    # It writes neither the timecode's mode nor sound.
    counts = [cut.source.info.channels for cut in edit.cuts]
    if max(counts) > (most := len(_CHANNELS) - 1):
        log.warning(
            "an EDL names at most %d sound channels, and a source has %d; XML takes them all", most, max(counts)
        )
    channels = (_CHANNELS[min(count, most)] for count in counts)

    def with_sound(event: re.Match[str]) -> str:
        field, line = next(channels)
        return event[1] + field + event[2] + line

    events = _EVENT.sub(with_sound, events)
    return f"{title}\nFCM: {'DROP' if clock.drops else 'NON-DROP'} FRAME\n{events}".replace("\n", "\r\n")
