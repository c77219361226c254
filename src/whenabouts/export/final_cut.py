"""Final Cut 7 XML, which Premiere and Resolve import."""

from typing import Any
from xml.etree import ElementTree

import opentimelineio as otio

from whenabouts.export.edit import Cut, Edit, Source, file_url, frames, reference
from whenabouts.export.text import one_line
from whenabouts.export.timecode import Clock


def as_xml(edit: Edit) -> str:
    rate, numbers = float(edit.clock.rate), {id(cut): number for number, cut in enumerate(edit.cuts)}

    def make_clip(cut: Cut, sound_track: int | None) -> Any:
        source = cut.source
        media = reference(source, file_url(source.path, "localhost"))
        media.name, media.metadata["fcp_xml"] = source.name, _file(source)
        # In and out points count at the sequence's rate, as they do in Premiere's own files.
        scale = edit.clock.rate / source.clock.rate
        first = float(source.origin * scale) + round((cut.first - source.origin) * scale)
        notes: dict[str, Any] = {"enabled": "TRUE", "comments": {"mastercomment1": one_line(cut.match.query)}}
        if sound_track is not None:
            notes["sourcetrack"] = {"mediatype": "audio", "trackindex": sound_track + 1}
        metadata = {"fcp_xml": notes, "number": numbers[id(cut)]}  # the adapter would merge two equal clips
        return otio.schema.Clip(source.name, media, frames(first, cut.count_at(edit.clock), rate), metadata)

    timeline = edit.timeline(make_clip, max(cut.source.info.channels for cut in edit.cuts), rate)  # a channel a track
    picture = {"samplecharacteristics": _picture(edit.lead)}
    timeline.metadata["fcp_xml"] = {"timecode": _timecode(edit.clock), "media": {"video": {"format": picture}}}

    root = ElementTree.fromstring(otio.adapters.write_to_string(timeline, "fcp_xml"))
    _link_sound_to_pictures(root)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{ElementTree.tostring(root, "unicode")}\n'


def _rate(clock: Clock) -> dict[str, Any]:
    return {"timebase": str(clock.base), "ntsc": "FALSE" if clock.rate == clock.base else "TRUE"}


def _timecode(clock: Clock) -> dict[str, Any]:
    return {"rate": _rate(clock), "displayformat": "DF" if clock.drops else "NDF"}


def _picture(source: Source) -> dict[str, Any]:
    size = {"width": source.info.width, "height": source.info.height}
    return {"rate": _rate(source.clock), **size, "pixelaspectratio": "square"}


def _file(source: Source) -> dict[str, Any]:
    media: dict[str, Any] = {"video": {"samplecharacteristics": _picture(source)}}
    if channels := source.info.channels:
        sound = {"depth": 16, "samplerate": source.info.sample_rate}
        media["audio"] = {"samplecharacteristics": sound, "channelcount": channels}
    return {"media": media, "timecode": _timecode(source.clock) | {"reel": {"name": source.reel}}}


def _link_sound_to_pictures(root: ElementTree.Element) -> None:
    """So that they move together in the editor. The adapter writes no links, and each clip's rate twice."""
    together: dict[str | None, list[ElementTree.Element]] = {}
    for item in root.iter("clipitem"):
        together.setdefault(item.findtext("start"), []).append(item)
        for repeated in item.findall("rate")[1:]:
            item.remove(repeated)
    for items in (group for group in together.values() if len(group) > 1):
        for item, linked in ((one, other) for one in items for other in items):
            ElementTree.SubElement(ElementTree.SubElement(item, "link"), "linkclipref").text = linked.get("id")
