"""What a camera's owner is shown, on real footage."""

import shutil
from dataclasses import replace
from statistics import fmean
from unittest.mock import patch

import numpy as np
import pytest
from filming import film
from PIL import Image
from serving import serving, wait_until_indexed
from support.camera_labels import f1, read_rows

import whenabouts
from whenabouts.media.stills import read_stills
from whenabouts.search.best_first import ground_best
from whenabouts.sources.objects.finder import ObjectFinder
from whenabouts.store import track_file

VISITS = [[6, 19], [22, 44.5], [50, 69], [74, 86], [92, 119], [124, 135.5]]


@pytest.fixture(scope="module")
def footage(shared):
    return shared / "footage"


@pytest.fixture(scope="module")
def indexed(footage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cameras")
    whenabouts.index([footage / name for name in ("room.mp4", "cars.mp4", "bottles.mp4")], index_dir=folder)
    return folder


@pytest.fixture
def cameras(footage, indexed, index_dir):
    shutil.copytree(indexed, index_dir, dirs_exist_ok=True)
    return footage


def ends(matches):
    return sorted((one.start, one.end) for one in matches)


def near(*spans, seconds=0.8):
    return [pytest.approx(span, abs=seconds) for span in spans]


def test_an_owner_s_questions_are_answered(cameras):
    rows = read_rows(cameras / "camera-labels.jsonl")
    scores = [(f1(whenabouts.find(row["query"], row["path"], top=30), row["spans"]), row["spans"]) for row in rows]
    assert fmean(score for score, spans in scores if spans) > 0.75  # it is about 0.93
    assert fmean(score for score, spans in scores if not spans) >= 0.5  # three of the four, and one is close


def test_each_visit_is_one_moment_with_a_box(cameras, run):
    rows = run("find", "a person", cameras / "room.mp4", "--json", "--sort", "time").rows
    assert [(row["start"], row["end"]) for row in rows] == near(*VISITS, seconds=1.6)
    assert all(x < 0.6 < x + w and y < 0.5 < y + h for x, y, w, h in (row["box"] for row in rows))


def test_a_count_is_of_all_the_times_however_few_are_shown(cameras, run):
    result = run("find", "How many times did someone come in?", cameras / "room.mp4", "--top", "2")
    assert result.out.splitlines()[0] == "6 times." and len(result.out.splitlines()) == 3
    result = run("find", "how many times did a dog come in?", cameras / "room.mp4")
    assert (result.status, result.out) == (1, "0 times. Searched 2 min 19 s of 1 camera.\n")


@pytest.mark.parametrize(
    ("video", "query", "times"),
    [
        ("room", "a man", [VISITS[1], VISITS[3], VISITS[5]]),
        ("room", "a woman", [VISITS[0], VISITS[2], VISITS[4]]),
        ("room", "someone leaves to the right", [[end - 2, end] for _, end in VISITS]),
        ("room", "did anyone stay for more than 24 seconds?", [VISITS[4]]),
        ("room", "a round table", [[0, 139.4]]),
        ("room", "someone leaves to the left", []),
        ("room", "was the table taken?", []),
        ("room", "two people", []),
        ("room", "someone runs", []),
        ("room", "a dog", []),
        ("room", "someone by the pillar", VISITS),
        ("room", "someone by the television", []),
        ("cars", "two cars", [[15, 18]]),
        ("cars", "a vehicle drives towards the top of the picture", [[4.5, 8.6], [15, 18.6]]),
        ("cars", "a vehicle comes in from the top", [[15, 17.5], [25, 27.5]]),
    ],
)
def test_paths_answer_for_who_which_way_how_long_and_how_many(cameras, video, query, times):
    assert ends(whenabouts.find(query, cameras / f"{video}.mp4")) == near(*times, seconds=1.6)


def test_two_that_come_in_together_are_two(cameras):
    assert len(whenabouts.find("how many vehicles came in?", cameras / "cars.mp4")) == 4
    assert len(whenabouts.find("how many vehicles were there at once?", cameras / "cars.mp4")) == 2


def test_a_strip_is_crossed_between_two_pictures(cameras):
    found = whenabouts.find("a vehicle", cameras / "cars.mp4", region="0.02,0.44,0.96,0.12")
    assert [one.span.middle for one in sorted(found, key=lambda one: one.start)] == pytest.approx([6, 17, 26.7], abs=1)


def test_a_moment_has_its_object_s_path(cameras, run):
    ((path,),) = (row["paths"] for row in run("find", "a red car", cameras / "cars.mp4", "--json").rows)
    times, _, tops, _, heights = np.transpose(path)
    assert 15 < times[0] < times[-1] < 19 and (np.diff(tops + heights / 2) < 0).all()  # it drives up the picture


def test_a_visit_that_fills_a_recorder_s_file_is_one(footage, tmp_path):
    pictures = read_stills(footage / "room.mp4", np.arange(20, 50, 0.2).tolist(), 384)
    for first in (0, 10, 20):
        film(
            tmp_path / f"20260301_1200{first:02}.mp4",
            lambda time, first=first: pictures[round(5 * (first + time))],
            range(50),
            5,
        )
    for query in ("a person", "someone comes in", "someone leaves"):
        assert len(whenabouts.find(query, tmp_path)) == 1
    (visit,) = whenabouts.activity(tmp_path)
    assert (visit.start, visit.end) == pytest.approx((2.5, 24.5), abs=1.2) and len(visit.parts) == 3
    assert not [one for one in whenabouts.find("an empty room", tmp_path) if one.video.stem.endswith("10")]


def test_a_large_library_gives_what_a_full_search_does(cameras, monkeypatch):
    videos = [cameras / name for name in ("room.mp4", "cars.mp4", "bottles.mp4")]
    queries = (
        "a person",
        "a red car",
        "someone leaves",
        "two cars",
        "a dog",
        "an empty room",
        "how many people came in?",
        "someone leaves to the right",
        "a vehicle comes in from the top",
        "someone stops walking",
    )
    whole = [whenabouts.find(query, videos) for query in queries]
    monkeypatch.setattr("whenabouts.sources.bounds.LARGE_HOURS", 0)
    monkeypatch.setattr("whenabouts.sources.bounds._FEWEST_VIDEOS", 0)
    assert [whenabouts.find(query, videos) for query in queries] == whole and all(whole[:4])
    monkeypatch.setattr("whenabouts.sources.objects.summary._summarise", None)  # the catalog has kept them
    with patch.object(ObjectFinder, "in_view", autospec=True, side_effect=ObjectFinder.in_view) as grounding:
        assert whenabouts.find("two vehicles", videos)
    assert grounding.call_count == 1
    with patch("whenabouts.search.pipeline.ground_best", side_effect=ground_best) as grounding:
        whenabouts.find("someone leaves to the left", videos[:2])
    assert grounding.call_args.args[0][0].estimates.max() < 0.2  # though someone is there, and leaves


def test_a_moment_ends_when_its_event_does(cameras, tmp_path):
    pictures = read_stills(cameras / "cars.mp4", np.arange(11, 22, 0.1).tolist(), 384)
    video = film(tmp_path / "twice.mp4", lambda time: pictures[round(time * 10) % 110], range(220), 10)
    assert ends(whenabouts.find("a red car", video)) == near((4.3, 7.6), (15.3, 18.6))


def test_a_region_limits_the_search(cameras, run):
    taken = "when was a bottle taken?", cameras / "bottles.mp4"
    (right,) = whenabouts.find(*taken, region=(0.7, 0.3, 0.3, 0.7))
    assert right.box.centre[0] > 0.65 and right.span in [one.span for one in whenabouts.find(*taken)]
    assert run("find", "a car", cameras / "cars.mp4", "--region", "0.8,0.3,0.2,0.4").status == 1


def test_what_is_unwanted_is_left_out(cameras, run):
    rows = run("find", "a car", cameras / "cars.mp4", "--without", "a red car", "--json", "--sort", "time").rows
    assert [(row["start"], row["end"]) for row in rows] == near((4.5, 8.6), (25.5, 28))


def test_a_context_that_was_not_found_is_named(cameras, run):
    assert (
        '"a yellow bus" was not found in cars.mp4'
        in run("find", "a white car after a yellow bus", cameras / "cars.mp4").err
    )
    assert "warning" not in run("find", "a white car after the red car", cameras / "cars.mp4").err


def test_activity_is_listed_and_drawn(cameras, sample, run, tmp_path):
    result = run("activity", cameras / "cars.mp4", sample, "--json", "--picture", picture := tmp_path / "moved.png")
    assert [(row["start"], row["end"]) for row in result.rows] == near((4.5, 8.6), (15, 18), (15, 18.6), (25.5, 28))
    assert {row["query"] for row in result.rows} == {"a vehicle"} and "sample.mp4 was left out" in result.err
    lane = np.asarray(Image.open(picture))[118, 516:1316, 2] < 100  # the vehicles' is orange
    assert [lane[round(time / 30.2 * 800)] for time in (2, 6, 12, 17, 22, 27)] == [False, True] * 3
    assert "already exists" in run("activity", cameras / "cars.mp4", "--picture", picture).err
    assert ends(whenabouts.activity(cameras / "cars.mp4", region="0.55,0,0.1,0.2")) != ends(
        whenabouts.activity(cameras / "cars.mp4")
    )


def test_the_server_takes_the_same_options(cameras, encoder, tmp_path):
    with serving([cameras / "cars.mp4"], tmp_path, encoder) as client:
        wait_until_indexed(client)
        asked = {"q": "how many times was there a car?", "without": "a red car", "top": 1}
        found = client.get("/api/search", params=asked).json()
        assert (found["count"], len(found["moments"]), len(found["moments"][0]["box"])) == (2, 1, 4)
        assert len(client.get("/api/activity").json()["moments"]) == 4
        assert not client.get("/api/activity", params={"region": "0.8,0.3,0.2,0.4"}).json()["moments"]
        assert "four numbers" in client.get("/api/search", params={"q": "a car", "region": "left"}).json()["detail"]


def test_a_track_without_objects_is_searched_and_status_says_what_it_lacks(cameras, index_dir, run, monkeypatch):
    for file in index_dir.glob("tracks/*"):
        track, name = track_file.read_track(file), track_file.read_header(file)["encoder_name"]
        with monkeypatch.context() as patch:
            patch.setattr(track_file, "FORMAT_VERSION", 1)
            track_file.write_track(file, replace(track, objects=None), name)
    assert ends(whenabouts.find("a person", cameras / "room.mp4")) == near(*VISITS, seconds=1.6)
    assert ends(whenabouts.find("a red car", cameras / "cars.mp4")) == near((15, 19))
    assert "whenabouts status" in run("activity", cameras / "cars.mp4").err
    assert run("status").out.count("index again for objects") == 3
    run("index", "--force", cameras / "cars.mp4")
    assert [row["video"].endswith("cars.mp4") for row in run("status", "--json").rows if not row["lacks_regions"]] == [
        True
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--region", "100,50,200,200"], "as fractions from 0 to 1"),
        (["--region", "0,0,nan,1"], "as fractions from 0 to 1"),
        (["--region", "0,0,1"], "four numbers"),
        (["--region", "0,0,1,1", "--enrich"], "only by the default grounder"),
        (["--without", " "], "what to leave out is empty"),
    ],
)
def test_a_bad_option_is_refused_before_indexing(run, sample, index_dir, arguments, cause):
    result = run("find", "a cat", sample, *arguments)
    assert result.status == 2 and cause in result.err and not any(index_dir.glob("tracks/*"))


def test_edited_video_has_changes_and_exclusions_too(sample):
    assert ends(whenabouts.find("when does the coffee appear?", sample)) == near((3.7, 6.2), seconds=0.4)
    assert ends(whenabouts.find("no cat", sample)) == near((4, 12), (16, 20))
    assert ends(whenabouts.find("an animal", sample, without="a cat")) == []
