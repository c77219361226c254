"""Grounds the held-out queries by real generation, with the videos shared among the processes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from accelerate import Accelerator
from accelerate.utils import gather_object

from whenabouts.core.protocols import Grounder
from whenabouts.research.evaluation.metrics.recall import hits_instant
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.research.evaluation.running import predict
from whenabouts.research.training.corpus import Corpus

log = logging.getLogger(__name__)


def predict_shared(
    corpus: Corpus, grounder: Grounder, accelerator: Accelerator, on_progress: Callable[[int, int], None]
) -> Predictions:
    videos = set(corpus.dataset.videos[accelerator.process_index :: accelerator.num_processes])
    share = corpus.only(row for row in corpus.dataset.rows if row.video in videos)
    own = predict(share.dataset, share.open, grounder, lambda error: log.warning("%s", error), on_progress)
    return Predictions.merged(gather_object([own]))


def score(corpora: Sequence[Corpus], predictions: Sequence[Predictions]) -> float | None:
    """Mean IoU in percent, whatever a set's own metric. An instant is hit or missed. None if no event is present."""
    overlaps = [one for pair in zip(corpora, predictions, strict=True) for one in _overlaps(*pair)]
    return 100 * fmean(overlaps) if overlaps else None


def _overlaps(corpus: Corpus, predictions: Predictions) -> Iterator[float]:
    for row in corpus.dataset.rows:
        if row.target.spans and (answer := predictions.answers.get(row.target.id)):
            guess = answer.moments[0].span
            yield max(guess.iou(span) if span.length else hits_instant(guess, span) for span in row.target.spans)
