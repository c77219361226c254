"""The default grounder's parser on TEMPO-HL's sentences. It was tuned on the validation file.

python benchmarks/run.py temporal-parser tempoHL+didemo_test.json
"""

import sys
from pathlib import Path
from statistics import fmean

from support.results import table

from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.temporal import parse
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.datasets.formats import read_dataset

WORDS = ["before", "after", "then", "while"]


def trigram_overlap(first: str, second: str) -> float:
    one, other = ({text[at : at + 3] for at in range(len(text) - 2)} for text in (first.lower(), second.lower()))
    return len(one & other) / max(len(one | other), 1)


def has_relation(label: Row) -> bool:
    """Among its links, since a sentence may have several."""

    def has(query: Query) -> bool:
        return bool(query.temporal) and (
            query.temporal.relation == label.target.category or any(map(has, query.events))
        )

    return has(parse_query(label.query))


def has_context(label: Row) -> bool:
    """Whether the context fragment is the nearer to the sentence that the annotator was shown."""
    reading, reference = parse(label.query), label.target.context_query or ""
    return bool(reading) and trigram_overlap(reading.context, reference) > trigram_overlap(reading.base, reference)


def main(path: Path) -> None:
    labels = [one for one in read_dataset(path, "tempo_hl").rows if one.target.category in WORDS]
    with table("temporal-parser", "Sentences", "Count", "Right relation", "Right context") as row:
        for words in (["before"], ["after"], ["then"], ["while"], ["before", "after"], WORDS):
            some = [one for one in labels if one.target.category in words]
            context = 100 * fmean(map(has_context, some)) if set(words) <= {"before", "after"} else ""
            row(", ".join(words), len(some), 100 * fmean(map(has_relation, some)), context)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
