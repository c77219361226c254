"""What is found to move before a fixed camera, in generated scenes. No encoder is needed."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from whenabouts.core.types import Box, Track
from whenabouts.indexing.foreground.fixed_shots import FixedShotFinder, HeldFrame
from whenabouts.indexing.foreground.regions import ForegroundBuilder
from whenabouts.media.decode.thumbnails import Thumbnail
from whenabouts.sources.shots.episodes import moving_boxes

SIZE = 480, 270
SCENE = Image.fromarray(data.rocket()).resize(SIZE)
FIGURE = Image.fromarray(data.astronaut()[:, 100:330]).resize((28, 64))


def with_figure(x, scene=SCENE):
    picture = scene.copy()
    picture.paste(FIGURE, (round(x * SIZE[0]), 100))
    return picture


def foreground_of(pictures, step=1.0):
    finder, builder, shots, rng = FixedShotFinder(), ForegroundBuilder(32, False), [], np.random.default_rng(0)
    for at, picture in enumerate(pictures):
        pixels = (np.asarray(picture) + rng.normal(0, 2, (*SIZE[::-1], 3))).clip(0, 255).astype(np.uint8)
        shots += finder.add(
            HeldFrame(at, Thumbnail(step * at, step * at, pixels, None, lambda most, pixels=pixels: pixels))
        )
    shots += finder.finish(step * len(pictures))
    count = sum(1 for shot in shots for _ in builder.pictures(shot))
    return builder.build(len(pictures), np.zeros((count, 4))) if count else None


def frames_with_regions(foreground):
    return set(foreground.regions["frame"].tolist())


def passing(count, first, scene=lambda at: SCENE):
    return [
        with_figure(0.1 + 0.08 * (at - first), scene(at)) if 0 <= at - first < 6 else scene(at) for at in range(count)
    ]


def test_a_small_figure_has_a_box_and_one_tracklet():
    foreground = foreground_of(passing(30, 10))
    assert frames_with_regions(foreground) == set(range(10, 16)) and len(set(foreground.regions["tracklet"])) == 1
    assert foreground.regions["box"][0] == pytest.approx((0.1, 100 / 270, 28 / 480, 64 / 270), abs=0.03)


def test_someone_who_stands_still_for_most_of_the_video_is_not_the_background():
    foreground = foreground_of([SCENE] * 3 + [with_figure(0.25)] * 35 + [SCENE] * 2)
    assert frames_with_regions(foreground) == set(range(3, 38))


def test_they_are_remembered_from_one_background_to_the_next():
    foreground = foreground_of([SCENE] * 3 + [with_figure(0.25)] * 47, step=60)
    assert len(set(foreground.backgrounds)) > 2 and frames_with_regions(foreground) == set(range(3, 50))


def test_changing_light_is_not_foreground():
    def lit(at):
        return SCENE.point(lambda level: level * (1 + 0.25 * np.sin(at / 3)) * (0.6 if at > 22 else 1) + 10 * (at % 2))

    assert frames_with_regions(foreground_of(passing(30, 10, lit))) == set(range(10, 16))


@pytest.mark.parametrize("corner", [(8, 6), (300, 246)])
def test_a_clock_is_not_foreground(corner):
    def stamped(at):
        picture = SCENE.copy()
        text = f"2026-03-01 10:{(at + 50) // 60:02}:{(at + 50) % 60:02}"
        ImageDraw.Draw(picture).text(
            corner, text, "white", ImageFont.load_default(16), stroke_width=1, stroke_fill="black"
        )
        return picture

    assert frames_with_regions(foreground_of(passing(30, 10, stamped))) == set(range(10, 16))


def test_swaying_leaves_are_not_activity():
    leaves, rng = Image.fromarray(data.grass()).convert("RGB"), np.random.default_rng(1)

    def windy(at):
        picture, (x, y) = SCENE.copy(), rng.integers(0, 5, 2)
        picture.paste(leaves.crop((x, y, x + 120, y + 150)), (350, 40))
        return picture

    foreground = foreground_of(passing(40, 10, windy))
    boxes = moving_boxes(Track(np.arange(40.0), np.zeros((40, 4)), 40, "", (), foreground), None)
    assert len(boxes) == 6 and not Box(0.73, 0.15, 0.25, 0.55).meets(boxes).any()


def test_a_moving_camera_and_an_edited_video_have_no_regions():
    wide = Image.fromarray(data.coffee()).resize((1200, 800))
    assert not foreground_of([wide.crop((15 * at, 100, 15 * at + 480, 370)) for at in range(40)])
    shots = [Image.fromarray(one()).resize(SIZE) for one in (data.coffee, data.chelsea, data.astronaut, data.rocket)]
    assert not foreground_of([shot for shot in shots for _ in range(15)])


def test_a_camera_that_was_turned_has_a_background_for_each_view():
    other = Image.fromarray(data.coffee()).resize(SIZE)
    foreground = foreground_of(passing(35, 10) + passing(35, 20, lambda at: other))
    assert len(set(foreground.backgrounds)) == 2 and frames_with_regions(foreground) == {*range(10, 16), *range(55, 61)}
