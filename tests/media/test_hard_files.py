"""Files that break other video tools. Most are one 20 s video, red from 12 to 15 s, stored in an awkward way."""

import re
import shutil
import socket
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import av
import filming
import numpy as np
import pytest
from av.stream import Disposition
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc
from filming import BLUE, RED, WHITE, film, plain, red_from_12_to_15, remux
from PIL import Image

from whenabouts.media.container import open_video
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.reader import FrameReader

QUERY = "a red screen"


@pytest.fixture(autouse=True, params=["every frame", "keyframes first"])
def _decoding(request, monkeypatch):
    """These pictures are small, so that they are quickly made. Large ones are decoded the second way."""
    if request.param == "keyframes first":
        monkeypatch.setattr("whenabouts.media.decode.sparse_decoding._LEAST_PIXEL_RATE", 0)


ONE_DECODING = pytest.mark.parametrize("_decoding", ["every frame"], indirect=True)


@pytest.fixture(scope="module")
def made(base, tmp_path_factory):
    """Each file is made once."""
    return cache(lambda make: make(base, tmp_path_factory.mktemp("made")))


def spans(result):
    return [(row["start"], row["end"]) for row in result.rows]


def near(start, end):
    return pytest.approx((start, end), abs=0.2)


def event_between_keyframes(base, folder):
    return base


def variable_frame_rate(base, folder):
    return film(folder / "v.mp4", numbers=[number for number in range(600) if number >= 300 or number % 10 == 0])


def start_time_not_zero(base, folder):
    return remux(base, folder / "o.ts", shifts=[100])


def no_duration_in_the_header(base, folder):
    with (folder / "p.mkv").open("wb") as file:
        remux(base, SimpleNamespace(write=file.write), format="matroska")  # like a pipe, it cannot seek
    with av.open(str(folder / "p.mkv")) as container:
        assert container.duration is None
    return folder / "p.mkv"


def frames_with_no_timestamps(base, folder):
    return remux(base, folder / "raw.h264")


def held_frames(base, folder):
    return film(folder / "f.mp4", numbers=[0, 360, 451, 599], options={"bf": "0"})


