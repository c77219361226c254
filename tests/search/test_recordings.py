"""Consecutive files of one camera are one recording."""

from pathlib import Path

import pytest
from filming import BLUE, RED, film, plain, remux

import whenabouts
from whenabouts import Span
from whenabouts.media.stills import read_duration, read_stills
from whenabouts.search.chunks import Size

GREEN = (0, 255, 0)


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """20 s in two files: green from 2 to 5 s, and red from 8 to 13 s."""
    folder = tmp_path_factory.mktemp("halves")

    def scene(time):
        return plain(GREEN if 2 <= time < 5 else RED if 8 <= time < 13 else BLUE)

    return [film(folder / f"{at}.mp4", lambda time, at=at: scene(at + time), range(50), rate=5) for at in (0, 10)]


def lay_out(halves, folder, *names):
    """A name may come with the `creation_time` of its file."""
    for half, name in zip(halves, names, strict=True):
        name, _, time = name.partition("@")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        remux(half, folder / name, metadata={"creation_time": f"2026-03-01T{time}Z"} if time else {})
    return folder


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ("hall_20260301_020000.mp4", "hall_20260301_020011.mp4", True),
        ("hall/2026-03-01/23-59-50.mp4", "hall/2026-03-02/00-00-00.mp4", True),
        ("b.mp4@02:00:00", "a.mp4@02:00:10", True),
        ("GOPR0007.mp4@02:00:00", "GP010007.mp4@02:00:00", True),
        ("hall_20260301_020000.mp4", "hall_20260301_020020.mp4", False),
        ("hall_20260301_020000.mp4", "yard_20260301_020010.mp4", False),
        ("hall/20260301_020000.mp4", "yard/20260301_020010.mp4", False),
        ("1/20260301_020000.mp4", "2/20260301_020010.mp4", False),
        ("front_1.mp4@02:00:00", "back_2.mp4@02:00:10", False),
        ("1.mp4", "2.mp4", False),
    ],
)
def test_files_are_joined_only_if_one_camera_went_on(first, second, are_one, halves, tmp_path):
    found = whenabouts.find("a red screen", lay_out(halves, tmp_path, first, second), top=2, min_score=0.7)
    assert sorted(round(match.span.length) for match in found) == ([5] if are_one else [2, 3])


def test_a_counted_piece_does_not_take_the_first_one_s_time_of_day(halves, tmp_path):
    lay_out(halves, tmp_path, "hall_20260301_020000_000.mp4", "hall_20260301_020000_001.mp4")
    found = whenabouts.find("a red screen", tmp_path, min_score=0.7, since="2026-03-01 02:00", until="04:00")
    assert {match.video.stem[-1]: match.recorded_at.isoformat()[:16] for match in found} == {
        "0": "2026-03-01T02:00",
        "1": "2026-03-01",
    }


@pytest.mark.parametrize("suffix", ["ts", "mkv"])
def test_undated_segments_are_joined_if_their_timestamps_run_on(suffix, halves, tmp_path):
    for number, half in enumerate(halves):
        remux(half, tmp_path / f"part{number}.{suffix}", shifts=[1 + 10 * number])
    (match,) = whenabouts.find("a red screen", tmp_path, min_score=0.7)
    assert (round(match.span.length), match.recorded_at) == (5, None)


@pytest.mark.parametrize("chunk_seconds", [3600, 5])
def test_a_moment_across_the_boundary_is_one_result_and_one_clip(chunk_seconds, halves, tmp_path, run, monkeypatch):
    monkeypatch.setattr("whenabouts.search.pipeline.SHORT", Size(chunk_seconds, 60))
    folder = lay_out(halves, tmp_path / "hall", "20260301_020000.mp4", "20260301_020010.mp4")
    exports = "--clips", tmp_path / "clips", "--export", tmp_path / "a.edl"
    result = run("find", "how many times was there a red screen", folder, "--json", *exports)
    (row,) = result.rows
    assert "1 time." in result.err and (row["start"], row["end"]) == pytest.approx((8, 13), abs=0.2)
    assert [(Path(part["video"]).stem[-2:], round(part["end"])) for part in row["parts"]] == [("00", 10), ("10", 3)]
    (clip,) = (tmp_path / "clips").iterdir()
    assert read_duration(clip) == pytest.approx(5, abs=0.01)
    assert all(still[0, 0, 0] > 200 for still in read_stills(clip, [0, 1.9, 2.1, 4.9]))
    assert (tmp_path / "a.edl").read_text().count("FROM CLIP NAME") == 2

    (late,) = whenabouts.find("a red screen", folder, since="2026-03-01 02:00:12")
    assert late.span == Span(row["start"], row["end"])
    assert not whenabouts.find("a red screen", folder, since="2026-03-01 02:00:14")


def test_another_model_s_moments_are_joined_too(halves, tmp_path):
    class Whole:
        def ground(self, video, request):
            assert video.path.is_file()
            return [whenabouts.Answer((whenabouts.Moment(Span(0, video.duration), 0.9),))]

    folder = lay_out(halves, tmp_path, "hall_20260301_020000.mp4", "hall_20260301_020010.mp4")
    assert [match.span for match in whenabouts.find("anything", folder, model=Whole())] == [Span(0, 20)]


def test_a_split_room_gives_the_answers_of_the_whole(shared, tmp_path, run):
    """Three people come in turn, at 6, 22 and 50 s. The second is there when the first file ends."""
    for start, end in [(0, 35), (35, 72)]:
        pictures = read_stills(shared / "footage/room.mp4", [at / 3 for at in range(3 * start, 3 * end)], 512)
        path = tmp_path / f"hall_20260301_0200{start:02}.mp4"
        film(path, lambda time, own=pictures: own[round(3 * time)], range(len(pictures)), rate=3)
    query = "a blonde woman dressed in black after a woman in a long grey cardigan"
    (row,) = run("find", query, tmp_path, "--json").rows
    assert row["video"].endswith("35.mp4") and (row["start"], row["end"]) == pytest.approx((15, 34), abs=2.5)
    (context,) = row["context_parts"]
    assert context["video"].endswith("00.mp4") and (context["start"], context["end"]) == pytest.approx((6, 19), abs=2.5)
    for command in (["find", "a person", "--sort", "time"], ["activity"]):
        (visit,) = (row for row in run(*command, tmp_path, "--json").rows if row["start"] < 34 and "parts" in row)
        assert visit["end"] == pytest.approx(44.5, abs=2)
    assert len(run("find", "when did someone come in?", tmp_path, "--json").rows) == 3
