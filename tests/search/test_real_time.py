"""Results have their time of day and their camera, and are filtered by them."""

import json
import shutil
from datetime import date, datetime, timedelta

import pytest
from filming import remux, retake
from serving import serving, wait_until_indexed

import whenabouts

pytestmark = pytest.mark.usefixtures("in_berlin")


@pytest.fixture
def folder(base, tmp_path):
    (folder := tmp_path / "videos" / "phone").mkdir(parents=True)
    tags = {
        "creation_time": "2026-03-02T09:00:00Z",
        "com.apple.quicktime.make": "Apple",
        "com.apple.quicktime.model": "iPhone 15",
    }
    remux(base, folder / "IMG_1.mov", metadata=tags, options={"movflags": "use_metadata_tags"})
    for number, name in enumerate(("cam1_20260301_020000.mp4", "cam10_20260301_030000.mp4", "undated.mp4")):
        retake(folder.parent / name, number)
    return folder.parent


def test_results_have_their_time_of_day_and_are_filtered_by_it(run, folder):
    def found(*options):
        result = run("find", "a red screen", folder, "--json", "--sort", "time", *options)
        return [(row["recorded_at"] and row["recorded_at"][:16], row["camera"]) for row in result.rows], result.err

    first, second = ("2026-03-01T02:00", "cam1"), ("2026-03-01T03:00", "cam10")
    phone = ("2026-03-02T10:00", "Apple iPhone 15")
    assert found()[0] == [first, second, phone, (None, None)]
    rows, told = found("--since", "2026-03-01 02:00:16", "--top", 1, "--until", "2026-03-01")
    assert rows == [second] and "1 video was left out for having no date" in told
    assert found("--camera", "CAM1", "--camera", "iphone")[0] == [first, phone]
    assert "The cameras are: Apple iPhone 15, cam1, cam10" in found("--camera", "porch")[1]
    assert "must be before" in found("--since", "today", "--until", "yesterday")[1]

    shown = run("find", "a red screen", folder, "--until", "2026-03-01 2:30am")
    assert "2026-03-01 02:00:1" in shown.out and "from the file name" in shown.err
    assert "2026-03-02 10:00:00 (metadata, zone guessed: read as UTC), Apple iPhone 15 (metadata)" in run("status").out
    (match,) = whenabouts.find("a red screen", folder, since=date(2026, 3, 2))
    assert match.recorded_at == datetime(2026, 3, 2, 10).astimezone() + timedelta(seconds=match.start)


def test_new_videos_far_from_the_period_are_not_indexed(run, folder):
    result = run("find", "a red screen", folder, "--since", "2026-03-01 02:30", "--until", "2026-03-01", "--json")
    assert len(result.rows) == 1 and "other times: 2 new videos" in result.err and "1 video was left out" in result.err
    assert len(run("status", "--json").rows) == 2


def test_an_offline_video_keeps_its_date_without_the_catalog(run, folder, tmp_path, monkeypatch):
    run("index", folder / "phone")
    shutil.rmtree(folder)
    monkeypatch.setattr("whenabouts.store.catalog.cache_folder", lambda: tmp_path / "another cache")
    (row,) = run("find", "a red screen", "--json", "--camera", "apple").rows
    assert row["offline"] and row["recorded_at"].startswith("2026-03-02T10:00")


def test_the_api_takes_every_filter(folder, tmp_path, encoder):
    with serving([folder], tmp_path, encoder) as client:
        videos = wait_until_indexed(client)
        names = {video["id"]: name.partition("_")[0] for name, video in videos.items()}

        def found(route="search", **filters):
            reply = client.get(f"/api/{route}", params={"q": "a red screen"} | filters).json()
            return reply.get("detail") or sorted({names[one["video"]] for one in reply["moments"]})

        undated = videos["undated.mp4"]["id"]
        assert found(video=undated) == ["undated.mp4"]
        assert found(folder="phone") == found(folder=str(folder / "phone")) == found(since="2026-03-02") == ["IMG"]
        assert found(camera=["cam1", "cam10"], until="2026-03-01 02:59") == ["cam1"]
        assert found("similar", video=undated, start=12, end=15, camera="cam10") == ["cam10"]
        assert "no video in a folder" in found(folder="hone") and "cannot read the time" in found(since="banana")
        moments = [{"video": videos["IMG_1.mov"]["id"], "query": "red", "start": 12, "end": 15}]
        (row,) = json.loads(client.post("/api/export", json={"moments": moments, "format": "json"}).content)
        assert row["recorded_at"] == "2026-03-02T10:00:12+01:00"


def test_a_time_lapse_is_filtered_by_its_own_clock(base, tmp_path):
    tags = {"com.android.version": "14", "com.android.capture.fps": "3", "creation_time": "2026-03-01T13:03:20Z"}
    remux(base, tmp_path / "a.mp4", metadata=tags, options={"movflags": "use_metadata_tags"})
    (match,) = whenabouts.find("a red screen", tmp_path, since="2026-03-01 14:02:10", until="14:02:20")
    assert match.recorded_at == datetime(2026, 3, 1, 14).astimezone() + timedelta(seconds=round(10 * match.start, 3))
    assert not whenabouts.find("a red screen", tmp_path, since="2026-03-01 14:00", until="14:01:50")


def test_a_zone_from_two_clocks_is_marked_as_guessed(base, tmp_path, run):
    remux(base, tmp_path / "VID_20260301_080532.mp4", metadata={"creation_time": "2026-03-01T13:05:32Z"})
    assert "UTC-05:00 (guessed)" in run("find", "a red screen", tmp_path).out
    assert run("find", "a red screen", tmp_path, "--json").rows[0]["zone_is_guessed"]
