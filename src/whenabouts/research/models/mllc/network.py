"""Equation 1: the similarity of a sentence to every pair of a base moment and a context moment."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from whenabouts.research.models.mllc.curve_scores import CurveScores
from whenabouts.research.models.mllc.segments import runs
from whenabouts.research.models.mllc.sentence_reader import UNKNOWN
from whenabouts.research.models.mllc.settings import MllcSettings, TextSettings


@dataclass(frozen=True)
class Windows:
    features: dict[str, Tensor]  # by stream: (windows, segments, width)
    curves: Tensor  # (windows, segments, clauses)


class Text(nn.Module):
    """f_L."""

    def __init__(self, settings: TextSettings, width: int) -> None:
        super().__init__()
        self._is_fixed = settings.glove is not None
        rows = 0 if settings.encoder else 1 + len(settings.words)
        # GloVe's are never given a gradient. They are a parameter so that the checkpoint holds them.
        self.vectors = nn.Parameter(torch.randn(rows, settings.word_width).index_fill(0, torch.arange(rows)[:1], 0))
        self.lstm = nn.LSTM(settings.word_width, settings.lstm_width, batch_first=True)
        self.lstm.get_parameter("bias_hh_l0").data.chunk(4)[1].add_(settings.forget_bias)
        self.out = nn.Linear(settings.lstm_width, width)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """words: (sentences, length) numbers or (sentences, length, width) states, padded at the end."""
        if words.ndim == 2:
            words = nn.functional.embedding(words, self.vectors.detach() if self._is_fixed else self.vectors, UNKNOWN)
        states, _ = self.lstm(words)
        sentences: Tensor = self.out(states[torch.arange(len(states)), lengths - 1])
        return sentences


class Similarity(nn.Module):
    """f_s."""

    def __init__(self, settings: MllcSettings) -> None:
        super().__init__()
        self._kind, width = settings.similarity, settings.width
        if self._kind != "distance":
            first = nn.Linear(4 * width if self._kind == "tall" else width, width)
            self.mlp = nn.Sequential(first, nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(width, 1))

    def forward(self, video: Tensor, text: Tensor) -> Tensor:
        if self._kind == "distance":
            return -(video - text).square().sum(dim=-1)
        fused = video * text
        if self._kind == "normalized_mult":
            fused = nn.functional.normalize(fused, dim=-1)  # the authors' code; the paper normalises the inputs
        elif self._kind == "tall":
            fused = torch.cat([video, text.expand_as(video), fused, video + text], dim=-1)
        scores: Tensor = self.mlp(fused)[..., 0]
        return scores


class Stream(nn.Module):
    """One whole model, for one kind of feature."""

    ends: Tensor
    pooling: Tensor

    def __init__(self, settings: MllcSettings, feature_width: int) -> None:
        super().__init__()
        self._settings, count = settings, settings.segments.count
        self.register_buffer("ends", torch.tensor(runs(count)), persistent=False)
        inside = (self.ends[:, :1] <= torch.arange(count)) & (torch.arange(count) <= self.ends[:, 1:])
        self.register_buffer("pooling", inside / inside.sum(dim=1, keepdim=True), persistent=False)

        # f_V's first layer, in a part for each region, so that no pair's features need be concatenated.
        self._region_count = regions = 3 if settings.contexts == "before_after" else 2
        width, sees = settings.video_hidden or settings.width, settings.appearance and not settings.blind
        self.from_features = nn.ModuleList(nn.Linear(feature_width, width, False) for _ in range(regions * sees))
        self.from_ends = nn.Linear(4, width)
        hidden = [nn.ReLU(), nn.Linear(width, settings.width)] if settings.video_hidden else []
        self.video = nn.Sequential(*hidden, nn.Dropout(settings.dropout))
        self.text = Text(settings.text, settings.width)
        self.similarity = Similarity(settings)
        self.evidence = CurveScores(self.ends, self.pooling, regions, settings.width) if settings.curves else None

    def forward(self, features: Tensor, curves: Tensor, sentences: Tensor, bases: Tensor) -> Tensor:
        """(windows, bases, contexts). bases: (windows, bases) moments. Unless it is latent, there is one context."""
        settings, (base, *others) = self._settings, self._regions(features)
        tef = self.ends / settings.segments.count  # as in the authors' code, the end never reaches 1
        nothing = torch.zeros_like(tef)
        base = base + self.from_ends(torch.cat([nothing if settings.endpoints == "none" else tef, nothing], dim=1))
        if settings.endpoints == "contef" and settings.contexts != "before_after":
            others = [others[0] + tef @ self.from_ends.weight[:, 2:].T]

        scores: Tensor = self.similarity(self.video(self._paired([base, *others], bases)), sentences[:, None, None])
        if self.evidence:
            scores = scores + self._paired(self.evidence(curves, sentences).split(1, dim=-1), bases)[..., 0]
        return scores

    def _regions(self, features: Tensor) -> list[Tensor]:
        """For each region, what every moment adds to f_V there: (windows, moments, width)."""
        if not self.from_features:
            return [features.new_zeros(len(features), len(self.ends), self.from_ends.out_features)] * self._region_count
        # A moment's feature is its segments' mean at unit length. Mapping the few segments first is the same.
        lengths = ((self.pooling @ (features @ features.mT)) * self.pooling).sum(dim=-1).clamp(min=1e-12).sqrt()
        return [self.pooling @ layer(features) / lengths[..., None] for layer in self.from_features]

    def _paired(self, regions: Sequence[Tensor], bases: Tensor) -> Tensor:
        """(windows, bases, contexts, width): the sum of the regions' parts."""
        (base, *others), settings = regions, self._settings
        rows = torch.arange(len(bases), device=bases.device)[:, None]
        if settings.contexts == "before_after":
            # The one segment on each side, which is the moment of that number, or zeros at an edge.
            before, after = (nn.functional.pad(one[:, : settings.segments.count], (0, 0, 1, 1)) for one in others)
            return (base + before[:, self.ends[:, 0]] + after[:, self.ends[:, 1] + 2])[rows, bases, None]
        contexts = others[0] if settings.contexts == "latent" else others[0][:, -1:]
        return base[rows, bases, None] + contexts[:, None]


