"""Frames that hardly changed are not encoded, and nothing small or brief is lost by that."""

from types import SimpleNamespace

import numpy as np
import pytest
from filming import BLUE, RED, WHITE, film, plain

from whenabouts import VideoError
from whenabouts.core.types import unit
from whenabouts.indexing.frame_vectors import FrameVectors
from whenabouts.indexing.interpolation import steady_run
from whenabouts.media.container import open_video
from whenabouts.media.decode.frames import Decoder
from whenabouts.media.decode.reader import FrameReader
from whenabouts.media.decode.thumbnails import spans_a_tick

FAST = {"preset": "ultrafast"}


def keyframes(path, scene, seconds):
    return list(FrameReader(film(path, scene, range(30 * seconds), options=FAST), 224))


def shows_red(keyframe):
    return bool(((keyframe.pixels[..., 0] > 180) & (keyframe.pixels[..., 2] < 100)).any())


def test_a_still_scene_with_sensor_noise_is_encoded_once(tmp_path):
    random = np.random.default_rng(0)
    assert len(keyframes(tmp_path / "a.mp4", lambda _: random.integers(110, 130, (240, 320, 3), np.uint8), 10)) == 1


@pytest.mark.parametrize(
    ("start", "seconds", "side"), [(4.0, 2.0, 8), (4.3, 0.2, 240), (4.85, 0.2, 12), (4.45, 0.2, 12)]
)
def test_a_small_or_brief_event_gets_a_keyframe(start, seconds, side, tmp_path):
    def scene(time):
        picture = plain(BLUE)
        if start <= time < start + seconds:
            picture[-side:, 100 : 100 + side] = RED
        return picture

    kept = keyframes(tmp_path / "a.mp4", scene, 10)
    assert [shows_red(keyframe) for keyframe in kept] == [False, True, False]
    assert kept[1].start == pytest.approx(start, abs=0.2)


def test_a_flickering_corner_hides_no_event_elsewhere(tmp_path):
    def scene(time):
        picture = plain(BLUE)
        picture[:12, : 4 + int(time * 30) * 7 % 50] = WHITE
        if 20.2 <= time < 20.6:
            picture[150:162, 200:212] = RED
        return picture

    kept = keyframes(tmp_path / "a.mp4", scene, 30)
    assert sum(map(shows_red, kept)) == 1
    assert len(kept) < 16


def test_a_slow_fade_is_followed(tmp_path):
    kept = keyframes(tmp_path / "a.mp4", lambda time: plain((int(5 * time),) * 3), 20)
    assert 5 <= len(kept) <= 10
    assert kept[-1].pixels.mean() > 80


def test_constant_change_costs_one_frame_a_second(tmp_path):
    random = np.random.default_rng(0)
    kept = keyframes(tmp_path / "a.mp4", lambda _: plain(random.integers(0, 256, 3)), 20)
    assert 19 <= len(kept) <= 21
    assert np.all(np.diff([keyframe.start for keyframe in kept]) > 0)


def decoded(path, *is_wanted):
    with open_video(path) as (container, stream):
        decoder = Decoder(container, stream, *is_wanted)
        return [(one.start, one.end, one.frame.to_ndarray().tobytes()) for one in decoder], decoder.warnings


def sliding(time):
    picture = plain(BLUE, (128, 96))
    picture[40:60, int(30 * time) % 100 :][:, :20] = RED
    return picture


@pytest.mark.parametrize(
    ("codec", "options", "skips"),
    [
        ("libx264", {"x264-params": "bframes=3:b-adapt=0"}, True),
        ("libx265", {"x265-params": "log-level=none"}, True),
        ("libx265", {"x265-params": "log-level=none:temporal-layers=3"}, False),
    ],
)
def test_skipping_frames_changes_none_that_is_looked_at(codec, options, skips, tmp_path):
    numbers = [*range(38), *range(150, 200)]  # a frame is held for seconds, as in a screen recording
    path = film(tmp_path / "a.mp4", sliding, numbers, codec=codec, options=options)
    (every, _), (fewer, warnings) = decoded(path), decoded(path, spans_a_tick)
    looked_at = [[(start, pixels) for start, end, pixels in one if spans_a_tick(start, end)] for one in (every, fewer)]
    assert looked_at[0] == looked_at[1]
    assert fewer[-1] == every[-1] and not warnings
    assert (len(fewer) < 0.8 * len(every)) == skips


def test_a_video_too_short_for_the_index_to_time_is_refused(tmp_path):
    path = film(tmp_path / "a.mp4", sliding, range(2), rate=10_000)
    with pytest.raises(VideoError, match="last no time"):
        list(FrameReader(path, 224))


def test_only_frames_between_two_like_vectors_are_interpolated():
    truth = unit(np.array([[1, 0, 0.1 * at] if at < 7 else [0, 1, 0.1 * at] for at in range(9)], np.float32))
    vectors, encoded = FrameVectors(), []
    for place in range(9):
        vectors.defer(place, place) if place % 4 else vectors.set(place, truth[place])
    vectors.settle(lambda places: encoded.extend(places) or truth[places])
    assert encoded == [6, 7]
    assert np.vecdot(vectors.stacked(), truth).min() > 0.999


def test_a_flash_or_a_cut_ends_a_steady_run():
    def run(*levels):
        frames = [SimpleNamespace(time=at, cells=np.full((3, 32, 32), one, np.int16)) for at, one in enumerate(levels)]
        return steady_run(frames[0], frames[1:])

    assert run(10, 20, 30, 40, 50) == 4
    assert run(10, 20, 30, 200, 210) == run(10, 20, 30) == 2
    assert run(10, 65, 12, 14, 16) == run(10, 200, 210, 220, 230) == run(10, 20) == 1
