"""Multiplies a few vectors with the frames of a library, straight from the int8 codes in its track files.

Where that would read too much, the sketches choose the tracks to read.
"""

import io
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numkong
import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots.prefilter.summary import FRAME, VideoSummary
from whenabouts.sources.sketch import SignProducts

_ROUND_HOURS, _ROUND_SHARE = 75, 0.075  # whichever is more
_LEADERS = 40  # the reading ends with a round that adds no video to so many best
_BATCH_FRAMES, _BATCH_SKETCHED_FRAMES, _BUFFER_FRAMES = 16_384, 65_536, 512
_MOST_THREADS = 8

Videos = Sequence[VideoSummary]


@dataclass(frozen=True)
class Batch:
    """Several videos, with their frames in one row."""

    starts: np.ndarray  # (videos,) where each begins
    products: Floats  # (vectors, frames)
    means: Floats  # (videos, width)
    frames: np.ndarray  # (frames,) of FRAME

    def highest(self, values: Floats) -> Floats:
        """(..., frames) to (..., videos)."""
        return np.asarray(np.maximum.reduceat(values, self.starts, axis=-1))


def scan(summaries: Sequence[VideoSummary | None], vectors: Floats, score: Callable[[Batch], Floats]) -> Floats:
    """The `score` of each video: minus infinity for one that was not read, and infinity for one with no summary."""
    videos = [summary for summary in summaries if summary]
    found = np.full(len(videos), -np.inf)
    for chosen in _rounds(videos, vectors, score):
        some = [videos[at] for at in chosen]
        found[chosen] = _in_batches(lambda batch: score(_from_codes(batch, vectors)), some, _BATCH_FRAMES)
        if not np.isin(chosen, np.argsort(-found, kind="stable")[:_LEADERS]).any():
            break
    scores = np.full(len(summaries), np.inf)
    scores[[summary is not None for summary in summaries]] = found
    return scores


def _rounds(videos: Videos, vectors: Floats, score: Callable[[Batch], Floats]) -> list[np.ndarray]:
    """Places in `videos`, in groups, from the likeliest sketches down."""
    seconds = np.array([video.duration for video in videos])
    length = max(3600 * _ROUND_HOURS, _ROUND_SHARE * seconds.sum())
    if seconds.sum() <= 2 * length:  # two rounds are always read
        return [np.arange(len(videos))]
    signs = SignProducts(vectors)
    rough = _in_batches(lambda batch: score(_from_sketches(batch, vectors, signs)), videos, _BATCH_SKETCHED_FRAMES)
    order = np.argsort(-rough, kind="stable")
    rounds = (np.cumsum(seconds[order]) - seconds[order]) // length
    return [np.sort(order[rounds == number]) for number in np.unique(rounds)]


def _in_batches(work: Callable[[Videos], Floats], videos: Videos, frames: int) -> Floats:
    numbers = np.cumsum([len(video.frames) for video in videos]) // (frames * FRAME.itemsize)
    firsts = np.unique(numbers, return_index=True)[1]
    batches = (videos[first:stop] for first, stop in zip(firsts, [*firsts[1:], None], strict=False))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return np.concatenate([np.zeros(0), *pool.map(work, batches)])


def _from_sketches(videos: Videos, vectors: Floats, signs: SignProducts) -> Batch:
    bits = np.frombuffer(b"".join([video.bits for video in videos]), np.uint8).reshape(-1, -(-vectors.shape[1] // 8))
    return _batch(videos, vectors, signs(bits), [video.stretches for video in videos])


def _from_codes(videos: Videos, vectors: Floats) -> Batch:
    steps = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9) / 127
    residuals = steps * _code_products(videos, np.round(vectors / steps).astype(np.int8))
    return _batch(videos, vectors, residuals, [video.frames for video in videos])


def _batch(videos: Videos, vectors: Floats, residuals: Floats, described: list[bytes]) -> Batch:
    """`residuals` has the products with what is left of each frame after its video's mean, before scaling."""
    counts, frames = np.array(list(map(len, described))) // FRAME.itemsize, np.frombuffer(b"".join(described), FRAME)
    means = np.frombuffer(b"".join([video.mean for video in videos]), np.float32).reshape(len(videos), -1)
    of_means = np.vecdot(vectors[:, None], means)
    products = residuals * frames["scale"].astype(np.float32) + np.repeat(of_means, counts, axis=1)
    return Batch(np.cumsum(counts) - counts, products, means, frames)


def _code_products(videos: Videos, vectors: np.ndarray) -> Floats:
    """(vectors, frames). The codes go through one small buffer, which stays in the processor's cache."""
    buffer = np.zeros((_BUFFER_FRAMES, vectors.shape[1]), np.int8)
    counts = [len(video.frames) // FRAME.itemsize for video in videos]
    products = np.zeros((sum(counts), len(vectors)), np.float32)
    for video, own in zip(videos, np.split(products, np.cumsum(counts)[:-1]), strict=True):
        # A track that vanishes now gets a poor estimate, and is missed at worst in this one search.
        with suppress(OSError), io.FileIO(video.track_file) as file:
            file.seek(video.codes_at)
            for first in range(0, len(own), _BUFFER_FRAMES):
                part = own[first : first + _BUFFER_FRAMES]
                file.readinto(buffer[: len(part)].data)
                numkong.cdist(buffer[: len(part)], vectors, metric="dot", out=part)
    return np.ascontiguousarray(products.T)
