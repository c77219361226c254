"""Completes a model's settings from its training data."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whenabouts.encoders.sources import fetch
from whenabouts.models.checkpoint import ModelSettings, read_config
from whenabouts.models.edvtg.settings import TRACK, EdVtgSettings
from whenabouts.models.mllc.inputs import feature_width
from whenabouts.models.mllc.settings import MllcSettings, SegmentSettings, TextSettings
from whenabouts.models.mllc.words import own_vocabulary, read_glove
from whenabouts.training.corpus import Corpus
from whenabouts.training.recipe import Recipe

log = logging.getLogger(__name__)

_WINDOW_PERCENTILE = 90  # windows overlap by half, so one of twice this length holds that share of the labels whole


def fitted(recipe: Recipe, corpora: Sequence[Corpus]) -> ModelSettings:
    if isinstance(recipe.model, EdVtgSettings):
        return _edvtg(recipe.model, corpora)
    return _mllc(recipe.model, recipe, corpora)


def lasting(name: str) -> str:
    """A folder is made absolute, so that the checkpoint works from anywhere."""
    return str(Path(name).resolve()) if name != TRACK and Path(name).is_dir() else name


def _edvtg(model: EdVtgSettings, corpora: Sequence[Corpus]) -> EdVtgSettings:
    if model.enrichment != "none" and not any(row.target.enriched for one in corpora for row in one.dataset.rows):
        log.info("No label has an enriched query, so the model learns to ground queries as they are written.")
        model = model.model_copy(update={"enrichment": "none"})
    video = model.video.model_copy(update={"encoder": lasting(model.video.encoder)})
    return model.model_copy(update={"language_model": lasting(model.language_model), "video": video})


def _mllc(model: MllcSettings, recipe: Recipe, corpora: Sequence[Corpus]) -> MllcSettings:
    rows = [row for corpus in corpora for row in corpus.dataset.rows]
    if model.supervision == "strong" and not any(row.target.context for row in rows):
        log.info("No label has a context, so it is learnt unsupervised. `whenabouts tempo` makes labels that have.")
    video = corpora[0].open(rows[0].video, rows[0].duration)
    widths = {stream: feature_width(video, stream) for stream in model.streams}
    earlier = read_config(fetch(recipe.start_from)).model if recipe.start_from else None
    if isinstance(earlier, MllcSettings):  # its weights are for its own words and segments
        text, segments = earlier.text, model.segments if model.segments.seconds else earlier.segments
    else:
        text = _text(model.text, recipe.root, own_vocabulary(row.query for row in rows))
        lengths = [span.hull(row.target.context or span).length for row in rows for span in row.target.spans]
        segments = _segments(model.segments, lengths)
    return model.model_copy(update={"feature_widths": widths, "text": text, "segments": segments})


def _segments(segments: SegmentSettings, lengths: list[float]) -> SegmentSettings:
    seconds = 2 * float(np.percentile(lengths or [0], _WINDOW_PERCENTILE)) / segments.count
    return segments.model_copy(update={"seconds": segments.seconds or round(max(seconds, 1.0), 2)})


def _text(text: TextSettings, root: Path, words: tuple[str, ...]) -> TextSettings:
    if text.encoder:
        from whenabouts.encoders.pretrained import load_config  # loads transformers

        width = load_config(text.encoder).hidden_size
        return text.model_copy(update={"encoder": lasting(text.encoder), "word_width": width})
    if text.glove:
        vectors = read_glove(path := root.expanduser() / text.glove.expanduser(), words)
        width = len(next(iter(vectors.values())))
        return text.model_copy(update={"glove": path, "words": tuple(vectors), "word_width": width})
    return text.model_copy(update={"words": words})
