"""How an event is read as one about objects."""

from math import inf

import pytest

from whenabouts.query.object_query import Doing, Side, read_objects, read_side
from whenabouts.query.parsing import parse_query


@pytest.mark.parametrize(
    ("event", "read"),
    [
        ("Someone is jogging", {"looks": "a person", "doing": Doing.RUNNING}),
        ("a woman in a red coat walks to the left", {"looks": "a woman in a red coat", "towards": Side.LEFT}),
        ("a van drives from left to right", {"looks": "a van", "away_from": Side.LEFT, "towards": Side.RIGHT}),
        ("a child runs towards the camera", {"looks": "a child", "towards": Side.CAMERA}),
        ("a cat lying on the sofa", {"looks": "a cat", "doing": Doing.LYING, "place": ("on", "the sofa")}),
        ("a man next to the car", {"looks": "a man", "place": ("next to", "the car")}),
        ("a parked van", {"looks": "a van", "doing": Doing.STILL}),
        ("at least 4 cars", {"looks": "cars", "number": (4, inf)}),
        ("more than two people", {"looks": "a person", "number": (3, inf)}),
        ("fewer than three people", {"number": (0, 2)}),
        ("a group of children", {"looks": "children", "number": (3, inf)}),
        ("someone waits for longer than two minutes", {"doing": Doing.STILL, "seconds": (120, inf)}),
    ],
)
def test_what_paths_can_tell_is_taken_out(event, read):
    assert {name: getattr(read_objects(event), name) for name in read} == read


@pytest.mark.parametrize(
    "event",
    ["a man in running shoes", "a woman walks a dog", "a man in the blue jacket", "a person does jumping jacks"],
)
def test_the_rest_is_a_description(event):
    read = read_objects(event)
    assert (read.looks, read.doing, read.place, read.number) == (event, None, None, None)


def test_a_side_is_of_the_picture_and_not_of_a_thing():
    assert [read_side(one) for one in ("from the left", "to the top shelf", "again")] == [Side.LEFT, None, None]
    assert read_objects("a man points to the left").towards is None


def test_only_what_moves_by_itself_is_counted():
    assert parse_query("how many vans came in?").is_count and not parse_query("how many moons has Mars?").is_count
