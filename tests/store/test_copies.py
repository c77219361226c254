"""A copy or a remux of a video gives one result."""

import re
import shutil
import threading
from pathlib import Path

import av
import numpy as np
import pytest
from browsing import opened
from filming import BLUE, RED, add_sound_stream, copy_packets, film, hum, plain, remux, retake, stream_like, with_sound
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

import whenabouts
from whenabouts.sources.speech.transcripts import Transcripts

COUNT = "how many times was there a red screen"


def with_all_streams(source, target):
    with av.open(str(source)) as reading, av.open(str(target), "w") as writing:
        streams = {stream.index: writing.add_stream_from_template(stream) for stream in reading.streams}
        for packet in (packet for packet in reading.demux() if packet.size):
            packet.stream = streams[packet.stream.index]
            writing.mux(packet)


def test_copies_and_remuxes_count_once_and_are_listed(base, tmp_path, run):
    original = tmp_path / "a.mp4"
    with av.open(str(original), "w") as container:
        container.metadata["creation_time"] = "2019-07-04T12:00:00Z"
        picture, sound = stream_like(base, container), add_sound_stream(container)
        copy_packets(base, container, picture)
        hum(container, sound, 0, 20)
        container.mux(sound.encode())
    (tmp_path / "backup").mkdir()
    shutil.copy(original, tmp_path / "backup" / "a (1).mp4")
    for name in ("a.mkv", "a.ts", "a.flv"):
        with_all_streams(original, tmp_path / name)
    remux(base, tmp_path / "0.mov", metadata={"creation_time": "2026-03-01T12:00:00Z"})

    result = run("find", COUNT, tmp_path, "--json")
    (row,) = result.rows
    assert "1 time." in result.err and row["video"] == str(original)
    assert sorted(Path(one).name for one in row["copies"]) == ["0.mov", "a (1).mp4", "a.flv", "a.mkv", "a.ts"]
    assert "also at" in run("find", "a red screen", tmp_path).out
    assert not whenabouts.find(COUNT, tmp_path, since="2026")  # that is only when it was converted
    assert "left out" not in run("find", COUNT, tmp_path, "--until", "2019").err


def test_videos_that_only_begin_alike_or_differ_in_sound_are_no_copies(base, tmp_path):
    film(tmp_path / "later.mp4", lambda time: plain(RED if 14 <= time <= 17 else BLUE))
    for name, pitch in (("english.mkv", 9), ("dubbed.mkv", 17)):
        with_sound(base, tmp_path / name, {"": [np.sin(np.arange(8000 * 20) / pitch)]}, 8000)
    assert [match.copies for match in whenabouts.find(COUNT, tmp_path)] == [()] * 3


@pytest.mark.parametrize(("second", "count"), [("hall_20260301_020000 copy.mp4", 1), ("hall_20260301_030000.mp4", 2)])
def test_the_same_bytes_under_two_times_are_two_recordings(second, count, base, tmp_path):
    for name in ("hall_20260301_020000.mp4", second):
        shutil.copy(base, tmp_path / name)
    assert len(whenabouts.find(COUNT, tmp_path)) == count


def test_the_copy_that_is_searched_is_the_one_in_a_recording(base, tmp_path):
    for folder in ("best", "camera"):
        (tmp_path / folder).mkdir()
        shutil.copy(base, tmp_path / folder / "20260301_020000.mp4")
    film(tmp_path / "camera" / "20260301_020020.mp4", lambda time: plain(BLUE), range(50), rate=5)
    (match,) = whenabouts.find(COUNT, tmp_path)
    assert (match.video.parent.name, match.copies[0].parent.name) == ("camera", "best")


def test_the_page_shows_a_moment_once_with_its_copies(browser, video, tmp_path, encoder):
    copy = shutil.copy(video, tmp_path / "backup.mp4")
    with serving([video, copy], tmp_path, encoder) as client:
        wait_until_indexed(client)
        with opened(browser, str(client.base_url), tmp_path) as page:
            page.goto("/?q=a+red+screen")
            expect(page.locator(".card[data-moment^=found]")).to_have_text([re.compile(r"b\.mp4Also at backup\.mp4")])


def test_watching_tells_nothing_when_a_copy_arrives(video, tmp_path):
    stop = threading.Event()
    matches = whenabouts.watch("a red screen", tmp_path, stop=stop)
    assert next(matches).video == video
    shutil.copy(video, tmp_path / "a copy.mp4")
    retake(tmp_path / "another.mp4", 0)
    assert next(matches).video.name == "another.mp4"
    stop.set()
    assert not list(matches)


def test_a_camera_s_small_copy_is_no_video_of_its_own(base, tmp_path):
    kept = ["240915_143027_001_FH.MP4", "LRV_20260301_150000_01_014.mp4", "VID_20260301_140532_00_013.insv"]
    for name in (*kept, "LRV_20260301_140532_01_013.mp4", "240915_143027_001_FL.MP4"):
        shutil.copy(base, tmp_path / name)
    assert [one.video.name for one in whenabouts.index(tmp_path)] == kept


def test_a_copy_whose_words_cannot_be_read_does_not_end_the_search(video, tmp_path, monkeypatch):
    real, errors = Transcripts.of, []

    def of(transcripts, one, rebuild=False):
        if one.path == video:
            raise whenabouts.VideoError(f"{video}: its sound is damaged")
        return real(transcripts, one, rebuild)

    monkeypatch.setattr(Transcripts, "of", of)
    other = retake(tmp_path / "other.mp4", 0)
    shutil.copy(video, tmp_path / "backup.mp4")
    assert other in {match.video for match in whenabouts.find(COUNT, tmp_path, on_error=errors.append)}
