"""However a stream is encoded and stored, the shortcuts give what decoding every frame gives."""

import os
from itertools import groupby, pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st
from odd_streams import CONTAINERS, MARKS, SECONDS, SIZE, Stream, colour_of

from whenabouts.core.errors import VideoError
from whenabouts.media import stills
from whenabouts.media.container import open_video
from whenabouts.media.decode import reader, sparse_decoding
from whenabouts.media.decode.earlier_reading import EarlierReading
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.frames import Decoder
from whenabouts.media.decode.packet_groups import LONGEST_UNSEEN
from whenabouts.media.decode.reader import FrameReader
from whenabouts.media.decode.snapshots import snapshots

EXAMPLES = int(os.environ.get("STREAM_EXAMPLES", 20))
SIDE, SPACING = 64, 2.0
SAME_PICTURE = 1.5  # levels of 255, on average


@pytest.fixture(autouse=True)
def _small_videos_count_as_large(monkeypatch):
    monkeypatch.setattr(sparse_decoding, "_LEAST_PIXEL_RATE", 0)
    monkeypatch.setattr(reader, "QUICK_SPACING", SPACING)
    monkeypatch.setattr(stills, "_SEEK_SECONDS", 1)
    monkeypatch.setenv("SVT_LOG", "0")


def any_stream(random):
    def one_of(*values):
        return random.choice(values)

    def times(least_apart, most):
        steps = [random.randint(round(10 * least_apart), 50) for _ in range(random.randint(2, most))]
        return [float(time) for time in np.cumsum(steps) / 10 if time < SECONDS]

    codec = one_of("libx264", "libx265", *CONTAINERS)
    container = one_of(CONTAINERS[codec][0], *CONTAINERS[codec])
    edges = [one_of(0.0, 0.7, 2.0), *times(2.1, 5)] if container == "mp4" and one_of(False, True) else []
    edits = tuple(zip(edges[::2], edges[1::2], strict=False))
    group = one_of(30, 4, 15, 50, 100, 999)
    has_one_header = codec == "mpeg4" and container == "avi"  # without which FFmpeg makes up times
    return Stream(
        codec,
        container,
        rate=one_of(15, 10, 30),
        group=group,
        b_frames=one_of(0, 1, 3),
        is_open=one_of(False, True),
        refreshes=codec.startswith("libx26") and container != "avi" and one_of(False, False, True),  # AVI has no times
        marks=one_of("right", "some fewer") if edits else one_of("right", "right", *MARKS),  # a cut needs a keyframe
        edits=edits[:: one_of(1, 1, -1)],
        offset=0 if edits or container == "avi" else one_of(0, 0, 3, 1000),
        varies=len(edits) < 2 and one_of(False, False, True),  # FFmpeg would let the stretches overlap
        lost=0 if edits or has_one_header or group > 100 else one_of(0, 0, 1, 7, group),
        grain=one_of(2, 0, 6),
        changes=tuple(times(1.4, 6)),
    )


class EveryFrame:
    """What a player shows."""

    def __init__(self, path):
        with open_video(path) as (container, stream):
            self._converter, self._frames = FrameConverter(stream), list(Decoder(container, stream))
        self._starts = [timed.start for timed in self._frames]

    def __bool__(self):
        return bool(self._frames)

    def shows(self, time, picture):
        frame = self._frames[max(np.searchsorted(self._starts, time + 1e-4) - 1, 0)].frame
        own = self._converter.to_rgb(frame, *picture.shape[1::-1])
        return np.abs(own.astype(int) - picture).mean() < SAME_PICTURE

    def wrong_among(self, thumbnails):
        return [one.time for one in thumbnails if not self.shows(one.time, one.pixels)]


