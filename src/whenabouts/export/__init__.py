"""Writes matches for other programs. The file's extension chooses the format."""

import logging
from collections.abc import Sequence
from pathlib import Path

from whenabouts.core.errors import InputError
from whenabouts.core.files import write_atomically
from whenabouts.core.limits import MAX_PADDING
from whenabouts.core.types import Line, Match
from whenabouts.core.wording import listed
from whenabouts.export.parts import by_file
from whenabouts.export.pieces import pieces_of

log = logging.getLogger(__name__)

MAX_MOMENTS = 999  # an EDL numbers no more

ONE_VIDEO = (".srt", ".vtt", ".txt")
_TABLES = (".csv", ".json", ".jsonl")
_ANY_LENGTH = (*_TABLES, *ONE_VIDEO)
_EDIT_LISTS = (".otio", ".edl", ".xml", ".fcpxml")
FORMATS = (*_ANY_LENGTH, ".png", *_EDIT_LISTS, ".mp4")


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot tell the format of {path}; end its name in one of {', '.join(FORMATS)}")


def check_padding(seconds: float) -> None:
    if not 0 <= seconds <= MAX_PADDING:
        raise InputError(f"the padding must be from 0 to {MAX_PADDING:g} seconds, not {seconds}")


def write(path: Path, matches: Sequence[Match], padding: float = 0.0) -> None:
    """`padding` gives handles to edit lists and reels. The other formats state the moments as they are."""
    check_format(path)
    check_padding(padding)
    suffix = path.suffix.lower()
    if suffix in (*_EDIT_LISTS, ".mp4"):
        matches = [piece for match in matches for piece in pieces_of(match, padding)]
    elif suffix not in _TABLES:
        matches = by_file(matches)
    if not matches:
        raise InputError(f"there is no moment to write to {path}")
    if len(matches) > MAX_MOMENTS and suffix not in _ANY_LENGTH:
        raise InputError(f"a {suffix} file takes at most {MAX_MOMENTS} moments, not {len(matches)}")
    if suffix in ONE_VIDEO and len(videos := {match.video for match in matches}) > 1:
        raise InputError(f"a {suffix} file belongs to one video, and these moments are in {len(videos)}; choose one")
    if suffix not in _ANY_LENGTH and not padding:
        from whenabouts.export.exact_ends import with_exact_ends

        matches = with_exact_ends(matches, only_if_quick=suffix != ".mp4")
    if suffix == ".mp4":
        from whenabouts.export.clips import write_joined

        return write_joined(path, matches)
    return write_atomically(path, _content(suffix, path.stem, matches))


def _content(suffix: str, title: str, matches: Sequence[Match]) -> bytes:
    # Each writer is imported when it is used, since some load slow libraries.
    if suffix == ".png":
        from whenabouts.export.contact_sheet import contact_sheet

        return contact_sheet(matches)
    if suffix in _EDIT_LISTS:
        from whenabouts.export import edl, fcpxml, final_cut
        from whenabouts.export.edit import Edit, as_otio

        if others := sorted({match.address.name for match in matches if match.stream > 1}):
            log.warning("an edit list names files; choose the picture stream in your editor: %s", listed(others))
        edit = Edit.of(title, matches)
        lists = {".otio": as_otio, ".edl": edl.as_edl, ".xml": final_cut.as_xml, ".fcpxml": fcpxml.as_fcpxml}
        text = lists[suffix](edit)
    elif suffix == ".txt":
        from whenabouts.export import subtitles

        for fault in subtitles.youtube_faults(matches):
            log.warning("%s.txt: %s", title, fault)
        text = subtitles.as_chapters(matches)
    elif suffix in ONE_VIDEO:
        from whenabouts.export.transcripts import as_text

        text = as_text(suffix, [Line(one.span, one.query) for one in matches])
    else:
        from whenabouts.export import tables

        text = {".csv": tables.as_csv, ".json": tables.as_json, ".jsonl": tables.as_json_lines}[suffix](matches)
    if (content := text.encode(errors="replace")).decode() != text:
        log.warning("a video's name is not UTF-8, so the %s file has ? in it; .json keeps the name", suffix)
    return content
