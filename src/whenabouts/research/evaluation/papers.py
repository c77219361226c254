"""The papers' own figures, to be shown only beside a run on the same queries."""

from dataclasses import dataclass

from whenabouts.core.types import Task
from whenabouts.research.evaluation.results import Results

_RECALL = ("R1@0.3", "R1@0.5", "R1@0.7", "mIoU")
_PARAGRAPH = ("R1@0.3", "R1@0.5", "mIoU")
_QUESTION = ("mIoP", "IoP@0.3", "IoP@0.5", "mIoU", "IoU@0.3", "IoU@0.5")
_RANKS = ("R@1", "R@5", "mIoU")

_ZERO_SHOT, _FINE_TUNED = "ED-VTG 7B, zero-shot", "ED-VTG 7B, fine-tuned"


@dataclass(frozen=True)
class _Split:
    format: str
    task: Task
    videos: int
    queries: int


# Not here: Charades-CD, YouCook2 and TACoS as paragraphs, where ED-VTG counts other videos or paragraphs than
# the published files hold; HT-Step, where it gives no count; and TEMPO-TL, whose public copy is altered.
_FIGURES: dict[_Split, tuple[tuple[str, ...], dict[str, tuple[float, ...]]]] = {
    _Split("charades_sta", Task.QUERY, 1334, 3720): (
        _RECALL,
        {_ZERO_SHOT: (59.5, 39.3, 19.8, 40.2), _FINE_TUNED: (78.2, 62.1, 35.0, 52.6)},
    ),
    _Split("activitynet_captions", Task.QUERY, 4885, 17031): (
        _RECALL,
        {_ZERO_SHOT: (52.1, 33.1, 16.0, 35.2), _FINE_TUNED: (67.6, 45.1, 22.7, 44.9)},
    ),
    _Split("activitynet_captions", Task.PARAGRAPH, 4885, 17031): (_PARAGRAPH, {_FINE_TUNED: (74.1, 58.0, 53.7)}),
    _Split("tacos", Task.QUERY, 25, 4001): (
        _RECALL,
        {_ZERO_SHOT: (14.5, 6.0, 2.3, 12.7), _FINE_TUNED: (46.0, 31.5, 15.8, 32.4)},
    ),
    _Split("nextgqa", Task.QUESTION, 990, 5553): (_QUESTION, {_ZERO_SHOT: (34.7, 45.1, 33.5, 26.6, 39.5, 19.8)}),
    _Split("didemo", Task.QUERY, 1037, 4021): (_RANKS, {"MCN": (26.63, 73.38, 41.14), "MLLC": (28.37, 78.64, 43.65)}),
    _Split("tempo_hl", Task.QUERY, 1037, 6747): (
        _RANKS,
        {"MCN, mean of types": (19.40, 70.88, 41.80), "MLLC, mean of types": (20.82, 71.68, 44.57)},
    ),
}


def paper_figures(results: Results) -> dict[str, dict[str, float]]:
    counts = results.counts
    split = _Split(results.dataset.format, results.rows[0].task, counts["videos"], counts["queries"])
    if split not in _FIGURES or counts["missing_predictions"]:
        return {}
    names, systems = _FIGURES[split]
    return {system: dict(zip(names, figures, strict=True)) for system, figures in systems.items()}
