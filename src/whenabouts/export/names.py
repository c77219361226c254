"""Names for exports that the user has not named."""

import re
import unicodedata
from collections.abc import Sequence

from whenabouts.core.types import Match

UNTITLED = "Untitled"

_MOST_BYTES = 100
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def name_for(matches: Sequence[Match]) -> str:
    """For their query, or else their video. Never the video's own name, which would make subtitles its transcript."""
    queries, videos = ({*names} for names in zip(*((one.query, one.video) for one in matches), strict=True))
    query, video = (safe_name(text) for text in (matches[0].query, matches[0].video.stem))
    if len(queries) == 1 and query not in ("", UNTITLED) and query.casefold() != video.casefold():
        return query
    return f"moments in {video or 'a video'}" + (f" and {len(videos) - 1} more" if len(videos) > 1 else "")


def safe_name(text: str) -> str:
    """Words of letters, digits and dashes, which every system accepts as a file's name. It may be empty."""
    plain = "".join(one if unicodedata.category(one)[0] in "LMN" or one in "-_" else " " for one in text)
    name = " ".join(plain.split()).encode()[:_MOST_BYTES].decode(errors="ignore").strip(" -")
    return f"{name}_" if _WINDOWS_DEVICE.fullmatch(name) else name