def read(path, **settings):
    frames = list(frame_reader := FrameReader(path, SIDE, **settings))
    runs = [(colour, next(run).start) for colour, run in groupby(frames, lambda frame: colour_of(frame.pixels))]
    events = [(colour, start, end) for (colour, start), (_, end) in pairwise([*runs, (None, frame_reader.duration)])]
    return frame_reader, frames, events


def since(time, events):
    return [(colour, max(start, time), end) for colour, start, end in events]


def missed(expected, found, shortest, leeway):
    """The events that none of those found covers, but for some leeway at each end."""
    return [
        (colour, start, end)
        for colour, start, end in expected
        if colour is not None
        and end - start >= shortest
        and not any(
            colour == other and first < min(start + leeway, end) and last > max(end - leeway, start)
            for other, first, last in found
        )
    ]


def check(stream, folder):
    path = stream.write(folder)
    try:
        shown = EveryFrame(path)
    except VideoError:
        shown = None
    assume(shown)  # it may have lost its only keyframe
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHENABOUTS_DECODING", "all")
        whole, _, expected = read(path)
    expected = since(expected[0][1] + 1, expected)  # one frame stands for all of the first second

    default, frames, events = read(path)
    assert shown.wrong_among(frames) == []
    assert missed(expected, events, shortest=1.2, leeway=LONGEST_UNSEEN) == []
    assert default.duration == pytest.approx(whole.duration, abs=0.5)
    assert bool(default.warnings) <= bool(whole.warnings)

    _, frames, events = read(path, quick=True)
    assert shown.wrong_among(frames) == []
    is_regular = stream.marks == "right" and stream.group <= SPACING * stream.rate and not stream.varies
    unseen = (2.5 if is_regular else 4.5) * SPACING
    assert missed(expected, events, shortest=unseen, leeway=unseen) == []

    start = 0.6 * whole.duration
    for setting in ("auto", "all"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("WHENABOUTS_DECODING", setting)
            _, frames, events = read(path, earlier=EarlierReading(start, start))
        assert shown.wrong_among(frames) == []
        assert missed(since(start + 1, expected), events, shortest=1.2, leeway=LONGEST_UNSEEN) == []

    times = (np.array([0.2, 0.45, 0.7, 0.95]) * whole.duration + 0.01).tolist()
    pictures = zip(times, stills.read_stills(path, times, SIZE[0]), strict=True)
    assert [time for time, picture in pictures if not shown.shows(time, picture)] == []

    seen = [(colour_of(one.picture), one.span.start - 1, one.span.end + 1) for one in snapshots(path)]
    assert missed(expected, seen, shortest=2.2, leeway=SECONDS) == []


@settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True).map(any_stream))
@example(Stream(container="ts", refreshes=True))
@example(Stream("mpeg4", "mkv", group=100, marks="all", lost=1))
@example(Stream(group=100, b_frames=1, refreshes=True, lost=7))
@example(
    Stream(
        "libx264",
        "mkv",
        10,
        15,
        1,
        is_open=True,
        refreshes=True,
        marks="some more",
        offset=3,
        lost=15,
        grain=0,
        changes=(2.2, 4.0, 7.5, 10.9, 15.6),
    )
)
@example(Stream("libx265", "fragmented.mp4", rate=10, marks="some fewer", varies=True, lost=1))
@example(Stream(b_frames=3, edits=((0, 1), (3, 14))))
@example(Stream("libx265", marks="all", group=50))
@example(Stream("libx265", marks="all", b_frames=3))
def test_the_shortcuts_find_what_every_frame_shows(tmp_path_factory, stream):
    check(stream, tmp_path_factory.mktemp("stream"))


def test_no_frames_are_lost_after_a_cut_between_open_groups_of_hevc(tmp_path):
    stream = Stream("libx265", rate=10, b_frames=1, is_open=True, edits=((0, 3.9), (6.2, 8.3), (10.6, 15.6)))
    with open_video(stream.write(tmp_path)) as opened:
        assert max(timed.end - timed.start for timed in Decoder(*opened)) < 0.35
