"""Users' text, made fit for formats that have no quoting."""

import os
import re


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text).split())


def path_text(path: os.PathLike[str] | str) -> str:
    """The very path, but with escapes for bytes that are not UTF-8, which JSON cannot hold."""
    return os.fspath(path).encode(errors="backslashreplace").decode()
