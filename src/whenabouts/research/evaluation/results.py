"""Scores predictions beside the blind baselines, and says what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from whenabouts.core.errors import InputError
from whenabouts.research.datasets.dataset import Dataset, Row
from whenabouts.research.datasets.quirks import count_quirks
from whenabouts.research.evaluation import context
from whenabouts.research.evaluation.baselines import blind_baselines
from whenabouts.research.evaluation.metrics import scorer_for
from whenabouts.research.evaluation.metrics.scorecard import Answers, Scorecard, Section
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.research.evaluation.statistics import Figure, difference, estimate

Figures = dict[Section, dict[str, Figure]]


@dataclass(frozen=True)
class System:
    """One source of answers, scored."""

    name: str
    figures: Figures
    answers: Answers
    missing: int = 0  # queries with no prediction
    unknown: int = 0  # predictions for no query

    def to_json(self) -> dict[str, Any]:
        values: dict[str, Any] = {"metrics": {}}
        intervals: dict[str, Any] = {}
        for section, figures in self.figures.items():
            for tree, part in ((values, "value"), (intervals, "interval")):
                for name in section:
                    tree = tree.setdefault(name, {})
                tree |= {name: getattr(figure, part) for name, figure in figures.items()}
        return {**values, "intervals": intervals}


@dataclass(frozen=True)
class Results:
    dataset: Dataset
    rows: list[Row]  # those that were scored
    model: System | None
    other: System | None
    gain: System | None  # the model less the other
    baselines: list[System]
    settings: dict[str, Any]

    @property
    def counts(self) -> dict[str, int]:
        labelled = [row for row in self.dataset.rows if not row.target.withheld]
        videos = len({row.video for row in self.rows})
        return {
            "queries": len(self.rows),
            "absent": sum(not row.target.spans for row in self.rows),
            "videos": videos,
            "unlabelled_queries": len(self.dataset.rows) - len(labelled),
            "skipped_videos": len({row.video for row in labelled}) - videos,
            "skipped_queries": len(labelled) - len(self.rows),
            "missing_predictions": self.model.missing if self.model else 0,
            "unknown_predictions": self.model.unknown if self.model else 0,
            "unparsed_answers": sum(one.unparsed is not None for one in self.model.answers if one) if self.model else 0,
        }

    def to_json(self) -> dict[str, Any]:
        paired = {}
        if self.other and self.gain:
            left_out = {"missing_predictions": self.other.missing, "unknown_predictions": self.other.unknown}
            paired = {"compared": self.other.to_json() | left_out, "difference": self.gain.to_json()}
        return {
            **(self.model.to_json() if self.model else {"metrics": {}}),
            **paired,
            "baselines": {baseline.name: baseline.to_json() for baseline in self.baselines},
            **self.counts,
            "format": self.dataset.format,
            "split": self.dataset.split,
            "quirks": count_quirks(self.dataset),
            "run": self.settings,
        }


def evaluate(
    dataset: Dataset,
    predictions: Mapping[str, Predictions],
    training: Dataset | None = None,
    only_predicted: bool = False,
    context_runs: context.ContextRuns | None = None,
) -> Results:
    """`predictions` holds the model's by its name, then those of another to compare it with."""
    runs = list(predictions.values())
    durations = {video: seconds for run in reversed(runs) for video, seconds in run.durations.items()}
    rows = [
        row if row.duration else replace(row, duration=durations.get(row.video))
        for row in dataset.rows
        if not row.target.withheld and (not only_predicted or all(row.target.id in run.answers for run in runs))
    ]
    ids = {row.target.id for row in dataset.rows}
    for name, run in predictions.items():
        if ids.isdisjoint(run.answers):
            examples = f"; its first is {next(iter(run.answers))!r}" if run.answers else ""
            raise InputError(f"{name} has no id of {dataset.path}, such as {dataset.rows[0].target.id!r}{examples}")
    if not rows:
        raise InputError(f"{dataset.path}: no labelled query has a prediction, so nothing can be scored")

    answers = {name: [run.answers.get(row.target.id) for row in rows] for name, run in predictions.items()}
    blind = {name: list(map(guess, rows)) for name, guess in blind_baselines(dataset, training).items()}
    answers |= {name: made for name, made in blind.items() if all(made)}
    score, masks = scorer_for(dataset.format), context.relation_masks(rows)
    cards = {name: score(rows, made) for name, made in answers.items()}
    cards = {name: card | context.by_relation(card, masks) for name, card in cards.items()}
    for name in list(predictions)[:1]:
        cards[name] |= context.analyse(rows, answers[name], masks, score, context_runs)
    gain = " less ".join(predictions)
    if len(predictions) == 2:
        cards[gain] = _difference(*(cards[name] for name in predictions))

    figures = _estimate(cards, rows)
    models = [
        System(name, figures[name], answers[name], answers[name].count(None), len(run.answers.keys() - ids))
        for name, run in predictions.items()
    ]
    return Results(
        dataset,
        rows,
        model=models[0] if models else None,
        other=models[1] if models[1:] else None,
        gain=System(gain, figures[gain], []) if models[1:] else None,
        baselines=[System(name, figures[name], made) for name, made in blind.items() if name in figures],
        settings=runs[0].settings if runs else {},
    )


def _difference(first: Scorecard, second: Scorecard) -> Scorecard:
    return {
        section: {name: difference(one, second[section][name]) for name, one in card.items() if name in second[section]}
        for section, card in first.items()
        if section in second
    }


def _estimate(cards: dict[str, Scorecard], rows: list[Row]) -> dict[str, Figures]:
    """All at once, so that each system is scored on the same resamples."""
    statistics = {
        (system, section, name): statistic
        for system, card in cards.items()
        for section, named in card.items()
        for name, statistic in named.items()
    }
    figures: dict[str, Figures] = {system: {} for system in cards}
    for (system, section, name), figure in estimate(statistics, [row.video for row in rows]).items():
        figures[system].setdefault(section, {})[name] = figure
    return figures
