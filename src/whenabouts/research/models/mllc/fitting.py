"""Completes MLLC's settings from its training data."""

import logging
from pathlib import Path

import numpy as np

from whenabouts.research.models.mllc.inputs import feature_width
from whenabouts.research.models.mllc.sentence_reader import own_vocabulary, read_glove
from whenabouts.research.models.mllc.settings import MllcSettings, SegmentSettings, TextSettings
from whenabouts.research.models.settings import TrainingData, absolute_if_folder

log = logging.getLogger(__name__)

_WINDOW_PERCENTILE = 90  # windows overlap by half, so one of twice this length holds that share of the labels whole


def fitted_settings(model: MllcSettings, data: TrainingData) -> dict[str, object]:
    rows, earlier = data.rows, data.start_from
    if model.supervision == "strong" and not any(row.target.context for row in rows):
        log.info("No label has a context, so it is learnt unsupervised. `whenabouts tempo` makes labels that have.")
    video = data.first_video()
    widths = {stream: feature_width(video, stream) for stream in model.streams}
    if isinstance(earlier, MllcSettings):  # its weights are for its own words and segments
        text, segments = earlier.text, model.segments if model.segments.seconds else earlier.segments
    else:
        text = _text(model.text, data.root, own_vocabulary(row.query for row in rows))
        lengths = [span.hull(row.target.context or span).length for row in rows for span in row.target.spans]
        segments = _segments(model.segments, lengths)
    return {"feature_widths": widths, "text": text, "segments": segments}


def _segments(segments: SegmentSettings, lengths: list[float]) -> SegmentSettings:
    seconds = 2 * float(np.percentile(lengths or [0], _WINDOW_PERCENTILE)) / segments.count
    return segments.model_copy(update={"seconds": segments.seconds or round(max(seconds, 1.0), 2)})


def _text(text: TextSettings, root: Path, words: tuple[str, ...]) -> TextSettings:
    if text.encoder:
        from whenabouts.research.models.pretrained import load_config  # loads transformers

        width = load_config(text.encoder).hidden_size
        return text.model_copy(update={"encoder": absolute_if_folder(text.encoder), "word_width": width})
    if text.glove:
        vectors = read_glove(path := root.expanduser() / text.glove.expanduser(), words)
        width = len(next(iter(vectors.values())))
        return text.model_copy(update={"glove": path, "words": tuple(vectors), "word_width": width})
    return text.model_copy(update={"words": words})
