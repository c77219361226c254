"""Labels of fixed cameras, and what counts as finding them."""

import json
from collections import defaultdict
from pathlib import Path

from whenabouts import Moment, Span

LEAST_IOU, SHORTEST_SECONDS = 0.3, 3.0  # the labels are good to about a second, so briefer spans are widened
KINDS = {
    "present": "F1, all present",
    "thing": "Things",
    "any": "General",
    "change": "Changes",
    "without": "Exclusions",
    "absent": "Absent rejected",
}


def read_rows(*labels: Path) -> list[dict]:
    rows = [json.loads(line) | {"set": path} for path in labels for line in path.read_text().splitlines()]
    return [row | {"path": row["set"].parent / row["video"]} for row in rows]


def set_name(labels: Path) -> str:
    return f"`{labels.parent.name if labels.name == 'labels.jsonl' else labels.name}`"


def kinds_of(row: dict) -> list[str]:
    return [row["kind"], *["present"] * bool(row.get("spans"))]


def are_right(found: list[Moment], truth: list[list[float]]) -> list[bool]:
    """Each true span can be found once. `found` comes best first."""
    unmet, right = [_widened(Span(*span)) for span in truth], []
    for span in (_widened(moment.span) for moment in found):
        nearest = max(unmet, key=span.iou, default=None)
        right.append(nearest is not None and span.iou(nearest) >= LEAST_IOU)
        if right[-1]:
            unmet.remove(nearest)
    return right


def f1(found: list[Moment], truth: list[list[float]]) -> float:
    """For an absent event, 1 if nothing is found."""
    return 2 * sum(are_right(found, truth)) / (len(found) + len(truth)) if truth else float(not found)


def count_agreement(count: int, truth: int) -> float:
    return 1.0 if count == truth else min(count, truth) / max(count, truth)


def camera_scores(answered: list[tuple[dict, list[Moment]]]) -> dict[str, list[float]]:
    """Each query's, under its kinds."""
    scores = defaultdict(list)
    for row, found in answered:
        score = count_agreement(len(found), row["count"]) if row["kind"] == "tally" else f1(found, row["spans"])
        for kind in kinds_of(row):
            scores[kind].append(score)
    return scores


def _widened(span: Span) -> Span:
    half = max(span.length, SHORTEST_SECONDS) / 2
    return Span(span.middle - half, span.middle + half)
