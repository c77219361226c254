"""Scores in a folder of many short clips."""

import numpy as np
import pytest
from filming import film
from PIL import Image
from skimage import data

import whenabouts

PICTURES = "astronaut brick camera chelsea coffee coins grass gravel horse moon page rocket text".split()


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for name in PICTURES:
        pixels = getattr(data, name)()
        picture = np.asarray(Image.fromarray(pixels).convert("RGB").resize((320, 240)))
        film(folder / f"{name}.mp4", lambda time, picture=picture: picture, range(6), rate=2)
    return folder


@pytest.mark.parametrize(("query", "name"), [("a cat", "chelsea"), ("a man films with a camera on a tripod", "camera")])
def test_only_the_right_clip_is_shown(clips, query, name):
    assert [one.video.stem for one in whenabouts.find(query, clips)] == [name]


@pytest.mark.parametrize(
    "query",
    [
        "a giraffe",
        "asdfgh",
        "a dog",
        "an empty beach",
        "a dog on the grass",
        "a cat chases a mouse across a kitchen floor",
        "children play football in the rain",
    ],
)
def test_what_is_not_there_is_not_found(clips, query):
    assert whenabouts.find(query, clips) == []


def test_leaving_out_a_thing_of_the_same_sort_keeps_what_is_wanted(clips):
    (cat,), (kept,) = (whenabouts.find("a cat", clips, without=other) for other in ((), "a dog"))
    assert kept.video == cat.video and 0.9 * cat.score < kept.score <= cat.score
    assert whenabouts.find("a cup", clips) and not whenabouts.find("a cup", clips, without="coffee")


def test_a_broad_word_finds_its_kinds(clips):
    assert whenabouts.find("a pet", clips)[0].video.stem == "chelsea"
    assert whenabouts.find("a beverage", clips)[0].video.stem == "coffee"


def test_a_score_does_not_depend_on_how_many_are_asked_for(clips):
    every = whenabouts.find("a rough grey surface", clips, top=50, min_score=0)
    assert (
        len(every) == len(PICTURES) and whenabouts.find("a rough grey surface", clips, top=2, min_score=0) == every[:2]
    )
    assert whenabouts.find("a rough grey surface", clips, min_score=every[2].score) == every[:3]


def test_many_clips_of_one_scene_do_not_count_against_each_other(tmp_path):
    cat = np.asarray(Image.fromarray(data.chelsea()).resize((320, 240)))
    for number in range(8):
        film(tmp_path / f"{number}.mp4", lambda time, shift=number: np.roll(cat, shift, axis=1), range(6), rate=2)
    together = whenabouts.find("a cat", tmp_path)
    (alone,) = whenabouts.find("a cat", together[0].video)
    assert [one.score for one in together] == pytest.approx(8 * [alone.score], abs=0.01)
