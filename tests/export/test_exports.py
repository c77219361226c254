"""Each format is read back by a parser that had no part in writing it."""

import csv
import json
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import av
import numpy as np
import opentimelineio as otio
import pycmx
import pytest
import srt
import webvtt
from filming import BLUE, RED, SAMPLE_RATE, add_picture_stream, encode, film, plain, remux
from PIL import Image, ImageDraw
from timecode import Timecode

from whenabouts import InputError, Match, Span, VideoError, save, save_clips
from whenabouts.export.edit import file_url
from whenabouts.export.timecode import standard_rate

NTSC, FILM = Fraction(30000, 1001), Fraction(24000, 1001)
AWKWARD = '=1+1, <b>"a" & {\\an8}b</b>\n--> ü'


def match(video, start=12.0, end=15.0, query="a red screen", duration=20.0):
    return Match(Span(start, end), 0.9, video=video, query=query, video_duration=duration)


def counting(path, rate, seconds=4, timecode=None, sound_from=0.0, size=(64, 48)):
    """A frame's halves show its number in base 16, and a tone sounds from 2 to 3 s."""
    with av.open(str(path), "w") as container:
        picture = add_picture_stream(container, size, rate=rate, options={"g": "250", "crf": "0"})
        sound = container.add_stream("aac", SAMPLE_RATE, layout="stereo")
        if timecode:
            picture.metadata["timecode"] = timecode
        for number in range(round(seconds * rate)):
            halves = [plain((16 * digit,) * 3, (size[0], size[1] // 2)) for digit in divmod(number % 256, 16)]
            encode(container, picture, number, np.vstack(halves), rate)
        times = np.arange(round(sound_from * SAMPLE_RATE), seconds * SAMPLE_RATE) / SAMPLE_RATE
        tone = (0.5 * np.sin(2 * np.pi * 440 * times) * ((times >= 2) & (times < 3))).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(np.stack([tone, tone]), "fltp", "stereo")
        frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        frame.pts = round(sound_from * SAMPLE_RATE)
        container.mux([*picture.encode(), *sound.encode(frame), *sound.encode()])
    return path


def pictures(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def number_of(picture):
    top, bottom = picture[[8, -8], picture.shape[1] // 2].mean(axis=1) / 16
    return 16 * round(top) + round(bottom)


def loud_times(path):
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    loud = np.flatnonzero(np.abs(np.hstack([frame.to_ndarray()[0] for frame in frames])) > 0.2)
    return frames[0].time + loud / SAMPLE_RATE


def events(path):
    with path.open() as file:
        return [event.edits[0] for event in pycmx.parse_cmx3600(file).events]


def test_a_table_keeps_text_as_text(base, tmp_path):
    save([match(base, query=AWKWARD)], tmp_path / "a.CSV")
    save([match(base, query=AWKWARD), None], tmp_path / "a.json")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["query"], row["start"], row["end"], row["video"]) == ("'" + AWKWARD, "12.0", "15.0", str(base))
    assert [(one["query"], one["start"]) for one in json.loads((tmp_path / "a.json").read_text())] == [(AWKWARD, 12)]


def test_subtitles_and_chapters_are_in_time_order(base, tmp_path):
    matches = [match(base, 3725.5, 3730, "late"), match(base, query=AWKWARD)]
    for name in ("a.srt", "a.vtt", "a.txt"):
        save(matches, tmp_path / name)
    first, second = srt.parse((tmp_path / "a.srt").read_text())
    assert (first.start.total_seconds(), second.start.total_seconds(), second.content) == (12, 3725.5, "late")
    assert not set(first.content) & set("<>{}\n")
    first, second = webvtt.read(str(tmp_path / "a.vtt"))
    assert (first.end, second.start) == ("00:00:15.000", "01:02:05.500")
    assert "&lt;b&gt;" in first.raw_text and "-->" not in first.raw_text
    assert re.findall(r"^[\d:]+", (tmp_path / "a.txt").read_text(), re.MULTILINE) == ["0:00", "0:12", "1:02:05"]


def test_a_contact_sheet_has_a_row_of_stills_for_each_moment(base, tmp_path):
    save([match(base), match(base, 1, 5, AWKWARD)], tmp_path / "a.png")
    sheet = Image.open(tmp_path / "a.png")
    assert sheet.getpixel((170, 150)) == pytest.approx(RED, abs=8)
    assert sheet.getpixel((1170, 390)) == pytest.approx(BLUE, abs=8)


@pytest.mark.parametrize(
    ("rate", "name", "timecode"),
    [
        (FILM, "23.98", None),
        (FILM, "23.98", "10:00:00:05"),
        (NTSC, "29.97", None),
        (NTSC, "29.97", "01:00:00:00"),
        (NTSC, "29.97", "00:59:58;12"),
        (Fraction(25), "25", "09:59:59:24"),
    ],
)
def test_timecodes_are_right_to_the_frame_after_90_minutes(rate, name, timecode, tmp_path):
    video, drops = counting(tmp_path / "A cam.mov", rate, 1, timecode), ";" in (timecode or "")
    matches = [match(video, 5390, 5395, AWKWARD, 5400), match(video, 0.5, 60.5, duration=5400)]
    for suffix in ("edl", "xml", "otio"):
        save(matches, tmp_path / f"cut.{suffix}", padding=1)
    frames = [(round(5389 * rate), round(5396 * rate)), (0, round(61.5 * rate))]
    origin = Timecode(name, timecode or "00:00:00:00", force_non_drop_frame=not drops).frames - 1

    def label(frame):
        return str(Timecode(name, frames=origin + frame + 1, force_non_drop_frame=not drops))

    text = (tmp_path / "cut.edl").read_text()
    assert f"FCM: {'DROP' if drops else 'NON-DROP'} FRAME" in text and "* FROM CLIP NAME:  A cam.mov" in text
    edits = events(tmp_path / "cut.edl")
    assert [[one.source_in, one.source_out] for one in edits] == [list(map(label, ends)) for ends in frames]
    assert edits[0].record_in.replace(";", ":") == "01:00:00:00" and edits[0].record_out == edits[1].record_in
    assert [(one.source, one.channels.video, list(one.channels.channels)) for one in edits] == [
        ("ACAM", True, [1, 2])
    ] * 2

    sequence = ElementTree.parse(tmp_path / "cut.xml").find(".//sequence")
    (picture,), sounds = sequence.findall("media/video/track"), sequence.findall("media/audio/track")
    assert len(sounds) == 2
    for track in (picture, *sounds):
        assert [(int(one.findtext("in")), int(one.findtext("out"))) for one in track.iter("clipitem")] == frames
    file = picture.find("clipitem/file")
    assert unquote(urlsplit(file.findtext("pathurl")).path) == str(video)
    assert (file.findtext("timecode/string"), int(file.findtext("timecode/frame"))) == (label(0), origin)
    assert (file.findtext("rate/timebase"), file.findtext("rate/ntsc")) == (str(round(rate)), str(rate != 25).upper())
    assert len(picture.findall("clipitem[1]/link")) == 3

    for track in json.loads((tmp_path / "cut.otio").read_text())["tracks"]["children"]:
        used = [clip["source_range"] for clip in track["children"]]
        assert [one["start_time"]["value"] - origin for one in used] == [first for first, _ in frames]
        assert used[0]["duration"]["rate"] == pytest.approx(float(rate))


def test_sources_of_mixed_and_odd_rates(base, tmp_path):
    (tmp_path / "other").mkdir()
    slow, fast = counting(tmp_path / "b.mov", Fraction(25, 2)), counting(tmp_path / "other/b.mov", 120)
    matches = [match(base), match(base), match(slow, 1, 3, duration=4), match(fast, 2, 4, duration=4)]
    for suffix in ("edl", "xml", "otio"):
        save(matches, tmp_path / f"cut.{suffix}")
    assert [
        (one.source, one.channels.audio, one.source_in, one.source_out) for one in events(tmp_path / "cut.edl")
    ] == [
        *[("B", False, "00:00:12:00", "00:00:15:00")] * 2,
        ("B_2", True, "00:00:01:00", "00:00:03:00"),
        ("B_3", True, "00:00:02:00", "00:00:04:00"),
    ]
    media = ElementTree.parse(tmp_path / "cut.xml").find(".//sequence/media")
    placed = [[int(one.findtext(key)) for key in ("start", "end", "in", "out")] for one in media.iter("clipitem")]
    assert placed[:4] == [[0, 90, 360, 450], [90, 180, 360, 450], [180, 240, 30, 90], [240, 300, 60, 120]]
    assert placed[4:] == 2 * placed[2:4]


def test_otio_keeps_a_sources_own_rate_and_timecode(tmp_path):
    slow, fast = (
        counting(tmp_path / "a.mov", Fraction(25, 2)),
        counting(tmp_path / "b.mov", 120, timecode="00:00:10:61"),
    )
    save([match(slow, 2, 4, duration=4), match(fast, 1 + 1 / 120, 2, duration=4)], tmp_path / "cut.otio")
    timeline = otio.adapters.read_from_file(str(tmp_path / "cut.otio"))
    used = [clip.source_range for clip in timeline.tracks[0]]
    assert [(one.start_time.rate, one.start_time.value, one.duration.value) for one in used] == [
        (12.5, 25, 25),
        (120, 1261 + 121, 119),
    ]


def test_fcpxml_is_read_by_opentimelineio(base, tmp_path):
    camera = counting(tmp_path / "A & B.mov", 30, timecode="10:00:00:05")
    save([match(base, query=AWKWARD), match(camera, 1, 3, duration=4)], tmp_path / "cut.fcpxml", padding=0.5)
    (timeline,) = otio.adapters.read_from_file(str(tmp_path / "cut.fcpxml"))
    used = [(clip.name, clip.source_range.start_time.value, clip.duration().value) for clip in timeline.find_clips()]
    assert used == [("b.mp4", 345, 120), ("A & B.mov", 10 * 3600 * 30 + 5 + 15, 90)]


def test_fcpxml_keeps_to_the_frames_of_its_sequence_and_of_each_source(tmp_path):
    drop, fast = counting(tmp_path / "a.mov", NTSC, timecode="01:00:00;00"), counting(tmp_path / "b.mov", 120)
    matches = [match(drop, 1, 2, AWKWARD, 4), match(fast, 1.01, 4, duration=4), match(drop, 2, 3, duration=4)]
    save(matches, tmp_path / "cut.fcpxml")
    root = ElementTree.parse(tmp_path / "cut.fcpxml").getroot()
    clips = root.findall(".//spine/asset-clip")

    def frames(key, rates):
        return [Fraction(clip.get(key)[:-1]) * rate for clip, rate in zip(clips, rates, strict=True)]

    hour = 107_892  # drop-frame
    assert frames("start", [NTSC, 120, NTSC]) == [hour + 30, 121, hour + 60]
    assert frames("duration", [NTSC] * 3) == [30, 89, 30]
    assert frames("offset", [NTSC] * 3) == [hour, hour + 30, hour + 119]
    assert [clip.find("conform-rate") is not None for clip in clips] == [False, True, False]
    assert (clips[0].get("tcFormat"), clips[0].findtext("note")) == ("DF", " ".join(AWKWARD.split()))
    assert [one.get("src") for one in root.iter("media-rep")] == [drop.as_uri(), fast.as_uri()]


def test_a_contact_sheet_gives_source_timecode_and_tells_namesakes_apart(tmp_path, monkeypatch):
    for card in ("card 1", "card 2"):
        (tmp_path / card / "DCIM").mkdir(parents=True)
    videos = [counting(tmp_path / card / "DCIM/a.mov", 25, timecode="10:00:00:00") for card in ("card 1", "card 2")]
    written = []
    monkeypatch.setattr(ImageDraw.ImageDraw, "text", lambda pen, place, text, *style: written.append(text))
    save([match(video, 1.2, 3, duration=4) for video in videos], tmp_path / "a.png")
    assert written[1::2] == [
        f"0:01.2 - 0:03.0 | TC 10:00:01:05 - 10:00:03:00 | score 0.90 | card {number}/DCIM/a.mov" for number in (1, 2)
    ]


@pytest.mark.parametrize(
    ("rate", "standard"), [(10, 30), (12.5, 25), (120, 60), (Fraction(179, 6), NTSC), (FILM, FILM)]
)
def test_an_odd_rate_becomes_one_that_editors_know(rate, standard):
    assert standard_rate(Fraction(rate)) == standard


@pytest.mark.parametrize(
    ("path", "url"),
    [
        (PureWindowsPath(r"D:\My footage\#1 ü.mov"), "file:///D:/My%20footage/%231%20%C3%BC.mov"),
        (PureWindowsPath(r"\\nas\shoot\a.mov"), "file://nas/shoot/a.mov"),
        (PurePosixPath("/Volumes/Card 1/a&b.mov"), "file:///Volumes/Card%201/a%26b.mov"),
    ],
)
def test_file_urls(path, url):
    assert file_url(path) == url


@pytest.mark.parametrize(("name", "rate", "sound_from"), [("a.mp4", NTSC, 0), ("a.mkv", FILM, 0.5), ("a.ts", 25, 0)])
def test_a_clip_has_exactly_its_frames_and_its_sound(name, rate, sound_from, tmp_path):
    video = counting(tmp_path / name, rate, sound_from=sound_from)
    (clip,) = save_clips([match(video, float(40 / rate) + 0.5, 3, duration=4)], tmp_path / "clips", padding=0.5)
    numbers = list(map(number_of, pictures(clip)))
    first = 39 if name == "a.ts" else 40  # there the sound's lead-in begins the video's clock
    assert numbers == list(range(first, first + len(numbers)))
    assert len(numbers) == pytest.approx(3.5 * rate - 40, abs=1)
    assert loud_times(clip)[[0, -1]] + float(first / rate) == pytest.approx([2, 3], abs=0.01)


def test_a_clip_cut_off_a_keyframe_is_red_throughout(base, tmp_path):
    (clip,) = save_clips([match(remux(base, tmp_path / "b.mkv"))], tmp_path)
    assert np.mean(pictures(clip), axis=(1, 2)) == pytest.approx(np.array([RED] * 90), abs=6)


def test_a_reel_joins_sources_of_any_shape_and_keeps_the_sound_in_step(tmp_path):
    odd = film(tmp_path / "odd.mp4", lambda time: plain(RED, (321, 241)), range(60), pix_fmt="yuv444p")
    tall = counting(tmp_path / "tall.mp4", 25, size=(48, 64))
    save([match(odd, 0, 1, duration=2), match(tall, 1.6, 3.6, duration=4)], tmp_path / "reel.mp4")
    shown = pictures(tmp_path / "reel.mp4")
    assert (len(shown), shown[0].shape) == (90, (240, 320, 3))
    assert number_of(shown[30]) == 40 and shown[30][120, 10].max() < 5
    assert loud_times(tmp_path / "reel.mp4")[[0, -1]] == pytest.approx([1.4, 2.4], abs=0.03)


def test_what_cannot_be_exported_is_named(video, base, tmp_path):
    for path, matches, cause in [
        (tmp_path / "a.doc", [match(video)], "end its name in one of .csv"),
        (tmp_path / "a.srt", [match(video), match(base)], "belongs to one video"),
        (video, [match(video)], "would be overwritten"),
    ]:
        with pytest.raises(InputError, match=cause):
            save(matches, path, overwrite=True)
    with pytest.raises(VideoError, match="offline"):
        save([replace(match(video), video=tmp_path / "gone.mp4")], tmp_path / "a.edl")
    assert list(tmp_path.iterdir()) == [video]


def test_find_and_align_export_and_overwrite_nothing_unasked(run, video, tmp_path):
    asked = "find", "a red screen", video, "--top", 1, "--export", tmp_path / "a.edl", "--clips", tmp_path / "clips"
    assert run(*asked).status == 0
    (clip,) = (tmp_path / "clips").iterdir()
    assert len(pictures(clip)) == pytest.approx(90, abs=10)
    (tmp_path / "a.edl").write_text("mine")
    refused = run(*asked)
    assert (refused.status, refused.out, (tmp_path / "a.edl").read_text()) == (2, "", "mine")
    assert "--overwrite" in refused.err and run(*asked, "--overwrite").status == 0
    assert len(events(tmp_path / "a.edl")) == 1

    (tmp_path / "steps.txt").write_text("1. a red screen\n2. children play football")
    assert run("align", tmp_path / "steps.txt", video, "--export", tmp_path / "chapters.txt").status == 0
    assert re.fullmatch(r"0:00 Start\n0:1[12] a red screen\n", (tmp_path / "chapters.txt").read_text())
