"""When and by which camera a video was recorded, and the filters that use it."""

import json
import shutil
from datetime import date, datetime, timedelta

import pytest
from filming import remux
from serving import serving, wait_until_indexed

import whenabouts
from whenabouts import InputError
from whenabouts.language.dates import read_period
from whenabouts.media.capture import read_capture

pytestmark = pytest.mark.usefixtures("in_berlin")

CREATED = {"creation_time": "2026-03-01T13:05:32.000000Z"}
ANDROID = {"com.android.version": "14"}


def start_of(name, tags=()):
    time = read_capture(f"/videos/{name}", dict(tags), 120).at(0)
    return time and time.isoformat()


@pytest.mark.parametrize(
    ("name", "camera"),
    [
        ("porch_20260301_140532.mp4", "porch"),
        ("Front Door-20260301-140532-1772370332.mp4", "Front Door"),
        ("ch01_20260301140532.mp4", "ch01"),
        ("RecM01_20260301_140532_140632.mp4", "RecM01"),
        ("cam2_20260301140532_20260301141032.dav", "cam2"),
        ("2026-03-01_14-05-32-left_repeater.mp4", "left repeater"),
        ("2026_0301_140532_042F.MP4", "F"),
        ("garden.2026-03-01T14:05:32.mkv", "garden"),
        ("garden 2026-03-01T14-05-32+0100.mkv", "garden"),
        ("garden_20260301T130532Z.mkv", "garden"),
        ("VID_20260301_140532.mp4", None),
        ("PXL_20260301_130532123.mp4", None),
        ("GMT20260301-130532_Recording.mp4", None),
        ("Screen Recording 2026-03-01 at 2.05.32\u202fPM.mov", None),
        ("WhatsApp Video 2026-03-01 at 14.05.32.mp4", None),
        ("shed/2026-03-01 14-05-32.mkv", "shed"),
        ("shed/2026-03-01/14/14.05.32-14.10.00.dav", "shed"),
    ],
)
def test_a_name_gives_the_time_and_the_camera(name, camera):
    capture = read_capture(f"/videos/{name}", {}, 60)
    assert (start_of(name), capture.time_source, capture.camera) == ("2026-03-01T14:05:32+01:00", "file name", camera)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("porch_2026-07-01_14-05.mp4", "2026-07-01T14:05:00+02:00"),
        ("VID-20260301-WA0012.mp4", "2026-03-01"),
        ("2026-03-01 thermodynamics.mp4", "2026-03-01"),
        ("2026-03-01_0001.mp4", "2026-03-01"),
        ("2026-03-01 1080p.mp4", "2026-03-01"),
        ("2026-03-01 2160p.mp4", "2026-03-01"),
        ("2026-03-01 1920x1080.mp4", "2026-03-01"),
        ("03-04-2026 party.mp4", None),
        ("IMG_2026.mov", None),
        ("2014030112.mp4", None),
        ("20261301_140532.mp4", None),
        ("19700101_000012.mp4", None),
        ("2026-03-01/GOPR0001.mp4", None),
    ],
)
def test_a_name_gives_no_more_than_it_says(name, start):
    assert start_of(name) == start


