"""When and by which camera a video was recorded, from its path and its tags."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts import InputError
from whenabouts.media.metadata.capture import read_capture
from whenabouts.media.metadata.layouts import makers_table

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
        ("gate/RecM01_20260301_140532_140632.mp4", "gate"),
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
        ("shed/2026/03/01/14/05/32.mp4", "shed"),
        ("shed/2026/03/01/140532.mp4", "shed"),
        ("shed/2026/3/1/14/05.32.mp4", "shed"),
        ("shed/2026-03-01/14h/05m32s.mp4", "shed"),
        ("shed/2026-03-01/1405/32.mp4", "shed"),
        ("shed/2026-03-01_14-05-32/video.mp4", "shed"),
        ("shed/2026/03/01/14/05/32/clip.mp4", "shed"),
        ("shed/2026/2026-03/2026-03-01/14-05-32.mp4", "shed"),
        ("shed/20260301/14/05m32s.mp4", "shed"),
        ("2026-03/01/14/shed/05.32.mp4", "shed"),
        ("2026030114/shed/0532.mp4", "shed"),
        ("shed/1772370332-1772370340.mp4", "shed"),
        ("shed_1772370332123.mp4", "shed"),
        ("segment_1772370332.mp4", "segment"),
        ("shed_part_20260301140532.mp4", "shed part"),
        ("shed 1 March 2026 14.05.32.mp4", "shed"),
        ("shed Mar 1, 2026 at 2.05.32 PM.mp4", "shed"),
        ("shed_20260301_140532 (1).mp4", "shed"),
        ("shed_20260301_140532 - Copy.mp4", "shed"),
        ("shed_20260301_140532_1080p_6D28808.mp4", "shed"),
        ("shed-20260301-140532-0001.mp4", "shed"),
        ("Screen Recording 2026-03-01 at 2.05.32 p.m..mov", None),
        ("Screen Recording 2026-03-01 um 14.05.32.mov", None),
        ("Screen Recording 2026-03-01 오후 2.05.32.mov", None),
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
        ("2026-03-01_14-05-32/wedding.mp4", None),
        ("2026-03-01/0001.mp4", "2026-03-01"),
        ("gate/20260301/14/05.mp4", "2026-03-01T14:05:00+01:00"),
        ("gate/20260301/14/1405.mp4", "2026-03-01T14:05:00+01:00"),
        ("clip_1234567890.mp4", None),
        ("order_7301772370332123456.mp4", None),
        ("a4f1772370332b7c.mp4", None),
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


@pytest.mark.parametrize("row", makers_table(), ids=lambda row: row["maker"])
def test_each_maker_s_example(row):
    example = row["example"]
    capture, start = read_capture(f"/videos/{example['path']}", {}, 60), example["start"]
    assert capture.at(0) == (start.astimezone() if isinstance(start, datetime) else start)
    assert capture.camera == example.get("camera")


@pytest.mark.parametrize(
    ("name", "start", "camera"),
    [
        ("Drive - 2026-03-01 - 11.05.32-0800.mp4", "11:05:32-08:00", "Drive"),
        ("Drive 2026-03-01T18.35.32+05:30.mp4", "18:35:32+05:30", "Drive"),
        ("Drive 2026-03-01 11.05.32 PST.mp4", "11:05:32-08:00", "Drive"),
        ("Drive 3-1-2026, 22.05.32 GMT+9 - 3-1-2026, 22.06.32 GMT+9.mp4", "22:05:32+09:00", "Drive"),
        ("Drive/2026-03-01T13_05_32+00_00.mp4", "14:05:32+01:00", "Drive"),
        ("Drive/2026-03-01T09_35_32-03_30.mp4", "09:35:32-03:30", "Drive"),
        ("Drive/2026-03-01/09.05.32-10.00.00.mp4", "09:05:32+01:00", "Drive"),
    ],
)
def test_a_zone_in_a_name_is_kept(name, start, camera):
    capture = read_capture(f"/videos/{name}", {}, 60)
    assert (start_of(name), capture.camera) == (f"2026-03-01T{start}", camera)
    assert capture.zone_is_guessed == ("10.00.00" in name)


@pytest.mark.parametrize(
    ("first", "second", "are_alike"),
    [
        ("20260301_140524_NF.mp4", "20260301_140532_EF.mp4", True),
        ("20260301_140524_NF.mp4", "20260301_140532_NR.mp4", False),
        ("2026-03-01/23/drive/59.52.mp4", "2026-03-02/00/drive/00.00.mp4", True),
        ("2026-03-01/23/drive/59.52.mp4", "2026-03-02/00/garden/00.00.mp4", False),
        ("drive/2025/12/31/23/59.mp4", "drive/2026/01/01/00/00.mp4", True),
        ("A/2026-03-01/001/dav/14/14.59.00-15.00.00[M].dav", "A/2026-03-01/001/dav/15/15.00.00-15.01.00[R].dav", True),
        ("RecM01_20201222_075939_080140_6D28808_1A468F9.mp4", "RecM01_20201222_080140_080340_6D28C08_2B.mp4", True),
        ("VIDEO/240915_143027_001_FH.MP4", "PROTECTED/240915_143127_002_FH.MP4", True),
        ("gate_normal_20260301_140524.mp4", "gate_event_20260301_140532.mp4", True),
    ],
)
def test_a_kind_of_recording_or_a_new_hour_is_no_new_camera(first, second, are_alike):
    one, other = (read_capture(f"/videos/{name}", {}, 60) for name in (first, second))
    assert one.start and other.start and (one.series == other.series) == are_alike


@pytest.mark.parametrize(
    ("pattern", "name", "camera"),
    [
        ("{camera}_%d.%m.%Y_%H%M%S", "gate_1.3.2026_140532.mp4", "gate"),
        ("%y%m%d; UTC:%m-%d-%y/{camera}/%I%M%S %p*.mp4", "03-01-26/gate/010532 PM x.mp4", "gate"),
        ("%d %b %Y\\%Hh%Mm%S", "gate/01 Mar 2026/14h05m32.avi", "gate"),
    ],
)
def test_the_user_s_own_pattern(pattern, name, camera, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_NAME_PATTERN", pattern)
    assert (start_of(name), read_capture(f"/videos/{name}", {}, 1).camera) == ("2026-03-01T14:05:32+01:00", camera)


@pytest.mark.parametrize("pattern", ["%H%M%S", "%Y%m%d%q", "{cam}_%Y%m%d", "{camera_%Y%m%d", "%Y%m%d%"])
def test_a_bad_pattern_is_refused(pattern, monkeypatch):
    monkeypatch.setenv("WHENABOUTS_NAME_PATTERN", pattern)
    with pytest.raises(InputError, match="WHENABOUTS_NAME_PATTERN"):
        start_of("1.mp4")


@pytest.mark.parametrize("seconds", [8, 60, 89, 900, 3600])
@pytest.mark.parametrize("maker", [{}, ANDROID])
def test_a_file_that_is_stamped_with_its_end_begins_when_its_name_says(seconds, maker):
    end = datetime.fromtimestamp(datetime(2026, 3, 1, 14).timestamp() + seconds, UTC)
    capture = read_capture("/videos/cam_20260301_140000.mp4", maker | {"creation_time": end.isoformat()}, seconds)
    assert (capture.at(0).isoformat(), capture.conflict) == ("2026-03-01T14:00:00+01:00", None)


TAKEOUT = {"sidecar.recorded": "2019-07-04T12:05:32+00:00"}
IPHONE = {"com.apple.quicktime.creationdate": "2026-03-01T22:05:32+0900"}


@pytest.mark.parametrize(
    ("name", "tags", "start", "zone", "dispute"),
    [
        ("VID_20190704_140532.mp4", CREATED, "2019-07-04T14:05:32+02:00", "local", "metadata says 2026-03-01 14:05"),
        ("VID-20190704-WA0012.mp4", CREATED, "2019-07-04", "local", "metadata says 2026-03-01"),
        ("trip 2026-02-26 b.mp4", CREATED, "2026-03-01T14:05:32+01:00", "utc", "file name says 2026-02-26"),
        ("2026-03-01 party.mp4", CREATED, "2026-03-01T14:05:32+01:00", "utc", None),
        ("cam_20260301_115032.mp4", CREATED, "2026-03-01T11:50:32+01:00", "local", "metadata says"),  # no such zone
        ("cam_20260301_080532.mp4", CREATED, "2026-03-01T08:05:32-05:00", "guessed", None),
        ("cam_20260301_0805.mp4", CREATED, "2026-03-01T08:05:32-05:00", "guessed", None),
        ("a.mp4", CREATED | TAKEOUT, "2019-07-04T14:05:32+02:00", "stated", "metadata says 2026-03-01"),
        ("VID_20190704_080332.mp4", TAKEOUT, "2019-07-04T08:03:32-04:00", "guessed", None),
        ("a.mp4", IPHONE | {"sidecar.recorded": "2026-03-01T13:05:32Z"}, "2026-03-01T22:05:32+09:00", "stated", None),
        ("2026-03-01 14.05.32.mov", IPHONE | CREATED, "2026-03-01T22:05:32+09:00", "stated", None),
        ("2026-04-01 14.05.32.mov", IPHONE, "2026-03-01T22:05:32+09:00", "stated", "file name says 2026-04-01"),
        ("2019-07-04/0001.mp4", CREATED, "2026-03-01T14:05:32+01:00", "utc", None),
    ],
)
def test_the_sources_are_weighed_together(name, tags, start, zone, dispute):
    capture = read_capture(f"/videos/{name}", tags, 120)
    assert (start_of(name, tags), capture.zone, capture.zone_is_guessed) == (
        start,
        zone,
        zone != "stated" and "T" in start,
    )
    assert dispute in capture.dispute if dispute else capture.dispute is None


@pytest.mark.parametrize(
    ("name", "tags", "start"),
    [
        ("porch_20260301_140000-00.41.10.000-00.43.10.000.mp4", {}, "2026-03-01T14:41:10+01:00"),
        ("porch_20260301_140000_00h41m10s-00h43m10s.mp4", {}, "2026-03-01T14:41:10+01:00"),
        ("2026-03-01/IMG_1-00.41.10.000-00.43.10.000-seg2.mp4", CREATED, "2026-03-01T14:46:42+01:00"),
        ("porch_20260301_140532-00.41.10.000-00.43.10.000.mp4", CREATED, "2026-03-01T14:46:42+01:00"),
        ("a_20260301_140000-00.40.00.000-00.50.00.000-00.01.10.000-00.03.10.000.mp4", {}, "2026-03-01T14:41:10+01:00"),
        ("01_porch_20260301_140000_2470.0-2590.0s.mp4", {}, "2026-03-01T14:41:10+01:00"),
        ("01_porch_20260301_140000_2470.0-2480.0s.mp4", {}, "2026-03-01"),  # with padding
        ("porch_20260301_140000-Scene-007.mp4", {}, "2026-03-01"),
        ("porch_20260301_140000-cut-merged-1772373932123.mp4", {}, "2026-03-01"),
        ("porch_20260301_140000_Trim.mp4", {}, "2026-03-01"),
        ("a-00.41.10.000-00.43.10.000.mp4", CREATED | ANDROID, "2026-03-01"),
        ("lecture part 2.mp4", CREATED, "2026-03-01T14:05:32+01:00"),
    ],
)
def test_a_piece_has_its_own_time_or_only_its_day(name, tags, start):
    assert start_of(name, tags) == start and read_capture(name, tags, 120).conflict is None


@pytest.mark.parametrize(
    ("tags", "after_ten_seconds"),
    [
        ({"com.android.capture.fps": "3.000000", "creation_time": "2026-03-01T13:20:00Z"}, "2026-03-01T14:01:40+01:00"),
        ({"com.android.capture.fps": "240", "creation_time": "2026-03-01T13:00:15Z"}, "2026-03-01T14:00:01.25"),
        ({"com.android.capture.fps": "40", "creation_time": "2026-03-01T13:02:00Z"}, "2026-03-01T14:00:10+01:00"),
        ({"com.apple.photos.capturemode": "Time-lapse", "creation_time": "2026-03-01T13:02:00Z"}, "2026-03-01"),
    ],
)
def test_the_clock_of_a_time_lapse_runs_at_its_own_speed(tags, after_ten_seconds):
    time = read_capture("/videos/a.mp4", ANDROID | {"rate": "30.000"} | tags, 120).at(10).isoformat()
    assert time.startswith(after_ten_seconds) and ("T" in time) == ("T" in after_ten_seconds)


@given(
    st.lists(st.sampled_from([*"-_./ +:T", "2026", "03", "01", "14", "59", "99", "pm", "GMT", "1772391932", "May"])),
    st.dictionaries(
        st.sampled_from(["creation_time", "recorded", "sidecar.recorded", "speed", "com.android.capture.fps", "rate"]),
        st.sampled_from(["", "0", "9" * 12, "0.0001", "nan", "2099-12-31T23:59:59-23:59", "1990-01-01T00:00", "a:b"]),
    ),
)
def test_any_path_and_tags_give_a_time_or_none(pieces, tags):
    capture = read_capture(f"/videos/{''.join(pieces)}.mp4", tags, 360_000)
    assert (capture.at(360_000) is None) == capture.describe().startswith("no date")
