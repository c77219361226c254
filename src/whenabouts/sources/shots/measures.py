"""What the scorer is told of a span. Logits are the encoder's scaled cosines."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought
from whenabouts.sources.shots.timeline import Frames, Timeline

Measures = dict[str, Floats | float]  # each for every span, or one for all

_FEWEST_SCENES = 6  # below this, near misses would pass, and the fitted data has few of those


def of_spans(spans: Sequence[Frames], timeline: Timeline, curve: Floats, sought: Sought, encoder: Encoder) -> Measures:
    """What does not depend on the other videos."""
    weights = [_weights(curve[first:stop], timeline.lengths[first:stop]) for first, stop in spans]
    evidence = np.array([_pooled(curve[first:stop], timeline.lengths[first:stop]) for first, stop in spans])
    looks = [own @ timeline.vectors[first:stop] for own, (first, stop) in zip(weights, spans, strict=True)]
    # A short clip is about one thing, so all of it counts. The rest of a long video does not.
    is_clip = min(constants.CLIP_SECONDS / timeline.lengths.sum(), 1) ** 2
    outside = 1 - np.diff(timeline.edges[np.array(spans)])[:, 0] / timeline.lengths.sum()
    lead = np.maximum(evidence - np.median(curve), 0)
    return {
        "evidence": evidence,
        "strong evidence": np.maximum(evidence - constants.STRONG_EVIDENCE, 0),
        # Where the whole video fits nearly as well, the event may be there and the span still be wrong.
        "sameness": (1 - is_clip) * outside * np.exp(-lead / constants.CLEAR_LEAD),
        "rest of the clip": is_clip * np.minimum(_pooled(curve, timeline.lengths) - evidence, 0),
        **_against_rivals(encoder.logit_scale * np.stack(looks), sought, encoder),
    }


def of_search(mean_frame: Floats, searched: Searched, sought: Sought, encoder: Encoder) -> Measures:
    """`mean_frame` is the video's, or (videos, width)."""
    usual = encoder.logit_scale * encoder.background.mean(axis=0)
    return {
        "bias": 1.0,
        "ordinariness": sought.ordinariness,
        "nonsense": sought.standings[0].nonsense,
        "log scenes": float(np.log(np.clip(searched.scenes, _FEWEST_SCENES, constants.LUCKY_SCENES))),
        "evidence elsewhere": float(searched.mean @ (encoder.logit_scale * sought.vector - usual)) - sought.offset,
        # A curve counts from its own video's level, which is lower in some videos than in others.
        "level": (mean_frame - searched.mean) @ usual,
    }


def rivalry(logits: Floats) -> Floats:
    """(frames, rivals) to (frames,): their soft maximum."""
    best = logits.max(axis=1, keepdims=True)
    total = np.exp((logits - best) / constants.SOFTNESS).sum(axis=1)
    return np.asarray(best[:, 0] + constants.SOFTNESS * np.log(total))


def _against_rivals(looks: Floats, sought: Sought, encoder: Encoder) -> Measures:
    """`looks` is (spans, width): how each span's best frames look, scaled to give logits."""
    logits, own = looks @ encoder.rivals.T, sought.vectors @ looks.T - sought.offset
    with_kinds = [  # the best alone, or a word with hundreds of kinds would fit anything
        np.column_stack([one, logits[:, standing.is_kind]]).max(axis=1)
        for one, standing in zip(own, sought.standings, strict=True)
    ]
    rivals = [
        rivalry(np.column_stack([logits[:, standing.is_rival], looks @ sought.against.T]))
        for standing in sought.standings
    ]
    whole, *parts = np.subtract(with_kinds, rivals)
    named = np.exp((logits - logits.max(axis=1, keepdims=True)) / constants.POOLING)
    return {
        "margin": own[0] - rivals[0],
        "kinds": with_kinds[0] - own[0],
        # High where the frames are of something akin to the query, such as a cat for "a dog".
        "kinship": named @ sought.standings[0].likeness / named.sum(axis=1),
        "subject": np.minimum(parts[0] - whole, 0) if parts else 0.0,
        "weakest part": np.minimum(np.min(parts, axis=0) - whole, 0) if parts else 0.0,
    }


def _weights(curve: Floats, lengths: Floats) -> Floats:
    weights = lengths * np.exp((curve - curve.max()) / constants.SOFTNESS)
    return np.asarray(weights / weights.sum(), np.float32)


def _pooled(curve: Floats, lengths: Floats) -> float:
    """Between the mean and the peak, so that neither a lucky frame nor a weak one decides."""
    shares = np.exp((curve - (peak := curve.max())) / constants.POOLING)
    return float(peak + constants.POOLING * np.log(shares @ lengths / lengths.sum()))