@pytest.mark.parametrize(
    ("name", "tags", "start"),
    [
        ("a.mp4", CREATED, "14:05:32+01:00"),
        ("a.mov", CREATED | {"com.apple.quicktime.creationdate": "2026-03-01T08:00:00+0900"}, "08:00:00+09:00"),
        ("a.mp4", CREATED | ANDROID, "14:03:32+01:00"),
        ("a.mp4", CREATED | ANDROID | {"com.samsung.android.utc_offset": "-0500"}, "08:03:32-05:00"),
        ("VID_20260301_183332.mp4", CREATED | ANDROID, "18:33:32+05:30"),
        ("cam_20260301_080532.mp4", CREATED, "08:05:32-05:00"),
        ("cam_20260301_130532.mp4", CREATED, "13:05:32+01:00"),
        ("cam_20200101_101010.mp4", CREATED, "14:05:32+01:00"),
        ("GOPR0001.mp4", CREATED | {"handler_name": "\tGoPro AVC", "firmware": "HD7.01"}, "13:05:32+01:00"),
        ("GX010001.mp4", CREATED | {"handler_name": "GoPro H.265", "firmware": "H22.01"}, "14:05:32+01:00"),
        ("a.avi", {"creation_time": "2026-03-01 13:05:32", "format": "avi"}, "13:05:32+01:00"),
        ("cam_20260301_080532.mp4", {"creation_time": "1970-01-01T00:00:00Z"}, "08:05:32+01:00"),
        ("a.mp4", CREATED | {"handler_name": "ISO Media file produced by Google Inc."}, None),
        ("a.mp4", {"creation_time": "soon", "date": "2026"}, None),
    ],
)
def test_metadata_is_read_in_the_camera_s_own_way(name, tags, start):
    assert start_of(name, tags) == (start and f"2026-03-01T{start}")


def test_the_user_can_say_which_clock_a_camera_has(monkeypatch):
    monkeypatch.setenv("WHENABOUTS_CREATION_TIME", "local")
    assert start_of("a.mp4", CREATED) == "2026-03-01T13:05:32+01:00"


def test_times_are_read_as_people_type_them():
    midnight = datetime.combine(date.today(), datetime.min.time())
    yesterday = midnight - timedelta(days=1)
    for text, start, end in [
        ("yesterday 2am", yesterday.replace(hour=2), yesterday.replace(hour=2)),
        (" Yesterday ", yesterday, midnight),
        ("2026-03-04", datetime(2026, 3, 4), datetime(2026, 3, 5)),
        ("2026/03/04 2pm", datetime(2026, 3, 4, 14), datetime(2026, 3, 4, 14)),
        ("25/04/2026", datetime(2026, 4, 25), datetime(2026, 4, 26)),
        ("December 2025", datetime(2025, 12, 1), datetime(2026, 1, 1)),
        ("2026-07-01T10:00Z", datetime(2026, 7, 1, 12), datetime(2026, 7, 1, 12)),
    ]:
        assert read_period(text) == (start.astimezone(), end.astimezone()), text


@pytest.mark.parametrize("text", ["", "banana", "5", "03/04/2026", "2026-13-01", "yesterday 25:00", "yesterday 14.30"])
def test_an_unclear_time_is_refused(text):
    with pytest.raises(InputError, match="write"):
        read_period(text)


@pytest.fixture
def folder(base, tmp_path):
    (folder := tmp_path / "videos" / "phone").mkdir(parents=True)
    tags = {
        "creation_time": "2026-03-02T09:00:00Z",
        "com.apple.quicktime.make": "Apple",
        "com.apple.quicktime.model": "iPhone 15",
    }
    remux(base, folder / "IMG_1.mov", metadata=tags, options={"movflags": "use_metadata_tags"})
    for name in ("cam1_20260301_020000.mp4", "cam10_20260301_030000.mp4", "undated.mp4"):
        shutil.copy(base, folder.parent / name)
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
    assert "2026-03-02 10:00:00 (metadata, read as UTC), Apple iPhone 15 (metadata)" in run("status").out
    (match,) = whenabouts.find("a red screen", folder, since=date(2026, 3, 2))
    assert match.recorded_at == datetime(2026, 3, 2, 10).astimezone() + timedelta(seconds=match.start)


def test_new_videos_far_from_the_period_are_not_indexed(run, folder):
    result = run("find", "a red screen", folder, "--since", "2026-03-01 02:30", "--until", "2026-03-01", "--json")
    assert len(result.rows) == 1 and "other times: 2 new videos" in result.err and "1 video was left out" in result.err
    assert len(run("status", "--json").rows) == 2


def test_an_offline_video_keeps_its_date_without_the_catalog(run, folder, tmp_path, monkeypatch):
    run("index", folder / "phone")
    shutil.rmtree(folder)
    monkeypatch.setattr("whenabouts.library.catalog.cache_folder", lambda: tmp_path / "another cache")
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
