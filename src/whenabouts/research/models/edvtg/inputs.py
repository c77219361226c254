"""Gathers what the model is shown of one window of a video."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from whenabouts.core.protocols import Video
from whenabouts.core.types import Floats, Request, Span, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg import similarity_features
from whenabouts.research.models.edvtg.features import FrameFeatures
from whenabouts.research.models.edvtg.proposals import Proposals, Proposer
from whenabouts.research.models.edvtg.settings import TRACK, EdVtgSettings
from whenabouts.research.models.edvtg.towers import Tower

_USUAL_SECONDS = 30
_SUREST = 0.999
_PART_SAMPLED = 0.8  # of each frame's share of a span, whose very ends may lie in another shot


@dataclass(frozen=True)
class WindowInput:
    """Times in its tensors are fractions of the window."""

    window: Span
    seen: Span  # what the frames are sampled from
    features: Tensor  # (frames, patches, width)
    edges: Tensor  # (cells + 1,)
    cues: Tensor  # (queries, cells, cues)
    starts: Tensor  # (queries, 2) centre and width of the starting span
    log_odds: Tensor  # (queries,) that the query is present, before the model has looked


class InputBuilder:
    def __init__(self, settings: EdVtgSettings, encoder: Encoder | None, compute: Compute) -> None:
        """`encoder` made the tracks, and is needed if the settings use them."""
        self._settings = settings
        self._proposer: Proposer | None = None
        if encoder and settings.uses_proposals and not settings.blind:
            self._proposer = Proposer(encoder, whole_frames=settings.proposals == "frames")
        self._frames: FrameFeatures | None = None
        if encoder and settings.video.front_end == "qformer" and settings.video.encoder == TRACK:
            self.feature_width = encoder.width
        else:
            tower = Tower(settings, compute)
            self._frames, self.feature_width = FrameFeatures(tower, settings.video.cache), tower.width

    def uses_windows(self, duration: float) -> bool:
        """If so, each query is asked alone."""
        windows = self._settings.windows
        return bool(self._proposer and windows and (duration > windows.seconds or self._settings.sees_starting_span))

    def propose(self, video: Video, request: Request) -> Sequence[Proposals | None]:
        return self._proposer.propose(video, request) if self._proposer else [None] * len(request.queries)

    def view(self, video: Video, window: Span, all_proposals: Sequence[Proposals | None]) -> WindowInput:
        decoder, count = self._settings.decoder, len(all_proposals)
        edges: Floats = np.linspace(window.start, window.end, decoder.cells + 1)
        features_by_cell = np.zeros((count, decoder.cells, similarity_features.CUES))
        features_by_cell[..., -1] = np.log(window.length / _USUAL_SECONDS)
        starts, log_odds = np.tile([0.5, 1.0], (count, 1)), np.zeros(count)

        if made := [proposals for proposals in all_proposals if proposals]:
            track = video.track()
            edges, cuts = similarity_features.cell_edges(window, decoder.cells, track, made[0].cuts)
            vectors = unit(similarity_features.cell_means(track.vectors, track, edges))
            for row, proposals in enumerate(made):
                if decoder.curve:
                    features_by_cell[row, :, : similarity_features.CURVE_CUES] = similarity_features.curve_cues(
                        proposals, track, edges, cuts, vectors
                    )
                if decoder.starting_span:
                    start = proposals.start_in(window)
                    features_by_cell[row, :, similarity_features.CURVE_CUES : -1] = similarity_features.start_cues(
                        start.span, edges, vectors
                    )
                    part = as_fractions(start.span, window)
                    starts[row] = part.middle, part.length
                    score = np.clip(start.score, 1 - _SUREST, _SUREST)
                    log_odds[row] = np.log(score / (1 - score)) * self._settings.presence_first

        arrays = (edges - window.start) / window.length, features_by_cell, starts, log_odds
        seen = made[0].start_in(window).span if made and self._settings.sees_starting_span else window
        tensors = (torch.from_numpy(one).float() for one in arrays)
        return WindowInput(window, seen, self._features(video, seen), *tensors)

    def _features(self, video: Video, seen: Span) -> Tensor:
        count, windows = self._settings.video.frames, self._settings.windows
        if self._settings.blind:
            patches = self._settings.video.tokens_per_frame if self._settings.video.front_end == "connector" else 1
            return torch.zeros(count, patches, self.feature_width)
        edges = np.linspace(seen.start, seen.end, count + 1)
        if self._frames is None:
            track = video.track()
            vectors = unit(similarity_features.cell_means(track.vectors, track, edges))
            return torch.from_numpy(vectors[:, None] * self.feature_width**0.5)
        middles = (edges[:-1] + edges[1:]) / 2
        if self._settings.sees_starting_span:
            reach = _PART_SAMPLED * seen.length / count / 2
            return self._frames.at(video, [(roundest_time(time - reach, time + reach),) for time in middles.tolist()])
        if not windows or not self.uses_windows(video.duration):
            return self._frames.at(video, [tuple(middles.round(3).tolist())])
        # On one grid for the whole video, so that windows which overlap share their frames.
        step = windows.seconds / count
        return self._frames.at(video, [(time,) for time in ((middles // step + 0.5) * step).round(3).tolist()])


def roundest_time(start: float, end: float) -> float:
    """The multiple of the highest power of two in that range, so that similar spans share their frames."""
    steps = (2.0**power for power in range(12, -6, -1))
    return next((time for step in steps if (time := end // step * step) >= start), start)


def as_fractions(span: Span, window: Span) -> Span:
    return Span(*(min(max((time - window.start) / window.length, 0.0), 1.0) for time in (span.start, span.end)))


def as_seconds(span: Span, window: Span) -> Span:
    times = (window.start + min(max(part, 0.0), 1.0) * window.length for part in (span.start, span.end))
    return Span(*(round(time, 3) for time in times))
