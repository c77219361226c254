"""Exports of moments in a recording of several files."""

import json

import pytest
from filming import BLUE, RED, WHITE, film, plain

import whenabouts
from whenabouts.media.stills import read_duration, read_stills

GREEN = (0, 255, 0)


@pytest.fixture
def recording(tmp_path):
    """Three files of 10 s: white, then red from 10 to 15 s and green from 18 to 23 s, in blue."""

    def scene(time):
        return plain(WHITE if time < 10 else RED if time < 15 else GREEN if 18 <= time < 23 else BLUE)

    (tmp_path / "hall").mkdir()
    return [
        film(tmp_path / f"hall/20260301_0200{at:02}.mp4", lambda time, at=at: scene(at + time), range(50), rate=5)
        for at in (0, 10, 20)
    ]


def clips_in(otio):
    clips = json.loads(otio.read_text())["tracks"]["children"][0]["children"]
    ranges = ((clip["name"][-6:-4], clip["source_range"]) for clip in clips)
    return [
        (name, *(round(used[one]["value"] / used[one]["rate"]) for one in ("start_time", "duration")))
        for name, used in ranges
    ]


def test_padding_goes_on_into_the_files_around(recording, tmp_path, run):
    exports = "--clips", tmp_path / "clips", "--export", tmp_path / "a.otio"
    run("find", "a red screen", recording[0].parent, "--top", 1, "--padding", 7, *exports)
    assert clips_in(tmp_path / "a.otio") == [("00", 3, 7), ("10", 0, 10), ("20", 0, 2)]
    (clip,) = (tmp_path / "clips").iterdir()
    assert read_duration(clip) == pytest.approx(19, abs=0.3)
    colours = [tuple(255 * (still[0, 0] > 128)) for still in read_stills(clip, [1, 8, 13, 18])]
    assert colours == [WHITE, RED, BLUE, GREEN]


def test_a_moment_whose_second_file_is_gone_is_exported_with_a_warning(recording, tmp_path, caplog):
    matches = whenabouts.find("a green screen", recording[0].parent, top=1)
    recording[2].unlink()
    whenabouts.save(matches, tmp_path / "a.otio", padding=1)
    whenabouts.save(matches, tmp_path / "reel.mp4")
    (clip,) = whenabouts.save_clips(matches, tmp_path / "clips")
    assert clips_in(tmp_path / "a.otio") == [("10", 7, 3)]
    assert read_duration(clip) == read_duration(tmp_path / "reel.mp4") == pytest.approx(2, abs=0.01)
    assert caplog.text.count("20260301_020020.mp4 is gone") == 3


def test_chapters_begin_at_the_nearest_second(video, tmp_path):
    starts = [0.4, 3.94, 12.49, 19.9]
    chapters = [
        whenabouts.Match(whenabouts.Span(start, 19.95), 1, video=video, query="a", video_duration=19.95)
        for start in starts
    ]
    whenabouts.save(chapters, tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "0:00 a\n0:04 a\n0:12 a\n0:19 a\n"
