"""Opens the pictures and the moments that a call gives as examples."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from whenabouts.api.videos import Failures, as_paths, one_source, opened_alone
from whenabouts.core.errors import InputError
from whenabouts.core.examples import Spot
from whenabouts.core.progress import Progress
from whenabouts.core.types import Match, Pixels
from whenabouts.encoders.encoder import Encoder
from whenabouts.loading import StrPath
from whenabouts.media.discovery.video_files import is_video
from whenabouts.query.spots import is_spot, parse_spot
from whenabouts.search.taking_examples import MOST_EXAMPLES, PICTURE_SIDE
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.store import Store

Pointed = StrPath | Match  # a picture, VIDEO@TIME, or a match
Pointers = Pointed | Iterable[Pointed]


def as_list(given: Pointers) -> list[Pointed]:
    return [given] if isinstance(given, str | os.PathLike | Match) else list(given)


def pointed_at(given: Pointers) -> list[Path | Spot]:
    if len(listed := as_list(given)) > MOST_EXAMPLES:
        raise InputError(f"at most {MOST_EXAMPLES} examples can be given, not {len(listed)}")
    return list(map(_pointed_at, listed))


def _pointed_at(given: Pointed) -> Path | Spot:
    if isinstance(given, Match):
        return Spot(given.address, given.span, given.box)
    (path,) = as_paths(given)
    if is_spot(str(path)) and not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return parse_spot(str(path))
    if is_video(path) and path.suffix.lower() != ".gif":
        raise InputError(f"{path} is a video; give a moment of it, such as {path}@0:42")
    return path


def picture_at(path: Path) -> Pixels:
    from whenabouts.media.images import read_upright  # loads PyAV

    return np.asarray(read_upright(path, PICTURE_SIDE))


def video_at(
    spot: Spot, store: Store, encoder: Encoder, on_progress: Callable[[Progress], None] | None = None
) -> IndexedVideo:
    failures = Failures(None)
    return opened_alone(store, encoder, one_source(store, spot.video, failures), failures, on_progress)
