"""Words that look like a change, an exclusion or an order of events are read so only where they are one."""

import pytest
from accuracy.false_readings import readings

from whenabouts.query.grammar import noun_phrase
from whenabouts.query.parsing import parse_query

DESCRIPTIONS = {
    "a noun": """a tree with red leaves | niagara falls | national parks | the bus stop
        | a road trip | tea leaves | a man raking leaves | a child playing in autumn leaves | people at a bus stop
        | add mint leaves to the pan | fire exit | a dog park | loose ends""",
    "no subject for it": """the camera pans left | the lights go out | the snow falls | he gets out a knife
        | rain drops on a window | the girl almost falls | two trains pass going in opposite directions""",
    "no object for it": """he takes a sip of water | she takes a shower | he takes his shirt off | a man falls asleep
        | he puts his hands on the table | she gets on a horse | a dog runs into a lake | the picture appears blurry""",
    "more is told": "a man comes in and waves | he takes a rag and wets it | she stands up as the band plays",
    "nothing left out": """a no smoking area | no parking zone | no bake cheesecake | no dogs allowed sign
        | forget me not flowers | no man's land | she jumps without falling | no matter what | chanel no 5
        | he throws the ball but does not hit the pins | the game ends and no points are scored""",
    "one event": """a beach before sunset | city after rain | a dog runs after a ball | a choir stands before a crowd
        | the men are then shown | two young people then dance | he gives up after a long time""",
    "no question": "how often to water cactus",
}


@pytest.mark.parametrize("text", [one.strip() for texts in DESCRIPTIONS.values() for one in texts.split("|")])
def test_a_description_stays_one(text):
    assert readings(text) == {}


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("the man in red leaves", "<disappears> the man in red"),
        ("a man with a backpack leaves", "<disappears> a man with a backpack"),
        ("the umbrella leaves the frame", "<disappears> the umbrella"),
        ("when did the bus stop?", "<comes to rest> the bus"),
        ("did the car leave?", "<disappears> the car"),
        ("a white car parks", "<comes to rest> a white car"),
        ("a car pulls in and stops", "<comes to rest> a car"),
        ("the music stops", "<stops> the music"),
        ("the tree falls", "<starts> the tree lying on the floor"),
        ("someone gets off the bus", "<appears> a person"),
        ("a fox comes into the garden", "<appears> a fox"),
        ("Then, she quickly sits down.", "<starts> a person sitting"),
        ("someone takes my parcel", "<leaves rest> my parcel"),
        ("who left?", "<disappears> a person"),
    ],
)
def test_the_same_words_as_verbs_tell_of_a_change(text, reading):
    assert readings(text)["change"] == reading


def test_only_did_excuses_a_verb_that_does_not_agree():
    assert readings("was there a bus stop?") == {"question": "a bus stop"}


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("an empty beach", "a beach", ("a person",)),
        ("a deserted office at night", "an office at night", ("a person",)),
        ("an empty street with no dogs", "a street", ("a person", "a vehicle", "dogs")),
        ("motorbike no helmet", "motorbike", ("helmet",)),
        ("a giraffe with no people", "a giraffe", ("a person",)),
        ("a dog with no collar in the garden", "a dog in the garden", ("a dog with collar",)),
        ("a girl without a hat waves", "a girl waves", ("a girl with a hat",)),
        ("a man with no shirt dancing", "a man dancing", ("a man with shirt",)),
        ("a street with no moving cars", "a street", ("moving cars",)),
        ("no birds can be seen in this frame", "", ("birds",)),
        ("cats not dogs", "cats", ("dogs",)),
    ],
)
def test_what_is_wanted_is_the_plain_thing(text, wanted, unwanted):
    exclusion = parse_query(text).exclusion
    assert (exclusion.wanted, exclusion.unwanted) == (wanted, unwanted)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("a lady passes on the right while a dog barks", "a lady passes on the right <while> a dog barks"),
        ("a dog jumps right after a girl waves", "a dog jumps <after> a girl waves"),
        ("the camera zooms in after he jumps", "the camera zooms in <after> he jumps"),
        ("a man runs after the dog barks", "a man runs <after> the dog barks"),
        ("a woman in black points then claps", "a woman in black points <then> claps"),
        ("a cat then a dog", "a cat <then> a dog"),
    ],
)
def test_each_event_keeps_its_own_words(text, reading):
    assert readings(text)["order"] == reading


@pytest.mark.parametrize(
    ("text", "head"),
    [("a tall man in a red hat", "man"), ("two dogs playing", "dogs"), ("the camera pans to a dog", None), ("", None)],
)
def test_a_noun_phrase_is_told_from_a_clause(text, head):
    phrase = noun_phrase(text)
    assert (phrase and phrase.head) == head
