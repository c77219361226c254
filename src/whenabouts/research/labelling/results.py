"""Turns outcomes into labels, and counts them."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from whenabouts.core.types import Target, Task
from whenabouts.research.datasets.dataset import Dataset, Row, first_start
from whenabouts.research.labelling import Kind
from whenabouts.research.labelling.attempts import Outcome
from whenabouts.research.labelling.running import jobs


@dataclass(frozen=True)
class Tally:
    tried: int
    kept: int
    not_kept: dict[str, int]  # by the last try's fault; for negatives, by each step's
    skipped: dict[str, int]


def tally(outcomes: Mapping[str, Outcome], kind: Kind) -> Tally:
    tried = [one for one in outcomes.values() if not one.skipped]
    finals = [last for one in tried for last in (one.attempts if kind is Kind.NEGATIVES else one.attempts[-1:])]
    faults = Counter(one.fault for one in finals if one.fault)
    skipped = Counter(one.skipped for one in outcomes.values() if one.skipped)
    return Tally(len(finals), len(finals) - faults.total(), dict(faults.most_common()), dict(skipped.most_common()))


def credit(made: str, writer: str, verifier: str, kind: Kind) -> str:
    checked = f"questions by {writer}, verified by {verifier}"
    return (
        "model-labelled: "
        + {
            Kind.ENRICH: f"enriched by {made}, {checked}",
            Kind.UNCROPPED: f"enriched from the whole video by {made}, {checked}",
            Kind.PARAPHRASE: f"paraphrased by {writer}",
            Kind.NEGATIVES: f"negative step by {writer}, filtered by {verifier}",
            Kind.NARRATION: f"query from narration by {made}, {checked}",
        }[kind]
    )


def labelled_rows(dataset: Dataset, outcomes: Mapping[str, Outcome], kind: Kind, made_by: str) -> Iterator[Row]:
    """A label whose rewrite failed stays as it was. Narration that gave no query is left out."""
    for key, rows in jobs(dataset, kind).items():
        if kind is Kind.NEGATIVES:
            yield from _as_articles(rows, outcomes[key].kept, made_by)
            continue
        (row,), kept = rows, next(iter(outcomes[key].kept), None)
        by = f"{made_by}; the rest by {row.target.labelled_by}" if row.target.labelled_by else made_by
        if kind is not Kind.NARRATION:
            yield replace(row, target=replace(row.target, enriched=kept, labelled_by=by)) if kept else row
        elif kept:
            yield replace(row, query=kept, target=replace(row.target, labelled_by=by))


def _as_articles(rows: list[Row], negatives: list[str], made_by: str) -> Iterator[Row]:
    """The negatives go in at random places, or a model would learn that the last steps are the absent ones."""
    articles: dict[str, list[Row]] = {}
    for row in rows if rows[0].task is Task.ARTICLE else sorted(rows, key=first_start):
        articles.setdefault(row.group, []).append(replace(row, task=Task.ARTICLE))
    rng, taken = random.Random(rows[0].video), {row.target.id for row in rows}
    ids = (
        one for number in range(len(rows) + len(negatives)) if (one := f"{rows[0].video}#absent-{number}") not in taken
    )
    for step, id_ in zip(negatives, ids, strict=False):
        article = rng.choice(list(articles.values()))
        negative = replace(article[0], query=step, target=Target((), id_, labelled_by=made_by))
        article.insert(rng.randint(0, len(article)), negative)
    return (row for article in articles.values() for row in article)
