"""Asks grounders about labelled samples, opening each video once."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from whenabouts.core.errors import VideoError
from whenabouts.core.files import write_atomically
from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Sample
from whenabouts.evaluation.metrics import Prediction

_KEPT_MOMENTS = 10


def predict(
    samples: Sequence[Sample],
    open_video: Callable[[str], Video],
    grounders: Mapping[str, Grounder],
    on_error: Callable[[VideoError], None],
) -> dict[str, list[Prediction]]:
    """Each grounder's predictions, in the samples' order. Those of unreadable videos are left out."""
    by_video: dict[str, list[Sample]] = {}
    for sample in samples:
        by_video.setdefault(sample.video_id, []).append(sample)

    found: dict[str, dict[str, Prediction]] = {name: {} for name in grounders}
    for video_id, asked in by_video.items():
        try:
            video = open_video(video_id)
        except VideoError as error:
            on_error(error)
            continue
        for name, grounder in grounders.items():
            for sample in asked:
                answers = grounder.ground(video, sample.request)
                for query, target, answer in zip(sample.request.queries, sample.targets, answers, strict=True):
                    found[name][target.id] = Prediction(video_id, query, target, answer.moments[:_KEPT_MOMENTS])

    ids = [target.id for sample in samples for target in sample.targets]
    return {name: [made[id_] for id_ in ids if id_ in made] for name, made in found.items()}


def save_predictions(path: Path, predictions: Sequence[Prediction]) -> None:
    rows = (
        {
            "id": prediction.target.id,
            "video": prediction.video,
            "query": prediction.query,
            "spans": [[moment.start, moment.end, round(moment.score, 6)] for moment in prediction.moments],
        }
        for prediction in predictions
    )
    write_atomically(path, "".join(json.dumps(row) + "\n" for row in rows).encode())
