"""Writes src/whenabouts/data/word_classes.toml from WordNet 3.0, which Debian's wordnet-base installs.

python scripts/make_word_classes.py [/usr/share/wordnet]
"""

import re
import sys
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

TABLE = Path(__file__).parents[1] / "src/whenabouts/data/word_classes.toml"
PARTS = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # as sense keys number them

# A kind is the senses under these synsets, or in these lexicographer files, with the share of a noun's uses that they
# must have. The kinds that allow a reading need a smaller share than those that forbid one.
PERSON, ANIMAL, PEOPLE, GATHERING = "00007846", "00015388", "07942152", "07975026"
VEHICLE, PUBLIC_TRANSPORT, CRAFT = "04524313", "04019101", "03125870"
BUILDING, AREA, HOUSING, SHOP, FACILITY = "02913152", "02735688", "03546340", "03297735", "03315023"
WAY, TRACT, BRIDGE, LANDFORM, WORKPLACE = "04564698", "08673395", "02898711", "09287968", "04602044"
CLOTHING, FOOTWEAR, DRUG, PICTURE, SOUND, SPEECH = (
    "03051540",
    "03380867",
    "03247620",
    "04076846",
    "04981139",
    "07109019",
)
WEATHER, SEAT, BED, TABLE_TOP = "11425580", "04161981", "02818832", "04379243"
STADIUM, UNIT, NUTRIENT = "04295881", "08189659", "00021265"
CONTAINER, LIQUID, SHOW, RECORDING = "03094503", "14940386", "06619065", "04063868"
ACT, ARTIFACT, BODY, COGNITION, EVENT, FEELING, FOOD = "04 06 08 09 11 12 13".split()
MOTIVE, OBJECT, PLANT, QUANTITY, RELATION, SUBSTANCE, TIME = "16 17 20 23 24 27 28".split()
KINDS = {
    "being": ({PERSON, ANIMAL}, 0.15),
    "group": ({PEOPLE, GATHERING, UNIT}, 0.3),
    "vehicle": ({VEHICLE, PUBLIC_TRANSPORT}, 0.2),
    "boarded": ({PUBLIC_TRANSPORT, CRAFT}, 0.2),
    "place": ({BUILDING, AREA, HOUSING, SHOP, FACILITY, WAY, TRACT, BRIDGE, WORKPLACE, STADIUM}, 0.1),
    "landform": ({LANDFORM}, 0.3),
    "furniture": ({SEAT, BED, TABLE_TOP}, 0.1),
    "container": ({CONTAINER}, 0.2),
    "stuff": ({SUBSTANCE, LIQUID}, 0.4),
    "show": ({SHOW, RECORDING}, 0.1),
    "clothing": ({CLOTHING, FOOTWEAR}, 0.3),
    "body": ({BODY}, 0.4),
    "drug": ({DRUG}, 0.2),
    "picture": ({PICTURE}, 0.15),
    "sound": ({SOUND, SPEECH}, 0.3),
    "weather": ({WEATHER}, 0.4),
    "time": ({TIME}, 0.5),
    "deed": ({ACT, EVENT}, 0.2),
    "abstract": ({COGNITION, FEELING, MOTIVE, QUANTITY, RELATION, TIME}, 0.7),
}
WHOLE_KINDS = {"vehicle", "boarded", "place", "furniture", "clothing"}  # few enough to keep their rare words
SOLID, LEAST_SOLID = {PERSON, ANIMAL, ARTIFACT, BODY, FOOD, NUTRIENT, OBJECT, PLANT, SUBSTANCE}, 0.1
# The phrases that are kept are those with a word that a reading looks for.
PHRASE = re.compile(
    r"(?:^|_)(?:no|not|without|before|after|then|while|empty)(?:_|$)"
    r"|_(?:leave|park|stop|start|end|fall|trip|exit|return|drop|collapse|finish)s?$"
)
LEAST_MENTIONS = 3  # in WordNet's own definitions and examples, which leaves out the rarest words


def lines_of(file: Path) -> Iterator[str]:
    return (line for line in file.read_text("utf-8").splitlines() if not line.startswith(" "))