class Network(nn.Module):
    def __init__(self, settings: MllcSettings) -> None:
        super().__init__()
        streams = {name: Stream(settings, settings.feature_widths.get(name, 1)) for name in settings.streams}
        self.streams = nn.ModuleDict(streams)
        for name, parameter in self.streams.named_parameters() if settings.initial_range else ():
            if "vectors" not in name:
                nn.init.uniform_(parameter, -1, 1).data.mul_(0 if "bias" in name else settings.initial_range or 0)
        # These two are chosen on validation, and get no gradient.
        self.fusion = nn.Parameter(torch.full((len(streams),), 1 / len(streams)))
        self.calibration = nn.Parameter(torch.tensor([1.0, 0.0]))  # a score's slope and offset, to log odds

    def read(self, words: Tensor, lengths: Tensor) -> dict[str, Tensor]:
        return {name: stream.text(words, lengths) for name, stream in self.streams.items()}  # type: ignore[operator]

    def forward(self, windows: Windows, sentences: dict[str, Tensor], bases: Tensor | None = None) -> Tensor:
        """(streams, windows, bases, contexts). With no bases, every moment is one."""
        if bases is None:
            moments = len(runs(windows.curves.shape[1]))
            bases = torch.arange(moments, device=self.fusion.device).expand(len(windows.curves), -1)
        parts = self.streams.items()
        return torch.stack([one(windows.features[name], windows.curves, sentences[name], bases) for name, one in parts])

    def fuse(self, scores: Tensor) -> Tensor:
        """Late fusion, over the first axis."""
        return torch.einsum("s,s...->...", self.fusion.detach(), scores)
