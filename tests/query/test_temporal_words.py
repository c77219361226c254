from statistics import fmean

import pytest
from accuracy.temporal_parser import has_context, has_relation
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.query.temporal import Relation, TemporalQuery, parse
from whenabouts.research.datasets.formats import read_dataset

DOG, GIRL = "the dog jumps", "a girl waves"


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("the dog jumps before a girl waves", Relation.BEFORE),
        ("the dog jumps, just before a girl waves.", Relation.BEFORE),
        ("Before a girl waves, the dog jumps", Relation.BEFORE),
        ("before a girl waves the dog jumps", Relation.BEFORE),
        ("the dog jumps AFTER a girl waves", Relation.AFTER),
        ("right after a girl waves, the dog jumps", Relation.AFTER),
        ("the dog jumps then a girl waves", Relation.THEN),
        ("the dog jumps, and then a girl waves", Relation.THEN),
        ("the dog jumps. Then a girl waves.", Relation.THEN),
        ("the dog jumps while a girl waves", Relation.WHILE),
        ("Whilst a girl waves, the dog jumps", Relation.WHILE),
    ],
)
def test_base_and_context(sentence, relation):
    assert parse(sentence) == TemporalQuery(relation, DOG, GIRL)


@pytest.mark.parametrize(
    "sentence",
    [
        "a red car",
        "a before and after photo",
        "a before/after comparison of a kitchen",
        "a nurse looks after a patient",
        "wave after wave hits the rocks",
        "an after-school club",
        "people in the afternoon",
        "he waits for a while outside",
        "after a while the dog jumps",
        "then the dog jumps",
        "the man then sits down",
        "the dog jumps after that",
        "a street the night before",
        'a sign that says "look before you leap"',
        "before",
        "cars pass one after another on a road",
        "the town was small back then, with few cars",
    ],
)
def test_a_word_that_relates_no_two_events(sentence):
    assert parse(sentence) is None


@given(st.lists(st.sampled_from(["before", "after", "then", "while", "and", "the", "dog", "a", ",", ".", '"', "é"])))
def test_any_reading_has_two_parts_of_the_sentence(words):
    sentence = " ".join(words)
    if reading := parse(sentence):
        assert reading.base and reading.base in sentence
        assert reading.context and reading.context in sentence


@pytest.mark.parametrize(
    ("sentence", "base", "context"),
    [
        ("the girl holds the ball before throwing it", "the girl holds the ball", "the girl throwing it"),
        ("After she spins, a lady in red smiles", "a lady in red smiles", "a lady in red spins"),
        ("after the dog pulls a plate it barks", "it barks", "the dog pulls a plate"),
        ("a red car passes by then a bus stops", "a red car passes by", "a bus stops"),
        ("a man talks while typing before a cat jumps", "a man talks while typing", "a cat jumps"),
        ("a man waves after another man leaves", "a man waves", "another man leaves"),
    ],
)
def test_clauses_as_people_write_them(sentence, base, context):
    reading = parse(sentence)
    assert (reading.base, reading.context) == (base, context)


def test_the_real_sentences_of_tempo_hl(shared):
    (path,) = (shared / "datasets/annotations/tempo_hl").glob("*val*")
    labels = [one for one in read_dataset(path, "tempo_hl").rows if one.target.category in list(Relation)]
    assert fmean(map(has_relation, labels)) > 0.95
    assert fmean(has_context(one) for one in labels if one.target.category in ("before", "after")) > 0.85
