"""A training example: a sentence, its base and context moments in a window, and negatives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from whenabouts.core.protocols import Video
from whenabouts.core.types import Sample
from whenabouts.research.models.mllc import segments
from whenabouts.research.models.mllc.inputs import InputBuilder, WindowInput
from whenabouts.research.models.mllc.network import Windows
from whenabouts.research.models.mllc.settings import MllcSettings

NO_CONTEXT = -1


@dataclass(frozen=True)
class Example:
    words: Tensor
    own: WindowInput
    other: WindowInput | None  # of another video
    bases: list[int]  # the true moment, then the negatives
    ious: list[float]  # of each with the truth
    context: int
    category: str

    def __len__(self) -> int:
        return len(self.words)


@dataclass(frozen=True)
class Batch:
    words: Tensor
    lengths: Tensor  # (examples,)
    own: Windows
    other: Windows
    has_other: Tensor  # (examples,)
    bases: Tensor  # (examples, 1 + negatives)
    ious: Tensor
    contexts: Tensor  # (examples,)


def draw_example(
    sample: Sample,
    words: Tensor,
    video: Video,
    other: Video | None,
    rng: np.random.Generator,
    settings: MllcSettings,
    input_builder: InputBuilder,
) -> Example:
    (query,), (target,), count = sample.request.queries, sample.targets, settings.segments.count
    truth = target.spans[rng.integers(len(target.spans))]
    choices = segments.windows(video.duration, sample.request, settings.segments)
    both = truth.hull(target.context or truth)
    shown = both if both.length <= choices[0].length else truth
    window = segments.training_window(shown, choices, video.duration, rng)

    base = int(segments.ious(truth, window, count).argmax())
    nearness = np.max([segments.ious(span, window, count) for span in target.spans], axis=0)
    is_right = (np.arange(len(nearness)) == base) | (nearness >= nearness[base] - 1e-6)  # another occurrence is too
    allowed = np.flatnonzero(np.arange(len(nearness)) != base if is_right.all() else ~is_right)
    bases = [base, *rng.choice(allowed, settings.negatives, replace=len(allowed) < settings.negatives).tolist()]

    context = NO_CONTEXT
    if target.context and 2 * window.overlap(target.context) >= target.context.length > 0:
        context = int(segments.ious(target.context, window, count).argmax())

    elsewhere = None
    if other:
        theirs = segments.windows(other.duration, sample.request, settings.segments)
        elsewhere = input_builder.view(other, theirs[rng.integers(len(theirs))], query)
    own = input_builder.view(video, window, query)
    return Example(words, own, elsewhere, bases, nearness[bases].tolist(), context, target.category)


def stack(views: Sequence[WindowInput], device: torch.device) -> Windows:
    def together(arrays: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(arrays)).to(device)

    features = {name: together([view.features[name] for view in views]) for name in views[0].features}
    return Windows(features, together([view.curves for view in views]))


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    return Batch(
        pad_sequence([one.words for one in examples], batch_first=True).to(device),
        torch.tensor([len(one) for one in examples], device=device),
        stack([one.own for one in examples], device),
        stack([one.other or one.own for one in examples], device),
        torch.tensor([one.other is not None for one in examples], device=device),
        torch.tensor([one.bases for one in examples], device=device),
        torch.tensor([one.ious for one in examples], device=device),
        torch.tensor([one.context for one in examples], device=device),
    )
