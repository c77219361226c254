"""Turns the bytes of a user's text file into text."""

import io

from whenabouts.core.errors import InputError

_LOOK_LIKE_ASCII = ("utf-7", "hz-gb-2312")  # "1+2" would be read as one of these
_RARE = tuple(f"iso8859-{part}" for part in (3, 4, 10, 14, 16))  # a short file with one accent would be taken for these


def decode_text(content: bytes, name: object) -> str:
    """In any usual encoding, and with every line ending as `\\n`. `name` is for the message if it is no text."""
    import chardet

    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,  # the first accent may come late
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        exclude_encodings=_LOOK_LIKE_ASCII + _RARE,
    )
    try:
        return io.TextIOWrapper(io.BytesIO(content), found["encoding"] or "utf-8").read()
    except UnicodeError as error:
        raise InputError(f"{name} is not text, or is damaged; save it as UTF-8") from error
