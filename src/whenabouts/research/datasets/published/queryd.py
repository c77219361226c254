"""QuerYD (Oncescu et al. 2021): two pickles, of captions and of their times."""

import io
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from whenabouts.core.errors import InputError
from whenabouts.core.types import Span, Target
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.reading import (
    Ends,
    need_companion,
    parse,
    plain_name,
    read_bytes,
    read_split_lists,
    side_by_side,
)


class _PlainData(pickle.Unpickler):
    """A pickle can run code only through a name that it imports, and this allows none."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain data is loaded")


def read(path: Path) -> Iterator[Row]:
    """`path` is either of the two files."""
    ending = plain_name(path).partition("_captions")[2]
    if not ending:
        raise InputError(f"{path}: expected QuerYD's raw_captions_combined_filtered.pkl")
    captions_file, times_file = (need_companion(path, f"{kind}_captions{ending}") for kind in ("raw", "times"))
    captions = parse(_load(captions_file), dict[str, list[list[str]]], str(captions_file))
    times = parse(_load(times_file), dict[str, list[Ends]], str(times_file))
    splits = read_split_lists(path, "{}_list.txt", ("train", "val", "test"))
    for video, sentences in captions.items():
        for words, ends in side_by_side(f"{path}: {video}", sentences, times.get(video, [])):
            yield Row(video, " ".join(words), Target((Span(*ends),)), split=splits.get(video))


def _load(path: Path) -> Any:
    content = read_bytes(path)
    try:
        return _PlainData(io.BytesIO(content), encoding="utf-8").load()
    except Exception as error:  # pickle documents no closed list of what damage raises
        raise InputError(f"cannot read {path}: {error}") from error
