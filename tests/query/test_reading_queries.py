"""Questions, changes and exclusions in English."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.query.parsing import parse_query
from whenabouts.query.subjects import category, head_noun


@pytest.mark.parametrize(
    ("text", "event", "is_count"),
    [
        ("When did the van arrive?", "the van arrive", False),
        ("what time was a parcel delivered", "a parcel delivered", False),
        ("Did anyone open the gate?", "someone open the gate", False),
        ("was there a fox in the garden?", "a fox in the garden", False),
        ("How many times did a dog bark?", "a dog bark", True),
        ("how often is there a bus", "a bus", True),
        ("why did the boy cry?", "the boy cry", False),
        ("when the bell rings", "when the bell rings", False),
    ],
)
def test_a_question_is_read_as_its_event(text, event, is_count):
    assert (parse_query(text).event, parse_query(text).is_count) == (event, is_count)


@pytest.mark.parametrize(
    ("text", "kind", "state"),
    [
        ("when did someone come in?", "appears", "a person"),
        ("A white van arrives.", "appears", "A white van"),
        ("the cat shows up", "appears", "the cat"),
        ("a woman leaves the room", "disappears", "a woman"),
        ("she leaves the room at night", "disappears", "a person"),
        ("the red car drives off", "disappears", "the red car"),
        ("when did the car leave?", "disappears", "the car"),
        ("when was my bike stolen?", "leaves rest", "my bike"),
        ("a man takes a parcel from the step", "leaves rest", "a parcel"),
        ("someone picks the bag up", "leaves rest", "the bag"),
        ("a suitcase is left behind", "comes to rest", "a suitcase"),
        ("a box was left on the step", "comes to rest", "a box"),
        ("someone leaves a bag on the bench", "comes to rest", "a bag"),
        ("he puts the cup down", "comes to rest", "the cup"),
        ("a bus stops", "comes to rest", "a bus"),
        ("the children start running", "starts", "the children running"),
        ("the man stops typing", "stops", "the man typing"),
        ("someone falls over", "starts", "a person lying on the floor"),
        ("the boy stands up", "stops", "the boy sitting"),
    ],
)
def test_a_change_is_read_as_a_state_and_its_edge(text, kind, state):
    change = parse_query(text).change
    assert (change.kind, change.state) == (kind, state)


@pytest.mark.parametrize(
    "text",
    [
        "a pile of leaves",
        "autumn leaves",
        "a car turns to the left",
        "a man takes a photo",
        "a car park",
        "a dog runs in the garden",
        "snow falls",
        "an emergency exit sign",
        "an empty glass",
        'a sign that says "no entry"',
        "a no parking sign",
        "she tries not to laugh",
        "Do not stir the rice",
        "Don't open the oven",
        "No need to peel them",
    ],
)
def test_these_tell_of_no_change_and_leave_nothing_out(text):
    assert not (parse_query(text).change or parse_query(text).exclusion)


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("a street with no cars", "a street", ("cars",)),
        ("a beach without people or boats", "a beach", ("a person", "boats")),
        ("Nobody around", "", ("a person",)),
        ("when was there no one in the kitchen?", "the kitchen", ("a person",)),
        ("an empty room", "a room", ("a person",)),
        ("when is the driveway empty?", "the driveway", ("a person", "a vehicle")),
        ("a man without a helmet", "a man", ("a man with a helmet",)),
        ("a person who is not wearing a hat", "a person", ("a person wearing a hat",)),
        ("a car that isn't white", "a car", ("a car white",)),
        ("a pet, but not a dog", "a pet", ("a dog",)),
        ("the van is not there", "", ("the van",)),
    ],
)
def test_an_exclusion_is_split_off(text, wanted, unwanted):
    exclusion = parse_query(text).exclusion
    assert (exclusion.wanted, exclusion.unwanted) == (wanted, unwanted)


@pytest.mark.parametrize(
    ("text", "head", "kind"),
    [
        ("a yellow school bus", "bus", "vehicle"),
        ("two women walk past a dog", "women", "person"),
        ("a truck driver waves", "driver", "person"),
        ("a man's umbrella", "umbrella", None),
        ("a bag on the ground", "bag", None),
    ],
)
def test_a_subject_is_found(text, head, kind):
    assert (head_noun(text), category(text)) == (head, kind)


WORDS = "no not nobody empty without when did how many times a the is leaves takes falls down in room car , ? {who} ."


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join))
def test_no_sentence_gives_an_empty_thing_to_look_for(text):
    query = parse_query(text)
    sought = [query.event, *(query.exclusion.unwanted if query.exclusion else ())]
    assert all(one.strip() for one in [*sought, *([query.change.state] if query.change else [])])
