"""Large pictures are decoded from their keyframes, and between them only where there is reason to."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import av
import numpy as np
import pytest
from av.codec.hwaccel import HWAccel
from filming import RATE, RED, film, remux
from odd_streams import Stream

import whenabouts
from whenabouts.export.exact_ends import with_exact_ends
from whenabouts.media.container import open_video
from whenabouts.media.decode import group_decoding, sparse_decoding
from whenabouts.media.decode.frames import Decoder
from whenabouts.media.decode.group_selection import GroupSelector
from whenabouts.media.decode.reader import FrameReader
from whenabouts.media.decode.rough_look import RoughLook
from whenabouts.media.proxies import matching_proxy
from whenabouts.media.stills import read_stills

SIZE, SECONDS, EVENT = (480, 270), 24, (17.4, 18.4)
H264 = {"preset": "superfast", "g": "120", "sc_threshold": "0", "b_strategy": "0"}
ENCODINGS = {
    "long groups": ("mp4", "libx264", H264),
    "one keyframe": ("mp4", "libx264", H264 | {"g": "9999"}),
    "a keyframe a second": ("mp4", "libx264", H264 | {"g": "30"}),
    "no B-frames": ("mkv", "libx264", H264 | {"bf": "0"}),
    "open groups": ("mp4", "libx264", H264 | {"x264-params": "open-gop=1"}),
    "constant bit rate": ("ts", "libx264", H264 | {"x264-params": "nal-hrd=cbr:bitrate=900:vbv-bufsize=900"}),
    "HEVC": ("mp4", "libx265", {"preset": "ultrafast", "g": "120", "x265-params": "log-level=none:scenecut=0"}),
    "intra only": ("mov", "mjpeg", {"qmax": "4"}),
}


@pytest.fixture(autouse=True)
def _small_pictures_count_as_large(monkeypatch):
    monkeypatch.setattr(sparse_decoding, "_LEAST_PIXEL_RATE", 0)


@pytest.fixture
def decoded(monkeypatch):
    """The frames that come out of the codec."""
    frames, real = [], group_decoding._decode

    def decode(*arguments):
        for frame in real(*arguments):
            frames.append(frame.pts)
            yield frame

    monkeypatch.setattr(group_decoding, "_decode", decode)
    return frames


@pytest.fixture(scope="module")
def recording(sample, tmp_path_factory):
    """A real picture, held, in which a red thing is seen for one second."""
    folder, (still,) = tmp_path_factory.mktemp("recordings"), read_stills(sample, [2], SIZE[0])
    still = still[: len(still) // 2 * 2]
    grain = np.random.default_rng(0).normal(0, 4, (7, *still.shape[:2], 1))

    @cache
    def record(encoding, is_grainy=False):
        pictures = (still + is_grainy * grain).clip(0, 255).astype(np.uint8)

        def scene(time):
            picture = pictures[round(time * RATE) % len(pictures)].copy()
            if EVENT[0] <= time < EVENT[1]:
                picture[150:190, 300:360] = RED
            return picture

        suffix, codec, options = ENCODINGS[encoding]
        path, colours = folder / f"{encoding} {is_grainy}.{suffix}", "yuvj420p" if codec == "mjpeg" else "yuv420p"
        return film(path, scene, range(SECONDS * RATE), codec=codec, options=options, pix_fmt=colours)

    return record


def red_spans(path):
    reader = FrameReader(path, 224)
    frames = [(one.start, (np.abs(one.pixels.astype(int) - RED).max(axis=2) < 60).sum() > 300) for one in reader]
    assert not reader.warnings and reader.duration == pytest.approx(SECONDS, abs=0.1)
    return [(start, end) for (start, is_red), (end, _) in pairwise([*frames, (SECONDS, False)]) if is_red]


@pytest.mark.parametrize("is_grainy", [False, True])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_one_second_between_keyframes_is_found(recording, encoding, is_grainy):
    spans = red_spans(recording(encoding, is_grainy))
    assert (spans[0][0], spans[-1][1]) == pytest.approx(EVENT, abs=0.55)


@pytest.mark.parametrize(
    ("encoding", "share"), [("long groups", 0.35), ("a keyframe a second", 0.1), ("intra only", 0.1)]
)
def test_little_of_a_quiet_camera_is_decoded(recording, decoded, encoding, share):
    list(FrameReader(recording(encoding), 224))
    assert SECONDS / 4 <= len(decoded) < share * SECONDS * RATE


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(
    "stream",
    [
        Stream(b_frames=3, is_open=True),
        Stream(b_frames=3, edits=((0.7, 13.1),)),
        Stream("libx265", "ts", b_frames=3, is_open=True, lost=7),
        Stream("mpeg2video", "ts", b_frames=1, is_open=True, offset=1000),
        Stream("libvpx-vp9", "mkv", varies=True),
    ],
    ids=["open groups", "trimmed", "no beginning", "MPEG-2", "variable rate"],
)
def test_an_ordinary_file_is_not_left_to_plain_decoding(stream, quick, tmp_path, monkeypatch):
    monkeypatch.delattr(Decoder, "_frames")
    assert len(list(FrameReader(replace(stream, changes=(7,)).write(tmp_path), 64, quick=quick))) >= 2


@pytest.mark.parametrize("encoding", ["long groups", "HEVC", "constant bit rate"])
def test_looking_ahead_on_other_cores_changes_nothing(recording, monkeypatch, encoding):
    looked, real = [], RoughLook._look_ahead
    monkeypatch.setattr(RoughLook, "_look_ahead", lambda look, group: looked.append(group.start) or real(look, group))
    monkeypatch.setattr(GroupSelector, "_is_quiet", lambda selector, sizes: False)
    chosen = []
    for cores in (1, 4):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        chosen.append([(one.start, one.time) for one in FrameReader(recording(encoding, True), 224)])
    assert chosen[0] == chosen[1] and any(start < EVENT[0] < start + 4 for start in looked)


def test_every_frame_is_decoded_on_request(recording, decoded, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_DECODING", "all")
    assert red_spans(recording("a keyframe a second")) == [pytest.approx(EVENT, abs=0.1)]
    assert not decoded
    monkeypatch.setenv("WHENABOUTS_DECODING", "quickly")
    with pytest.raises(whenabouts.InputError, match="choose from auto, software, all"):
        whenabouts.index(recording("long groups"))


def test_hardware_that_is_not_there_leaves_it_to_software(recording, monkeypatch):
    expected = red_spans(recording("long groups"))
    monkeypatch.setattr(sparse_decoding, "hardware_for", lambda stream: HWAccel("vaapi", "no such device"))
    assert red_spans(recording("long groups")) == expected


def test_hardware_that_fails_midway_leaves_the_rest_to_software(recording, monkeypatch):
    expected, real_open, real_decode = (
        red_spans(recording("long groups")),
        group_decoding.open_video,
        group_decoding._decode,
    )
    failures = []

    def decode(stream, packets, prepare, on_damage, goes_on):
        for frame in real_decode(stream, packets, prepare, on_damage, goes_on):
            if on_damage is None and EVENT[0] < frame.time < EVENT[1]:
                failures.append(frame.time)
                raise av.error.ExternalError(1, "the device was lost")
            yield frame

    monkeypatch.setattr(sparse_decoding, "hardware_for", lambda stream: "a device")
    monkeypatch.setattr(group_decoding, "open_video", lambda path, hardware: real_open(path))
    monkeypatch.setattr(group_decoding, "_decode", decode)
    assert red_spans(recording("long groups")) == expected
    assert len(failures) == 1


def test_hardware_is_not_left_to_fall_back_by_itself(recording, monkeypatch):
    def present(name, allow_software_fallback=True):
        return SimpleNamespace(create=lambda codec: None, allow_software_fallback=allow_software_fallback)

    monkeypatch.setattr(group_decoding, "hwdevices_available", lambda: ["cuda"])
    monkeypatch.setattr(group_decoding, "HWAccel", present)
    with open_video(recording("long groups")) as (_, stream):
        assert group_decoding.hardware_for(stream).allow_software_fallback is False


def test_hardware_that_gives_no_frames_leaves_them_to_software(recording, decoded, monkeypatch):
    expected, count, real = red_spans(recording("long groups")), len(decoded), group_decoding._decode

    def decode(stream, *others):
        is_hardware = stream.codec_context.thread_count == 1
        return (frame for frame in real(stream, *others) if not is_hardware)

    monkeypatch.setattr(sparse_decoding, "hardware_for", lambda stream: "a device")
    monkeypatch.setattr(group_decoding, "open_video", lambda path, hardware: open_video(path))
    monkeypatch.setattr(group_decoding, "_decode", decode)
    assert red_spans(recording("long groups")) == expected
    assert len(decoded) >= 2 * count  # and so it was not left to plain decoding


def test_an_export_finds_the_very_frame_of_a_cut_between_keyframes(tmp_path):
    def scene(time):
        return np.full((240, 320, 3), RED if 5.3 <= time < 9.7 else (0, 0, 255), np.uint8)

    video = film(tmp_path / "v.mp4", scene, range(14 * RATE), options=H264 | {"g": "30"})
    (match,) = with_exact_ends(whenabouts.find("a red screen", video))
    assert (match.start, match.end) == pytest.approx((5.3, 9.7), abs=0.001)


class TestProxies:
    @pytest.fixture
    def original(self, tmp_path):
        return film(tmp_path / "GX010001.MP4", lambda time: self.scene(time, (640, 480)), range(8 * RATE), options=H264)

    @staticmethod
    def scene(time, size=(320, 240)):
        return np.full((size[1], size[0], 3), RED if 3 <= time < 6 else (0, 0, 255), np.uint8)

    def proxy(self, path, scene=None, seconds=8):
        made = film(path.with_name("small.mp4"), scene or self.scene, range(seconds * RATE), options=H264)
        return made.rename(path)

    @pytest.mark.parametrize("name", ["GL010001.LRV", "GX010001.LRF", "GX010001.lrv"])
    def test_a_match_is_read_in_place_of_the_video(self, original, run, name):
        self.proxy(original.with_name(name))
        result = run("find", "a red screen", original.parent, "--json")
        assert f"from the camera's proxy {name}" in result.err
        assert [(row["video"], round(row["start"]), round(row["end"])) for row in result.rows] == [
            (str(original), 3, 6)
        ]

    def test_one_that_differs_is_not(self, original):
        path = original.with_name("GL010001.LRV")
        others = [
            {"seconds": 7},
            {"scene": lambda time: 255 - self.scene(time)},
            {"scene": lambda time: self.scene(time, (240, 320))},
            {"scene": lambda time: self.scene(time, (160, 120))},
        ]
        for difference in others:
            self.proxy(path, **difference)
            assert matching_proxy(original) is None
        path.write_bytes(b"not a video")
        assert matching_proxy(original) is None

    def test_a_damaged_one_is_not(self, original, run):
        def damage(number, packet):
            if number == 100:
                packet.update(b"\xff" * packet.size)
            return packet

        whole = self.proxy(original.with_name("whole.bin"))
        remux(whole, original.with_name("GL010001.LRV"), edit=damage, format="mp4")
        assert run("index", original).err == f"Indexing {original.name}\n"