def word_classes(folder: Path) -> dict[str, set[str]]:
    synsets = {line[:8]: line.partition(" | ")[0].split() for line in lines_of(folder / "data.noun")}
    glosses = " ".join(line.partition(" | ")[2] for part in PARTS for line in lines_of(folder / f"data.{part}"))
    mentions = Counter(re.findall("[a-z]+", glosses))
    verbs = {line.split()[0] for line in lines_of(folder / "index.verb")}
    tagged: Counter[tuple[str, str, int]] = Counter()
    for key, number, count in map(str.split, lines_of(folder / "cntlist.rev")):
        word, _, sense = key.partition("%")
        tagged[word, next(part for part in PARTS if sense[0] in PARTS[part]), int(number)] += int(count)

    @cache
    def above(synset: str) -> frozenset[str]:
        fields = synsets[synset]
        return frozenset({synset}).union(*(above(fields[at + 1]) for at, one in enumerate(fields) if one == "@"))

    classes, uses = defaultdict[str, set[str]](set), defaultdict[str, dict[str, float]](dict)
    for part in PARTS:
        for word, _, count, *fields in map(str.split, lines_of(folder / f"index.{part}")):
            if part == "noun" and PHRASE.search(phrase := re.sub("[-']", "_", word)) and "_" in phrase:
                classes["phrase"].add(phrase)
            senses = {one: tagged[word, part, at] + 2 / at**2 for at, one in enumerate(fields[-int(count) :], 1)}
            if part == "noun":  # not names, which have capitals
                senses = {one: weight for one, weight in senses.items() if word in synsets[one]}
            mentioned = sum(mentions[word + end] for end in ("", "s", "ed", "ing"))
            is_common = mentioned >= (1 if word in verbs else LEAST_MENTIONS)
            if not (senses and word.isalpha() and len(word) > 1):
                continue
            total = sum(senses.values())
            if is_common:
                uses[word][part] = total
            if part == "noun":
                shares = [(above(one) | {synsets[one][1]}, weight / total) for one, weight in senses.items()]
                for kind, (roots, least) in (KINDS | {"solid": (SOLID, LEAST_SOLID)}).items():
                    is_kept = is_common or kind in WHOLE_KINDS or (kind == "being" and mentioned)
                    if is_kept and sum(share for names, share in shares if names & roots) >= least:
                        classes[kind].add(word)
    for word, parts in uses.items():
        for part, count in parts.items():
            classes[part].add(word)
            if count > sum(parts.values()) / 2:
                classes[f"mostly_{part}"].add(word)
    return _shortened(classes) | {"past": _irregular_pasts(folder, classes["verb"]) - classes["noun"]}


def _shortened(classes: dict[str, set[str]]) -> dict[str, set[str]]:
    """A word that is not listed is taken for the name of a solid thing, so only the exceptions are kept."""
    nouns, adjectives, verbs = classes["noun"], classes["adj"], classes["verb"]
    plurals = {f"{word}s" for word in classes["solid"]}  # "shoes" are not first of all a predicament
    return {kind: classes[kind] for kind in (*KINDS, "phrase")} | {
        "abstract": classes["abstract"] - plurals,
        "intangible": nouns - classes["solid"] - plurals,
        "verb": verbs,
        "mostly_verb": classes["mostly_verb"],
        "only_verb": verbs - nouns - adjectives,
        "mostly_adjective": classes["mostly_adj"],
        "mostly_adverb": classes["mostly_adv"],
        "ing_noun": {word for word in classes["solid"] if word.endswith("ing")},
    }


def _irregular_pasts(folder: Path, verbs: set[str]) -> set[str]:
    forms = map(str.split, lines_of(folder / "verb.exc"))
    return {form for form, verb, *_ in forms if verb in verbs and form.isalpha() and not form.endswith(("ing", "s"))}


def write_table(path: Path, classes: dict[str, set[str]], folder: Path, script: str) -> None:
    notice = [line[4:].strip() for line in (folder / "data.noun").read_text("utf-8").splitlines()[:29]]
    head = [f"English words by class, which scripts/{script} derives from WordNet 3.0.", "", *notice]
    lists = [f'{name} = """\n{textwrap.fill(" ".join(sorted(words)), 120)}"""' for name, words in classes.items()]
    path.write_text("\n\n".join(["\n".join(f"# {line}".strip() for line in head), *lists]) + "\n", encoding="utf-8")


if __name__ == "__main__":
    wordnet = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet")
    write_table(TABLE, word_classes(wordnet), wordnet, Path(__file__).name)