def joined_recordings(base, folder):
    first = film(folder / "a.ts", numbers=range(300))
    second = film(folder / "c.ts", lambda time: red_from_12_to_15(time + 10), range(300))
    (folder / "j.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return folder / "j.ts"


def size_changes_midway(base, folder):
    first = film(folder / "a.ts", numbers=range(300))
    second = film(folder / "c.ts", lambda time: red_from_12_to_15(time, (640, 360)), range(300, 600))
    (folder / "j.ts").write_bytes(first.read_bytes() + second.read_bytes())
    return folder / "j.ts"


def latin_1_tags(base, folder):
    path = remux(base, folder / "t.mp4", metadata={"title": "cafe"})
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    return path


def still_as_the_first_stream(base, folder):
    with av.open(str(folder / "c.mkv"), "w") as container:
        still, moving = filming.add_still_stream(container), filming.stream_like(base, container)
        still.disposition, moving.disposition = Disposition(0), Disposition.default
        filming.encode(container, still, 0, plain(WHITE))
        container.mux(still.encode())
        filming.copy_packets(base, container, moving)
    return folder / "c.mkv"


def prores(base, folder):
    return film(folder / "p.mov", codec="prores", pix_fmt="yuv422p10le", options={"profile": "0"})


def mxf_with_mono_tracks(base, folder):
    with av.open(str(folder / "m.mxf"), "w") as container:
        picture = filming.add_picture_stream(container, (320, 240), "mpeg2video", 25, options={"g": "12"})
        tracks = [filming.add_sound_stream(container, "pcm_s16le") for _ in range(4)]
        for number in range(500):
            filming.encode(container, picture, number, red_from_12_to_15(number / 25), 25)
            for track in tracks:
                filming.hum(container, track, number / 25, 1 / 25)
        container.mux(picture.encode())
    return folder / "m.mxf"


def h264_in_avi(base, folder):
    source = remux(base, folder / "a.ts", shifts=[2 / 30])  # AVI takes neither MP4's framing nor negative times
    with av.open(str(folder / "a.avi"), "w") as container:
        stream = filming.stream_like(source, container)
        stream.time_base = Fraction(1, 60)
        filming.copy_packets(source, container, stream)
    return folder / "a.avi"


def ntsc_rate(base, folder):
    return film(folder / "n.mp4", numbers=range(480), rate=Fraction(24000, 1001))


def odd_size(base, folder):
    return film(folder / "z.mp4", lambda time: red_from_12_to_15(time, (321, 241)), pix_fmt="yuv444p")


def anamorphic(base, folder):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    return film(folder / "w.mp4", lambda time: red_from_12_to_15(time, (240, 240)), prepare=widen)


def hdr_hevc(base, folder):
    # BT.709 red and blue at 203 nits, as 10-bit PQ in BT.2020.
    planes = {RED: (392, 438, 608), BLUE: (315, 654, 536)}

    def scene(time):
        frame = av.VideoFrame(320, 240, "yuv420p10le")
        for plane, value in zip(frame.planes, planes[RED if 12 <= time <= 15 else BLUE], strict=True):
            plane.update(np.full(plane.buffer_size // 2, value, np.uint16).tobytes())
        return tag(frame)

    def tag(target):
        target.color_trc, target.color_primaries = ColorTrc.SMPTE2084, ColorPrimaries.BT2020
        target.colorspace = Colorspace.BT2020
        return target

    options = {"preset": "ultrafast", "x265-params": "log-level=none"}
    settings = {"codec": "libx265", "pix_fmt": "yuv420p10le", "options": options}
    return film(folder / "h.mp4", scene, prepare=lambda stream: tag(stream.codec_context), **settings)


@pytest.mark.parametrize(
    "make",
    [
        event_between_keyframes,
        variable_frame_rate,
        start_time_not_zero,
        no_duration_in_the_header,
        frames_with_no_timestamps,
        held_frames,
        joined_recordings,
        size_changes_midway,
        latin_1_tags,
        still_as_the_first_stream,
        prores,
        mxf_with_mono_tracks,
        h264_in_avi,
        ntsc_rate,
        odd_size,
        anamorphic,
        hdr_hevc,
    ],
)
def test_red_is_found_from_12_to_15_with_no_warning(make, made, run):
    result = run("find", QUERY, made(make), "--json")
    assert spans(result) == [near(12, 15)]
    assert result.status == 0
    assert "warning" not in result.err


@ONE_DECODING
def test_hdr_red_does_not_turn_brown(made):
    (keyframe,) = (one for one in FrameReader(made(hdr_hevc), 32) if 11.5 < one.start < 12.5)
    red, green, blue = keyframe.pixels.mean(axis=(0, 1))
    assert red > 220 and green < 80 and blue < 60


@ONE_DECODING
def test_anamorphic_pictures_are_shown_wide(made):
    with open_video(made(anamorphic)) as (container, stream):
        assert FrameConverter(stream).display_size(next(container.decode(stream))) == (320, 240)


@pytest.mark.parametrize(
    ("degrees", "edge"), [(0, np.s_[:3]), (90, np.s_[:, :3]), (180, np.s_[-3:]), (-90, np.s_[:, -3:])]
)
def test_phone_video_is_upright_before_it_is_encoded(degrees, edge, tmp_path):
    picture = plain(BLUE)
    picture[:40] = WHITE
    path = film(tmp_path / "r.mp4", lambda _: picture, range(30), prepare=lambda s: s.set_display_rotation(degrees))
    (keyframe,) = FrameReader(path, 32)
    assert keyframe.pixels[edge].min() > 200
    assert keyframe.pixels[..., 0].mean() < 60


def test_time_runs_from_the_start_of_the_sound(base, tmp_path, run):
    with av.open(str(tmp_path / "d.mkv"), "w") as container:
        sound, picture = filming.add_sound_stream(container, "flac"), filming.stream_like(base, container)
        filming.hum(container, sound, 0, 22)
        container.mux(sound.encode())
        filming.copy_packets(base, container, picture, shift=2)
    result = run("find", QUERY, tmp_path / "d.mkv", "--json")
    assert spans(result) == [near(14, 17)]
    assert "warning" not in result.err


def test_trimmed_without_encoding_again(base, tmp_path, run):
    result = run("find", QUERY, remux(base, tmp_path / "e.mp4", shifts=[-5]), "--json")
    assert spans(result) == [near(7, 10)]
    assert "warning" not in result.err


def test_every_occurrence_in_a_long_video(base, tmp_path, run):
    path = remux(base, tmp_path / "l.mp4", shifts=range(0, 600, 20))
    found = sorted(spans(run("find", QUERY, path, "--top", 30, "--json")))
    assert found == [near(start + 12, start + 15) for start in range(0, 600, 20)]
    assert "more than these 10" in run("find", QUERY, path).err


@pytest.mark.parametrize("frames", [1, 12])
def test_very_short(frames, tmp_path, run):
    path = film(tmp_path / "s.mp4", lambda _: plain(RED), range(frames))
    assert spans(run("find", QUERY, path, "--json")) == [pytest.approx((0, frames / 30), abs=0.002)]


def test_unfinished_recording_is_searched_as_far_as_it_goes(base, tmp_path, run):
    path = remux(base, tmp_path / "u.mp4", options={"movflags": "+faststart"})
    path.write_bytes(path.read_bytes()[: int(0.9 * path.stat().st_size)])
    for _ in range(2):  # the index remembers the warning
        result = run("find", QUERY, path, "--json")
        assert spans(result) == [near(12, 15)]
        end = re.search(r"unfinished recording: the readable part ends at 0:([\d.]+)", result.err)
        assert float(end[1]) == pytest.approx(17, abs=0.2)  # the last frames may have been skipped


def test_damage_midway(base, tmp_path, run):
    def scramble(number, packet):
        if number == 150:
            packet.update(b"\xff" * packet.size)
        return packet

    result = run("find", QUERY, remux(base, tmp_path / "x.mp4", edit=scramble), "--json")
    assert spans(result) == [near(12, 15)]
    assert "damaged near 0:0" in result.err
    assert result.status == 0


def test_absent_event(base, run):
    result = run("find", "driving a car", base)
    assert (result.status, result.out) == (1, "")
    assert "Nothing found" in result.err


@ONE_DECODING
@pytest.mark.parametrize(("query", "least"), [("ein roter Bildschirm", 0.5), ("红色屏幕", 0.5), ("A RED SCREEN", None)])
def test_other_languages_and_letter_case(query, least, base, run):
    options = ("--min-score", least) if least else ()  # only in English must a colour beat the others
    assert spans(run("find", query, base, "--json", *options)) == [near(12, 15)]


def test_asked_twice(sample, run):
    first, second = (run("find", "a cat", sample, "--json", "--min-score", 0) for _ in range(2))
    assert first.rows and first.rows == second.rows


@pytest.mark.parametrize("name", ["2024-05-01T12:30:00.mp4", "http:b.mp4", "pipe:0", "100%d.mp4"])
def test_a_name_is_never_taken_for_a_url_or_a_pattern(name, base, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(base, tmp_path / name)
    assert spans(run("find", QUERY, name, "--json")) == [near(12, 15)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\n{url}\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\n{url}\n#EXT-X-ENDLIST\n"),
        ("list.mkv", "ffconcat version 1.0\nfile '{url}'\n"),
    ],
)
def test_a_playlist_opens_no_connection(name, text, tmp_path, run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        (tmp_path / name).write_text(text.format(url=f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"))
        assert run("find", QUERY, tmp_path / name).status == 2
        with pytest.raises(BlockingIOError):
            server.accept()


def test_folder_clutter_is_skipped_quietly(video, tmp_path, run):
    (tmp_path / "._b.mp4").write_bytes(b"\0\5\26\7" + bytes(4092))
    (tmp_path / "notes.txt").write_text("take two was better\n" * 400)
    result = run("find", QUERY, tmp_path, "--json")
    assert [row["video"] for row in result.rows] == [str(video)]
    assert (result.status, result.err) == (0, "Indexing b.mp4\n")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("empty.mp4", lambda path, base: path.touch(), "the file is empty"),
        ("text.mp4", lambda path, base: path.write_text("not a video\n" * 700), "not a video"),
        ("notes.txt", lambda path, base: path.write_text("not a video\n" * 700), "this is text"),
        ("c.bmp", lambda path, base: Image.fromarray(plain(RED)).save(path), "still picture"),
        ("sound.mp4", lambda path, base: filming.sound_only(path), "sound only"),
        ("m.m4a", lambda path, base: filming.sound_only(path, with_cover=True), "sound only"),
        ("a.braw", lambda path, base: path.write_bytes(b"raw"), "proxies"),
        ("a.R3D", lambda path, base: path.write_bytes(b"raw"), "proxies"),
        ("power-cut.mp4", lambda path, base: path.write_bytes(base.read_bytes()[:12000]), "unreadable"),
        ("missing.mp4", lambda path, base: None, "no such file"),
    ],
)
def test_what_is_no_video_is_refused_by_name_and_cause(name, make, cause, base, tmp_path, run):
    make(tmp_path / name, base)
    result = run("find", QUERY, tmp_path / name)
    assert (result.status, result.out) == (2, "")
    assert name in result.err and cause in result.err


def test_a_video_past_the_length_limit_is_refused(tmp_path, run):
    path = film(tmp_path / "long.mkv", numbers=[0, 101 * 3600], rate=1)
    assert "limit of 100 hours" in run("index", path).err
