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


def test_a_clip_that_only_half_fits_scores_less_among_many(clips):
    query = "a cat chases a mouse across a kitchen floor"
    (alone,) = whenabouts.find(query, clips / "chelsea.mp4", min_score=0)
    among = whenabouts.find(query, clips, min_score=0)[0]
    assert among.video == alone.video and among.score < alone.score
    assert whenabouts.find("children play football in the rain", clips) == []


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
    assert len(together) == 8 and whenabouts.find("a cat", together[0].video) == together[:1]
