"""Multiplies a few vectors with the frames of a library, straight from the int8 codes in its track files.

Where that would read too much, the sketches in the catalog choose the tracks to read.
"""

import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numkong
import numpy as np

from whenabouts.core.types import Floats
from whenabouts.library.catalog import Outline
from whenabouts.library.sketch import SignProducts

_ROUND_HOURS, _ROUND_SHARE = 75, 0.075  # whichever is more
_LEADERS = 40  # the reading ends with a round that adds no video to so many best
_BATCH_FRAMES, _BATCH_SKETCHED_FRAMES, _BUFFER_FRAMES = 16_384, 65_536, 512
_MOST_THREADS = 8

_Files = Sequence[tuple[Path, Outline]]


@dataclass(frozen=True)
class Batch:
    """Several videos, with their frames in one row."""

    starts: np.ndarray  # (videos,) where each begins
    products: Floats  # (vectors, frames)
    usual: Floats  # (vectors, videos): the products with each video's mean at unit length
    notes: np.ndarray  # (frames, bytes)

    def highest(self, values: Floats) -> Floats:
        """(..., frames) to (..., videos)."""
        return np.asarray(np.maximum.reduceat(values, self.starts, axis=-1))


def scan(outlines: Mapping[Path, Outline], vectors: Floats, best_of: Callable[[Batch], Floats]) -> Floats:
    """What `best_of` makes of each video, in the order of `outlines`; minus infinity for one that was not read."""
    files, found = list(outlines.items()), np.full(len(outlines), -np.inf)
    for chosen in _rounds(files, vectors, best_of):
        found[chosen] = _in_threads(lambda some: best_of(_from_codes(some, vectors)), [files[at] for at in chosen])
        if not np.isin(chosen, np.argsort(-found, kind="stable")[:_LEADERS]).any():
            break
    return found


def _rounds(files: _Files, vectors: Floats, best_of: Callable[[Batch], Floats]) -> list[np.ndarray]:
    """Places in `files`, in groups, from the likeliest sketches down."""
    seconds = np.array([outline.duration for _, outline in files])
    length = max(3600 * _ROUND_HOURS, _ROUND_SHARE * seconds.sum())
    if seconds.sum() <= 2 * length:  # two rounds are always read
        return [np.arange(len(files))]
    signs = SignProducts(vectors)
    rough = _in_threads(lambda some: best_of(_from_sketches(some, vectors, signs)), files, _BATCH_SKETCHED_FRAMES)
    order = np.argsort(-rough, kind="stable")
    rounds = (np.cumsum(seconds[order]) - seconds[order]) // length
    return [np.sort(order[rounds == number]) for number in np.unique(rounds)]


def _in_threads(work: Callable[[_Files], Floats], files: _Files, frames: int = _BATCH_FRAMES) -> Floats:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return np.concatenate([np.zeros(0), *pool.map(work, _batches(files, frames))])


def _batches(files: _Files, size: int) -> Iterator[_Files]:
    first = frames = 0
    for stop, (_, outline) in enumerate(files, 1):
        if (frames := frames + len(outline.notes)) >= size or stop == len(files):
            yield files[first:stop]
            first, frames = stop, 0


def _from_sketches(files: _Files, vectors: Floats, signs: SignProducts) -> Batch:
    sketches = [outline.sketch for _, outline in files]
    rest = signs(np.concatenate([one.bits for one in sketches]))
    return _batch(files, vectors, rest, [one.scales for one in sketches], [one.notes for one in sketches])


def _from_codes(files: _Files, vectors: Floats) -> Batch:
    steps = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9) / 127
    rest = steps * _code_products(files, np.round(vectors / steps).astype(np.int8))
    return _batch(files, vectors, rest, [one.packing.scales for _, one in files], [one.notes for _, one in files])


def _batch(files: _Files, vectors: Floats, rest: Floats, scales: list[Floats], notes: list[np.ndarray]) -> Batch:
    """`rest` has the products with what is left of each frame after its video's mean, before scaling."""
    counts, means = np.array(list(map(len, scales))), np.array([outline.packing.mean for _, outline in files])
    of_means = np.vecdot(vectors[:, None], means)
    products = rest * np.concatenate(scales, dtype=np.float32) + np.repeat(of_means, counts, axis=1)
    usual = of_means / np.maximum(np.sqrt(np.vecdot(means, means)), 1e-12)
    return Batch(np.cumsum(counts) - counts, products, usual, np.concatenate(notes))


def _code_products(files: _Files, vectors: np.ndarray) -> Floats:
    """(vectors, frames). The codes go through one small buffer, which stays in the processor's cache."""
    buffer = np.zeros((_BUFFER_FRAMES, vectors.shape[1]), np.int8)
    products = np.zeros((sum(len(outline.notes) for _, outline in files), len(vectors)), np.float32)
    stop = 0
    for file, outline in files:
        own = products[stop : (stop := stop + len(outline.notes))]
        # A track that vanishes now gets a poor estimate, and is missed at worst in this one search.
        with suppress(OSError), io.FileIO(file) as opened:
            opened.seek(outline.packing.codes_at)
            for first in range(0, len(own), _BUFFER_FRAMES):
                codes = buffer[: len(part := own[first : first + _BUFFER_FRAMES])]
                opened.readinto(codes.data)
                numkong.cdist(codes, vectors, metric="dot", out=part)
    return np.ascontiguousarray(products.T)
