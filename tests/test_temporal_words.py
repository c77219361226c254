import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.language.temporal import Reading, Relation, parse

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
    assert parse(sentence) == Reading(relation, DOG, GIRL)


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
