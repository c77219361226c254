"""Folders as people keep them, and an index that is moved about or cannot be written."""

import errno
import shutil
import sys
from pathlib import Path

import pytest
from filming import BLUE, RED, film, plain, remux
from PIL import Image

import whenabouts
from whenabouts import InputError
from whenabouts.media.discovery.video_files import walk
from whenabouts.media.stills import read_stills

LITTER = [
    "#recycle",
    "@Recycle",
    "@eaDir/b.mp4",
    "#snapshot/GMT+01-2026.01.01",
    "@Recently-Snapshot/GMT+01_2026",
    ".zfs/snapshot/daily",
    "$RECYCLE.BIN/S-1-5-21",
    "System Volume Information",
    "__MACOSX",
    ".Trash-1000/files",
    "Photos Library.photoslibrary/resources/derivatives",
    "Trip.fcpbundle/Day 1/Render Files",
]


def put(source, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, path))


def walked(folder):
    return [path.relative_to(folder).as_posix() for path in walk(folder, pytest.fail)]


def test_bins_snapshots_and_thumbnails_are_passed_over_unless_named(base, tmp_path, run):
    kept = ["#1 wedding/b.mp4", "@home/b.mp4", "Recycled art/b.mp4", "resources/b.mp4", "snapshots/b.mp4"]
    for name in [*kept, *(f"{folder}/b.mp4" for folder in LITTER)]:
        put(base, tmp_path / name)
    assert walked(tmp_path) == kept
    assert "Passed over 10 folders" in run("index", tmp_path).err
    assert walked(tmp_path / "#recycle") == ["b.mp4"]


def test_a_bin_that_is_already_in_the_index_is_not_searched(video, tmp_path, run):
    run("index", video, put(video, tmp_path / "#recycle/b.mp4"))
    result = run("find", "a red screen", "--json")
    assert {row["video"] for row in result.rows} == {str(video)} and "#recycle" in result.err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' paths are too short")
def test_a_video_is_found_under_1200_folders(base, tmp_path, run):
    folders = [tmp_path / ("a/" * depth) for depth in range(1, 1201)]
    for folder in folders:
        folder.mkdir()
    video = put(base, folders[-1] / "b.mp4")
    try:
        assert [row["video"] for row in run("find", "a red screen", tmp_path, "--json").rows] == [str(video)]
    finally:  # pytest's own removal cannot go so deep
        video.unlink()
        for folder in reversed(folders):
            folder.rmdir()


def test_source_code_is_no_video_and_no_error(base, tmp_path, run):
    remux(base, tmp_path / "recording.ts", format="mpegts")
    for name, text in {"main.ts": "Generic.x = 1;\n" * 99, "a.mts": "", "go.mod": "module example\n"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "wide.ts").write_text("export const a = 1;", encoding="utf-16")
    assert walked(tmp_path) == ["recording.ts"]
    assert run("find", "a red screen", tmp_path).status == 0


def test_no_video_is_passed_over_in_silence(base, tmp_path, run):
    blue, red = (Image.fromarray(plain(colour)) for colour in (BLUE, RED))
    blue.save(tmp_path / "moving.gif", save_all=True, append_images=[red], duration=3000)
    blue.save(tmp_path / "still.gif")
    for name in ("GS01.360", "proxy.lrv", "notes.bak"):
        put(base, tmp_path / name)
    assert walked(tmp_path) == ["GS01.360", "moving.gif"]
    result = run("find", "a red screen", tmp_path, "--json")
    assert {Path(row["video"]).name for row in result.rows} == {"GS01.360", "moving.gif"}
    assert "proxy.lrv" in result.err and "notes.bak" in result.err


@pytest.mark.parametrize("arguments", ["cam/b.mp4", "cam/gone.mp4", "cam", "cam/", ".", "cam/b.mp4 cam/b.mp4"])
def test_a_forgotten_query_is_named(arguments, base, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("index", put(base, tmp_path / "cam/b.mp4"))
    result = run("find", *arguments.split())
    assert (result.status, result.out) == (2, "") and "the query is missing" in result.err
    with pytest.raises(InputError, match="the query is missing"):
        whenabouts.find(arguments.split()[0])


def test_a_query_may_be_the_name_of_the_folder_that_follows_it(base, tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put(base, tmp_path / "a red screen/b.mp4")
    assert run("find", "a red screen", "a red screen").status == 0


@pytest.mark.parametrize("new", ["r/renamed.mp4", "r/deeper/b.mp4", "beside/b.mp4"])
def test_a_renamed_video_outlives_a_prune(new, base, tmp_path, run):
    old = put(base, tmp_path / "r/b.mp4")
    run("index", old.parent)
    (tmp_path / new).parent.mkdir(exist_ok=True)
    old.rename(tmp_path / new)
    assert "Forgot 0 videos" in run("prune").out
    assert [one.is_new for one in whenabouts.index(tmp_path)] == [False]
    (tmp_path / new).unlink()
    assert "Forgot 1 video" in run("prune").out


def test_a_read_only_index_is_searched_and_what_it_lacks_is_named(video, tmp_path, index_dir, run, monkeypatch):
    run("index", video)
    put(video, tmp_path / "copy.mp4")
    film(tmp_path / "new.mp4", numbers=range(30))
    real = Path.mkdir  # every write begins with it, and permissions do not stop root

    def mkdir(folder, *arguments, **options):
        if folder.is_relative_to(index_dir):
            raise OSError(errno.EROFS, "Read-only file system")
        return real(folder, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", mkdir)
    result = run("find", "a red screen", tmp_path, "--json")
    assert [(row["video"], row["copies"]) for row in result.rows] == [(str(video), [str(tmp_path / "copy.mp4")])]
    assert result.status == 2 and "new.mp4: left out" in result.err
    assert "Read-only file system" in run("index", tmp_path).err


def test_moments_are_sorted_by_time_on_screen_and_in_exports(sample, tmp_path, run):
    put(sample, tmp_path / "take 10.mp4")
    pictures = read_stills(sample, [at / 5 for at in range(90)])
    film(tmp_path / "take 2.mp4", lambda time: pictures[round(5 * time)], range(len(pictures)), rate=5)
    result = run("find", "a cat", tmp_path, "--sort", "time", "--json", "--export", tmp_path / "a.jsonl")
    shown = [(Path(row["video"]).stem, round(row["start"])) for row in result.rows]
    assert shown == [("take 2", 0), ("take 2", 12), ("take 10", 0), ("take 10", 12)]
    assert (tmp_path / "a.jsonl").read_text() == result.out
    assert [(one.video.stem, round(one.start)) for one in whenabouts.find("a cat", tmp_path, sort="time")] == shown
