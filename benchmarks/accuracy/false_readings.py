"""How often a caption or a keyword search is read as a change, an order, an exclusion or a question that it is not.

python benchmarks/run.py false-readings ANNOTATIONS

ANNOTATIONS has a folder for each data set in FILES. Half of the videos, by a hash of the name, are held out, and the
rules were written with the other half. A quarter of the held-out captions were then used to mend the rules, so they are
left out too. Of each kind of reading, the first SAMPLE by a hash are judged, and their false share stands for the rest.
The keyword searches, and the few captions with an exclusion, were all in view while the rules were written.

The verdicts are model-labelled. A reading is false if it says what the sentence does not, or is of the wrong thing. One
that is true of a part of the sentence is not. A reading with no verdict is printed, to be added to the verdicts' file.
"""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from support.results import table

from whenabouts.query.parsing import parse_query
from whenabouts.research.datasets.formats import read_dataset

FILES = {
    "activitynet_captions": "val_2.json",
    "charades_sta": "charades_sta_test.txt",
    "didemo": "test_data.json",
    "qvhighlights": "highlight_val_release.jsonl",
    "tacos": "test.json",
    "tempo_hl": "tempoHL+didemo_test.json",
    "youcook2": "youcookii_annotations_trainval.json",
}
KINDS = "change", "order", "exclusion", "question"
SAMPLE = 300
USED_BELOW = "4"  # a quarter of the hashes
KEYWORDS, VERDICTS = Path(__file__).with_name("keyword_searches.txt"), Path(__file__).with_name("reading_verdicts.json")


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def held_out_captions(folder: Path) -> set[str]:
    """Each once, and none that the other half has too."""
    halves: tuple[set[str], set[str]] = set(), set()
    for name, file in FILES.items():
        for row in read_dataset(folder / name / file, name).rows:
            halves[int(hashed(str(row.video))[:2], 16) % 2].add(" ".join(row.query.split()))
    return {one for one in halves[1] - halves[0] if hashed(one) >= USED_BELOW}


def readings(text: str) -> dict[str, str]:
    """By kind, as a search uses them."""
    query, found = parse_query(text), defaultdict[str, list[str]](list)
    if query.is_question:
        found["question"].append(query.event)
    if order := query.temporal:
        found["order"].append(f"{order.base} <{order.relation}> {order.context}")
    for event in query.leaves:
        if event.exclusion:
            found["exclusion"].append(f"{event.exclusion.wanted} <without> {'; '.join(event.exclusion.unwanted)}")
        elif event.change:
            found["change"].append(f"<{event.change.kind}> {event.change.state}")
    return {kind: " | ".join(own) for kind, own in found.items()}


def samples(texts: Iterable[str]) -> Iterator[tuple[str, int, list[str]]]:
    """Each kind, how many of the texts are read so, and the readings to judge."""
    read = [(text, readings(text)) for text in sorted(texts, key=hashed)]
    for kind in KINDS:
        own = [f"{text} => {found[kind]}" for text, found in read if kind in found]
        yield kind, len(own), own[:SAMPLE]


def main(folder: Path) -> None:
    verdicts = json.loads(VERDICTS.read_text("utf-8"))
    true, false = set(verdicts["true"].split()), set(verdicts["false"].split())
    sets = {
        "Held-out captions": held_out_captions(folder),
        "Keyword searches": KEYWORDS.read_text("utf-8").splitlines(),
    }
    sampled = {name: list(samples(texts)) for name, texts in sets.items()}
    judged = [one for kinds in sampled.values() for *_, sample in kinds for one in sample]
    if unjudged := [f"{hashed(one)} {one}" for one in judged if hashed(one) not in true and hashed(one) not in false]:
        sys.exit("\n".join([*unjudged, f"These {len(unjudged)} have no verdict in {VERDICTS.name}."]))
    with table("false-readings", "Texts", "Reading", "Read so", "Judged", "False", "False in 1,000 texts") as row:
        for name, kinds in sampled.items():
            cells = []
            for kind, count, sample in kinds:
                wrong = sum(hashed(one) in false for one in sample)
                cells.append((count, len(sample), wrong, 1000 * wrong / max(len(sample), 1) * count / len(sets[name])))
                row(f"{name} ({len(sets[name]):,})", kind, *cells[-1])
            row(f"{name} ({len(sets[name]):,})", "all", *map(sum, zip(*cells, strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
