"""A shot list becomes a cut, and an editor's words find shots."""

import shutil

import numpy as np
import pytest
from filming import film
from PIL import Image

import whenabouts
from whenabouts.media.stills import read_duration, read_stills


@pytest.fixture
def rushes(sample, base, tmp_path):
    (folder := tmp_path / "rushes").mkdir()
    for video in (sample, base):
        shutil.copy(video, folder)
    return folder


def test_each_line_gets_its_own_shot_from_any_video(rushes):
    lines = ["a rocket", "a red screen", "a cat", "a giraffe", "a cat", "a cat"]
    cut = [one and (one.video.name, round(one.start)) for one in whenabouts.align(lines, rushes)]
    assert cut[:2] == [("sample.mp4", 16), ("b.mp4", 12)] and cut[3] is None
    assert sorted(filter(None, cut[2:])) == [("sample.mp4", 0), ("sample.mp4", 12)]


def test_the_reel_is_in_the_order_of_the_list(rushes, tmp_path, run):
    (shots := tmp_path / "shots.txt").write_text("1. a red screen\n2. a rocket\n3. a cup of coffee\n")
    assert run("align", shots, rushes, "--export", reel := tmp_path / "cut.mp4").status == 0
    assert read_duration(reel) == pytest.approx(11, abs=0.5)
    queries = "a red screen", "a rocket", "a cup of coffee"
    assert [whenabouts.find(query, reel)[0].start for query in queries] == pytest.approx([0, 3, 7], abs=0.5)


def test_camera_moves_and_colour_are_found_by_their_names(sample, tmp_path):
    picture = Image.fromarray(read_stills(sample, [10])[0]).resize((1280, 720))

    def seen(left, top, width):
        return np.asarray(picture.resize((320, 180), box=(left, top, left + width, top + width * 9 / 16)))

    scenes = {
        "right": lambda time: seen(100 * time, 200, 640),
        "left": lambda time: seen(620 - 100 * time, 200, 640),
        "down": lambda time: seen(300, 58 * time, 640),
        "in": lambda time: seen(50 * time, 28 * time, 1270 - 100 * time),
        "grey": lambda time: np.asarray(Image.fromarray(seen(300, 100, 640)).convert("L").convert("RGB")),
    }
    for name, scene in scenes.items():
        film(tmp_path / f"{name}.mp4", scene, range(60), rate=10)
    wanted = {
        "the camera pans": {"left", "right"},
        "a pan to the left": {"left"},
        "the camera tilts down": {"down"},
        "zoom in": {"in"},
        "black and white": {"grey"},
        "the camera zooms out": set(),
    }
    assert {query: {one.video.stem for one in whenabouts.find(query, tmp_path)} for query in wanted} == wanted
