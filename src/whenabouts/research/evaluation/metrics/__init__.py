"""Each data set's official scoring. docs/reference/evaluation.md states the rules."""

from whenabouts.research.evaluation.metrics import didemo, htstep, nextgqa, qvhighlights, recall
from whenabouts.research.evaluation.metrics.scorecard import Scorer

_BY_FORMAT: dict[str, Scorer] = {
    "didemo": didemo.score,
    "htstep": htstep.score,
    "nextgqa": nextgqa.score,
    "qvhighlights": qvhighlights.score,
    "tempo_hl": didemo.score,
    "tempo_tl": didemo.score,
}


def scorer_for(format: str) -> Scorer:
    return _BY_FORMAT.get(format, recall.score)
