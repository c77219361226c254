"""What the scorer is told of a span. Logits are the encoder's scaled cosines."""

from collections.abc import Sequence

import numpy as np

from whenabouts.core.types import Floats, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.rival_texts import rival_words
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.rivals import usual_text
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import Sought
from whenabouts.sources.shots.timeline import Frames, Timeline

Measures = dict[str, Floats | float]  # each for every span, or one for all


def of_spans(spans: Sequence[Frames], timeline: Timeline, curve: Floats, sought: Sought, encoder: Encoder) -> Measures:
    """What does not depend on the other videos."""
    parts = [slice(*span) for span in spans]
    evidence = np.array([_pooled(curve[part], timeline.lengths[part]) for part in parts])
    looks = np.stack([_weights(curve[part], timeline.lengths[part]) @ timeline.vectors[part] for part in parts])
    # A short clip is about one thing, so all of it counts. The rest of a long video does not.
    is_clip = min(constants.CLIP_SECONDS / timeline.lengths.sum(), 1) ** 2
    outside = 1 - np.diff(timeline.edges[np.array(spans)])[:, 0] / timeline.lengths.sum()
    lead = np.maximum(evidence - np.median(curve), 0)
    return {
        "evidence": evidence,
        # Where the whole video fits nearly as well, the event may be there and the span still be wrong.
        "sameness": (1 - is_clip) * outside * np.exp(-lead / constants.CLEAR_LEAD),
        "rest of the clip": is_clip * np.minimum(_pooled(curve, timeline.lengths) - evidence, 0),
        # A sentence may tell of several shots, none of which fits all of it.
        "variety": 1 / np.linalg.norm(looks, axis=1) - 1,
        "span level": (looks - timeline.mean_frame) @ usual_text(encoder),
        **_against_rivals(looks, sought, encoder),
    }


def of_search(mean_frame: Floats, searched: Searched, sought: Sought, encoder: Encoder) -> Measures:
    """`mean_frame` is the video's, or (videos, width)."""
    usual = usual_text(encoder)
    elsewhere = float(searched.mean @ (encoder.logit_scale * sought.vector - usual)) - sought.offset
    if sought.is_picture:  # its own scene may be all that is searched, and must not count fully against it
        elsewhere *= searched.scenes / (searched.scenes + 1)
    return {
        "bias": 1.0,
        "ordinariness": sought.ordinariness,
        "nonsense": sought.standings[0].nonsense,
        "log scenes": float(np.log(min(searched.scenes, constants.LUCKY_SCENES))),
        "spread": float(1 - searched.mean @ searched.mean),
        "evidence elsewhere": elsewhere,
        # A curve counts from its own video's level, which is lower in some videos than in others.
        "level": (mean_frame - searched.mean) @ usual,
        # A common kind of picture resembles every example.
        "commonness": (mean_frame - searched.mean) @ searched.mean,
    }


def margins(looks: Floats, sought: Sought, encoder: Encoder) -> Floats:
    """(1 + parts, pictures): by how much the whole and each part, or a kind of it, fit better than their rivals."""
    scaled = encoder.logit_scale * looks
    return _margins(sought.vectors @ scaled.T - sought.offset, scaled @ encoder.rivals.T, sought)


def _against_rivals(looks: Floats, sought: Sought, encoder: Encoder) -> Measures:
    """`looks` is (spans, width): a blend of each span's best frames."""
    scaled, standing = encoder.logit_scale * looks, sought.standings[0]
    logits, own = scaled @ encoder.rivals.T, sought.vectors @ scaled.T - sought.offset
    whole, *parts = _margins(own, logits, sought)
    kinds = (logits[:, standing.is_kind] - own[0][:, None]).max(axis=1, initial=0)
    # "A red car" loses as much as a blue one fits better, and the Y of "X without Y" as much as X does.
    beaten = (sought.against @ scaled.T - own[0]).max(axis=0, initial=0)
    sentences = logits[:, len(rival_words()) :][:, standing.is_rival[len(rival_words()) :]]
    return {
        "margin": whole - kinds - beaten,
        "wide margin": own[0] - soft_maximum(sentences, constants.POOLING) - beaten,
        "kinds": kinds,
        # High where the frames are of something akin to the query, such as a cat for "a dog".
        "kinship": _shares(logits, constants.POOLING) @ standing.likeness,
        "weakest part": np.minimum(np.min(parts, axis=0) - whole, 0) if parts else 0.0,
        "shared names": _shared_names(logits, sought, encoder) if sought.is_picture else 0.0,
    }


def _margins(own: Floats, logits: Floats, sought: Sought) -> Floats:
    """Only the best kind counts, or a word with hundreds of kinds would fit anything."""
    return np.stack(
        [
            np.maximum(one, logits[:, standing.is_kind].max(axis=1, initial=-np.inf))
            - soft_maximum(logits[:, standing.is_rival], constants.SOFTNESS)
            for one, standing in zip(own, sought.standings, strict=True)
        ]
    )


def soft_maximum(logits: Floats, softness: float) -> Floats:
    """(pictures, texts) to (pictures,)."""
    best = logits.max(axis=1, keepdims=True)
    return np.asarray(best[:, 0] + softness * np.log(np.exp((logits - best) / softness).sum(axis=1)))


def _shared_names(logits: Floats, example: Sought, encoder: Encoder) -> Floats:
    """From 0 to 1: how far the same rivals fit both pictures. Two cars may differ in all else."""
    own = encoder.logit_scale * unit(example.vectors) @ encoder.rivals.T
    return np.asarray(np.sqrt(_shares(logits, constants.SOFTNESS) * _shares(own, constants.SOFTNESS)).sum(axis=1))


def _shares(logits: Floats, softness: float) -> Floats:
    return np.asarray(np.exp((logits - soft_maximum(logits, softness)[:, None]) / softness))


def _weights(curve: Floats, lengths: Floats) -> Floats:
    weights = lengths * np.exp((curve - curve.max()) / constants.POOLING)
    return np.asarray(weights / weights.sum(), np.float32)


def _pooled(curve: Floats, lengths: Floats) -> float:
    """Between the mean and the peak, so that neither a lucky frame nor a weak one decides."""
    shares = np.exp((curve - (peak := curve.max())) / constants.POOLING)
    return float(peak + constants.POOLING * np.log(shares @ lengths / lengths.sum()))
