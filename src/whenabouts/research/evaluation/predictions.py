"""Prediction files: JSON Lines, with a record of the run that made them in `<file>.run.json`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from whenabouts.core.errors import InputError
from whenabouts.core.files import write_atomically, write_json_lines
from whenabouts.core.types import Answer, Moment, Span
from whenabouts.outputs import Output
from whenabouts.research.datasets.dataset import Row, spans_of
from whenabouts.research.datasets.reading import (
    Ends,
    Number,
    Positive,
    parse,
    parse_own_json,
    read_own_json_lines,
    read_text,
)
from whenabouts.sources.registry import registered

FORMAT_VERSION = 1

_KEYS, _OPTIONAL_KEYS = {"id", "video", "query", "spans"}, {"context", "enriched", "answer", "unparsed"}


@dataclass
class Predictions:
    answers: dict[str, Answer] = field(default_factory=dict)  # by query id
    durations: dict[str, float] = field(default_factory=dict)  # by video, as the run found them
    settings: dict[str, Any] = field(default_factory=dict)  # the model, its options and our version

    @classmethod
    def merged(cls, parts: Sequence["Predictions"]) -> "Predictions":
        """Of one run, whose processes shared the videos."""
        answers = {id_: answer for part in parts for id_, answer in part.answers.items()}
        return cls(answers, {video: at for part in parts for video, at in part.durations.items()}, parts[0].settings)


@dataclass
class PredictionLine:
    id: str | int
    spans: list[Annotated[list[Number], Field(min_length=2, max_length=3)]]  # a span with no score has 1
    context: Ends | None = None  # these two are of the first span
    enriched: str | None = None
    answer: str | None = None
    unparsed: str | None = None

    def to_answer(self) -> Answer:
        (context,) = spans_of([self.context]) if self.context else (None,)
        moments = (
            Moment(Span(start, end), score[0] if score else 1.0, *((context, self.enriched) if rank == 0 else ()))
            for rank, (start, end, *score) in enumerate(self.spans)
        )
        return Answer(tuple(moments), self.answer, self.unparsed)


@dataclass
class _Record:
    format_version: Annotated[int, Field(le=FORMAT_VERSION)]
    settings: dict[str, Any]
    durations: dict[str, Positive]


def read_predictions(paths: Sequence[Path]) -> Predictions:
    """Several files are merged, as the shards of one run."""
    merged = Predictions()
    places: dict[str, str] = {}
    for path in paths:
        if _record_path(path).exists():
            record = _read_record(_record_path(path))
            _check_same_run(path, merged.settings, record.settings)
            merged.settings = record.settings
            merged.durations |= record.durations
        for place, line in read_own_json_lines(path, PredictionLine):
            id_ = str(line.id)
            if id_ in places:
                raise InputError(f"{place}: there is already a prediction for {id_!r}, in {places[id_]}")
            places[id_], merged.answers[id_] = place, line.to_answer()
    if len(paths) > 1:
        merged.settings["shard"] = None
    return merged


def write_predictions(path: Path, rows: Iterable[Row], predictions: Predictions) -> None:
    answers = predictions.answers
    write_json_lines(path, (to_json(row, answers[row.target.id]) for row in rows if row.target.id in answers))
    record = _Record(FORMAT_VERSION, predictions.settings, predictions.durations)
    write_atomically(_record_path(path), json.dumps(vars(record), indent=1).encode())


def prediction_outputs(path: Path) -> list[Output]:
    """The two files that `write_predictions` writes."""
    return [Output(path, _is_saved_run), Output(_record_path(path), lambda file: bool(_read_record(file)))]


def _is_saved_run(path: Path) -> bool:
    """Labels have the same keys, but no scores. Lines with no span at all are told by the record beside them."""
    if path.stat().st_size and not _begins_as_json(path):  # it may be very large
        return False
    lines = [line for _, line in read_own_json_lines(path, dict[str, Any])]
    if not all(_KEYS <= line.keys() <= _KEYS | _OPTIONAL_KEYS for line in lines):
        return False
    spans = [span for line in lines for span in parse(line, PredictionLine, str(path)).spans]
    return all(len(span) == 3 for span in spans) and (bool(spans) or not lines or _record_path(path).exists())


def _begins_as_json(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".gz" or file.read(1) == b"{"


def to_json(row: Row, answer: Answer) -> dict[str, Any]:
    context, enriched = next(((moment.context, moment.enriched) for moment in answer.moments), (None, None))
    extras = {"context": context and [context.start, context.end], "enriched": enriched}
    extras |= {"answer": answer.choice, "unparsed": answer.unparsed}
    return {
        "id": row.target.id,
        "video": row.video,
        "query": row.query,
        "spans": [[float(moment.start), float(moment.end), float(moment.score)] for moment in answer.moments],
        **{name: value for name, value in extras.items() if value is not None},
    }


def _record_path(path: Path) -> Path:
    return path.with_name(path.name + ".run.json")


def _read_record(path: Path) -> _Record:
    return parse_own_json(read_text(path), _Record, str(path))


def _check_same_run(path: Path, earlier: dict[str, Any], settings: dict[str, Any]) -> None:
    options = (kind.option for kind in registered())
    for name in ("model", "model_hash", "enricher", *options, "encoder", "task", "split"):
        if earlier and earlier.get(name) != settings.get(name):
            raise InputError(
                f"{path} is of another run: its {name} is {settings.get(name)}, not {earlier.get(name)}."
                " To compare two runs, use --compare"
            )
