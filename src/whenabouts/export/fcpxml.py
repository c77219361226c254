"""FCPXML, which Final Cut Pro imports. Times are fractions of a second."""

from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from whenabouts.export.edit import Edit, Source, file_url
from whenabouts.export.text import one_line
from whenabouts.export.timecode import Clock

_VERSION = "1.9"  # Final Cut Pro 10.4.9 and later


def as_fcpxml(edit: Edit) -> str:
    root = Element("fcpxml", version=_VERSION)
    resources = SubElement(root, "resources")
    sequence_format = _add_format(resources, edit.lead, edit.clock)
    cuts = [cut.at_own_rate() for cut in edit.cuts]
    sources = {cut.source.path: cut.source for cut in cuts}
    assets = {path: _add_asset(resources, source) for path, source in sources.items()}

    project = SubElement(SubElement(SubElement(root, "library"), "event", name=edit.title), "project", name=edit.title)
    lengths = [cut.count_at(edit.clock, whole_frames_only=True) for cut in cuts]
    sequence = SubElement(
        project,
        "sequence",
        format=sequence_format,
        duration=_time(sum(lengths), edit.clock),
        tcStart=_time(edit.start, edit.clock),
        tcFormat=_timecode_format(edit.clock),
        audioLayout="stereo",
        audioRate="48k",
    )
    spine, offset = SubElement(sequence, "spine"), edit.start
    for cut, length in zip(cuts, lengths, strict=True):
        asset, clock = assets[cut.source.path], cut.source.clock
        clip = SubElement(
            spine,
            "asset-clip",
            ref=asset.attrib["id"],
            name=cut.source.name,
            offset=_time(offset, edit.clock),
            start=_time(cut.first, clock),
            duration=_time(length, edit.clock),
            format=asset.attrib["format"],
            tcFormat=_timecode_format(clock),
        )
        SubElement(clip, "note").text = one_line(cut.match.query)
        if clock.rate != edit.clock.rate:
            SubElement(clip, "conform-rate", scaleEnabled="0")  # or 24 fps would be sped up to 25
        offset += length
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n{ElementTree.tostring(root, "unicode")}\n'


def _add_format(resources: Element, source: Source, clock: Clock) -> str:
    """Gives its id."""
    size = {"width": str(source.info.width), "height": str(source.info.height)}
    SubElement(resources, "format", {"id": (id_ := _next_id(resources)), "frameDuration": _time(1, clock), **size})
    return id_


def _add_asset(resources: Element, source: Source) -> Element:
    info, format_id = source.info, _add_format(resources, source, source.clock)
    asset = SubElement(
        resources,
        "asset",
        id=_next_id(resources),
        name=source.name,
        start=_time(source.origin, source.clock),
        duration=_time(source.frames, source.clock),
        hasVideo="1",
        format=format_id,
    )
    if info.channels:
        asset.attrib.update(
            hasAudio="1",
            audioSources=str(info.sound_streams),
            audioChannels=str(info.channels),
            audioRate=str(info.sample_rate),
        )
    SubElement(asset, "media-rep", kind="original-media", src=file_url(source.path))
    return asset


def _next_id(resources: Element) -> str:
    return f"r{len(resources) + 1}"


def _time(frames: int, clock: Clock) -> str:
    period = Fraction(1) / clock.rate
    return f"{frames * period.numerator}/{period.denominator}s" if frames else "0s"


def _timecode_format(clock: Clock) -> str:
    return "DF" if clock.drops else "NDF"
