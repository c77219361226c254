"""What motion alone finds before a fixed camera, in generated scenes. No model is needed."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from whenabouts.core.types import Box
from whenabouts.indexing.objects.builder import ObjectBuilder
from whenabouts.indexing.objects.fixed_shots import FixedShotFinder, HeldFrame
from whenabouts.media.decode.lifting import lifted
from whenabouts.media.decode.thumbnails import Thumbnail

SIZE = 480, 270
SCENE = Image.fromarray(data.rocket()).resize(SIZE)
FIGURE = Image.fromarray(data.astronaut()[:, 100:330]).resize((28, 64))


@pytest.fixture(autouse=True)
def _no_detector(monkeypatch):
    monkeypatch.setenv("WHENABOUTS_DETECTOR", "none")


def with_figure(x, scene=SCENE):
    picture = scene.copy()
    picture.paste(FIGURE, (round(x * SIZE[0]), 100))
    return picture


def objects_in(pictures, step=1.0):
    finder, builder, shots, rng = FixedShotFinder(), ObjectBuilder(32, False), [], np.random.default_rng(0)
    for at, picture in enumerate(pictures):
        pixels = (np.asarray(picture) + rng.normal(0, 2, (*picture.size[::-1], 3))).clip(0, 255).astype(np.uint8)
        shots += finder.add(
            HeldFrame(at, Thumbnail(step * at, step * at, pixels, None, lambda most, pixels=pixels: pixels))
        )
    shots += finder.finish(step * len(pictures))
    count = sum(1 for shot in shots for _ in builder.pictures(shot))
    return builder.build(len(pictures), np.zeros((count, 4))) if count else None


def times_seen(objects, step=1):
    return {at for one in objects.sightings for at in range(round(one["start"] / step), round(one["end"] / step))}


def passing(count, first, scene=lambda at: SCENE):
    return [
        with_figure(0.1 + 0.08 * (at - first), scene(at)) if 0 <= at - first < 6 else scene(at) for at in range(count)
    ]


def test_a_small_figure_has_a_box_and_is_one_object():
    objects = objects_in(passing(30, 10))
    assert times_seen(objects) == set(range(10, 16)) and len(set(objects.sightings["object"])) == 1
    assert objects.sightings["box"][0] == pytest.approx((0.1, 100 / 270, 28 / 480, 64 / 270), abs=0.03)


def test_someone_who_stands_still_for_most_of_the_video_is_not_the_background():
    objects = objects_in([SCENE] * 3 + [with_figure(0.25)] * 35 + [SCENE] * 2)
    assert times_seen(objects) == set(range(3, 38))


def test_they_are_remembered_from_one_background_to_the_next():
    objects = objects_in([SCENE] * 3 + [with_figure(0.25)] * 47, step=60)
    assert len(set(objects.backgrounds)) > 2 and times_seen(objects, 60) == set(range(3, 50))


def test_changing_light_is_no_object():
    def lit(at):
        return SCENE.point(lambda level: level * (1 + 0.25 * np.sin(at / 3)) * (0.6 if at > 22 else 1) + 10 * (at % 2))

    assert times_seen(objects_in(passing(30, 10, lit))) == set(range(10, 16))


@pytest.mark.parametrize("corner", [(8, 6), (300, 246)])
def test_a_clock_is_no_object(corner):
    def stamped(at):
        picture = SCENE.copy()
        text = f"2026-03-01 10:{(at + 50) // 60:02}:{(at + 50) % 60:02}"
        ImageDraw.Draw(picture).text(
            corner, text, "white", ImageFont.load_default(16), stroke_width=1, stroke_fill="black"
        )
        return picture

    assert times_seen(objects_in(passing(30, 10, stamped))) == set(range(10, 16))


def test_swaying_leaves_are_not_activity():
    leaves, rng = Image.fromarray(data.grass()).convert("RGB"), np.random.default_rng(1)

    def windy(at):
        picture, (x, y) = SCENE.copy(), rng.integers(0, 5, 2)
        picture.paste(leaves.crop((x, y, x + 120, y + 150)), (350, 40))
        return picture

    objects = objects_in(passing(40, 10, windy))
    boxes = objects.sightings["box"]
    assert len(boxes) == 6 and not Box(0.73, 0.15, 0.25, 0.55).meets(boxes).any()


def test_a_moving_camera_and_an_edited_video_have_no_objects():
    wide = Image.fromarray(data.coffee()).resize((1200, 800))
    assert not objects_in([wide.crop((15 * at, 100, 15 * at + 480, 370)) for at in range(40)])
    shots = [Image.fromarray(one()).resize(SIZE) for one in (data.coffee, data.chelsea, data.astronaut, data.rocket)]
    assert not objects_in([shot for shot in shots for _ in range(15)])


def test_a_camera_that_was_turned_has_a_background_for_each_view():
    other = Image.fromarray(data.coffee()).resize(SIZE)
    objects = objects_in(passing(35, 10) + passing(35, 20, lambda at: other))
    assert len(set(objects.backgrounds)) == 2 and times_seen(objects) == {*range(10, 16), *range(55, 61)}


def test_a_shaking_camera_is_fixed_and_only_the_figure_moves():
    rng = np.random.default_rng(2)
    shaken = [
        one.transform(SIZE, Image.Transform.AFFINE, (1, 0, x, 0, 1, y)).crop((20, 20, 460, 250))
        for one in passing(35, 10)
        for x, y in [rng.uniform(-9, 9, 2)]
    ]
    objects = objects_in(shaken)
    assert times_seen(objects) == set(range(10, 16)) and len(set(objects.sightings["object"])) == 1


def test_a_switch_to_infrared_is_no_object():
    ramp = np.linspace(0.3, 1, SIZE[0])[None, :]  # its lamp lights one side more

    def lit(at):
        grey = Image.fromarray((np.asarray(SCENE.convert("L")) * 1.6 * ramp).clip(0, 255).astype(np.uint8))
        return SCENE if at < 20 else grey.convert("RGB")

    assert times_seen(objects_in(passing(40, 28, lit))) == set(range(28, 34))


def test_two_figures_that_cross_keep_their_own_paths():
    other = Image.fromarray(data.coffee()[100:300, 200:300]).resize(FIGURE.size)

    def scene(at):
        picture = with_figure(0.1 + 0.07 * at) if at < 11 else SCENE.copy()
        if at < 11:
            picture.paste(other, (round((0.83 - 0.07 * at) * SIZE[0]), 120))
        return picture

    sightings = objects_in([SCENE] * 10 + list(map(scene, range(25)))).sightings
    ways = [sightings["box"][sightings["object"] == one][[0, -1], 0] for one in set(sightings["object"])]
    assert sorted(last - first for first, last in ways) == pytest.approx([-0.7, 0.7], abs=0.05)


def test_a_dark_picture_is_lifted_and_a_title_on_black_is_not():
    dark = (np.asarray(SCENE) * 0.08).astype(np.uint8)
    title = Image.new("RGB", SIZE)
    ImageDraw.Draw(title).text((100, 100), "The End", "white", ImageFont.load_default(40))
    assert dark.mean() < 8 and lifted(dark).mean() > 60
    assert all(np.array_equal(lifted(np.asarray(one)), one) for one in (title, SCENE))
