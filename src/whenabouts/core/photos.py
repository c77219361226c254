"""A photo is searched as a video of one frame, or by the video inside it if it is a motion photo."""

import os

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif")
PHOTO_SECONDS = 3.0  # as long as an edit shows one


def is_photo(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(PHOTO_SUFFIXES)
