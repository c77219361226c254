"""The index: once for each content, safe against crashes and other writers."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from filming import BLUE, RED, film, plain

import whenabouts

QUERY = "a red screen"
COMMAND = [sys.executable, "-m", "whenabouts"]


def states(run):
    return {os.path.basename(row["video"]): row["state"] for row in run("status", "--json").rows}  # noqa: PTH119


def tracks(index_dir):
    return sorted(index_dir.glob("tracks/*.safetensors"))


def busy_video(path, seconds, seed=0):
    random = np.random.default_rng(seed)
    return film(path, lambda _: plain(random.integers(0, 256, 3), (64, 64)), range(seconds), rate=1)


def test_a_moved_renamed_or_copied_file_is_not_indexed_again(video, tmp_path, index_dir):
    assert [one.is_new for one in whenabouts.index(video)] == [True]
    (tmp_path / "sub").mkdir()
    moved = video.rename(tmp_path / "sub" / "other name.MOV")
    shutil.copy(moved, tmp_path / "copy.mp4")
    assert [one.is_new for one in whenabouts.index(tmp_path)] == [False, False]
    assert len(tracks(index_dir)) == 1
    assert [(match.video.name, match.copies) for match in whenabouts.find(QUERY)] == [("copy.mp4", (moved,))]


def test_a_changed_file_is_indexed_again_even_with_its_old_date(video):
    whenabouts.index(video)
    before = video.stat()
    film(video, lambda time: plain(RED if 3 <= time < 6 else BLUE))
    os.utime(video, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [round(match.start) for match in whenabouts.find(QUERY)] == [3]


def test_an_unchanged_folder_is_checked_without_reading_a_video(video, monkeypatch):
    whenabouts.index(video.parent)
    monkeypatch.setattr("whenabouts.store.editions.fingerprint", lambda path: pytest.fail(f"{path} was read"))
    assert [one.is_new for one in whenabouts.index(video.parent)] == [False]


def test_force_indexes_again(video):
    whenabouts.index(video)
    assert whenabouts.index(video, force=True)[0].is_new


def test_a_file_named_twice_or_through_a_loop_of_links_comes_once(video, tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path, target_is_directory=True)
    assert len(whenabouts.find(QUERY, [video, tmp_path, video])) == 1


def test_one_bad_file_is_reported_and_the_rest_go_on(video, tmp_path, run):
    (tmp_path / "a.mp4").write_text("not a video")
    (tmp_path / "z.r3d").write_text("raw")
    result = run("find", QUERY, tmp_path, "--json")
    assert [row["video"] for row in result.rows] == [str(video)]
    assert "a.mp4: unreadable" in result.err and "z.r3d: camera raw" in result.err
    assert result.status == 2
    assert run("index", tmp_path).out == "Indexed 0 new videos; 1 already indexed; 2 failed.\n"


def test_an_unplugged_drive_is_still_searched_and_never_pruned_unasked(base, tmp_path, run, index_dir):
    drive = tmp_path / "drive"
    drive.mkdir()
    shutil.copy(base, drive)
    run("index", drive)
    drive.rename(tmp_path / ".unplugged")

    for paths in ([], [drive], [drive / "b.mp4"]):
        assert [row["offline"] for row in run("find", QUERY, *paths, "--json").rows] == [True]
    assert "offline" in run("find", QUERY).out
    assert "Kept 1 offline video" in run("prune").err
    assert states(run) == {"b.mp4": "offline"}
    run("prune", "--offline")
    assert states(run) == {} and not tracks(index_dir)


def test_prune_forgets_what_was_deleted_or_changed(video, tmp_path, run, index_dir):
    deleted, changed = busy_video(tmp_path / "deleted.mp4", 2), busy_video(tmp_path / "changed.mp4", 3)
    run("index", tmp_path)
    deleted.unlink()
    busy_video(changed, 4)
    (index_dir / "tracks" / "mine.txt").write_text("not the index's")
    everything = {"b.mp4": "ok", "changed.mp4": "changed", "deleted.mp4": "deleted"}

    assert "Would forget 2 videos" in run("prune", "--dry-run").out
    assert states(run) == everything
    assert "Forgot 2 videos" in run("prune").out
    assert states(run) == {"b.mp4": "ok"} and len(tracks(index_dir)) == 1
    run("prune", tmp_path)
    assert not tracks(index_dir)
    assert video.exists() and changed.exists() and (index_dir / "tracks" / "mine.txt").exists()


def test_prune_keeps_the_track_of_a_file_that_moved(video, tmp_path, run):
    run("index", video)
    moved = video.rename(tmp_path / "moved.mp4")
    run("index", moved)
    run("prune")
    assert not whenabouts.index(moved)[0].is_new


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-1] + bytes([data[-1] ^ 1])])
def test_a_damaged_track_is_noticed_and_rebuilt(damage, video, run, index_dir):
    before = run("find", QUERY, video, "--json").rows
    (track,) = tracks(index_dir)
    track.write_bytes(damage(track.read_bytes()))
    assert states(run) == {"b.mp4": "damaged"}
    assert run("find", QUERY, "--json").rows == before


def test_a_full_disk_is_named_and_leaves_nothing_behind(video, run, index_dir, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_space)
        result = run("index", video)
    assert result.status == 2
    assert "No space left on device" in result.err and str(index_dir) in result.err
    assert not [path for path in index_dir.rglob("*") if path.is_file()]
    assert run("find", QUERY, video).status == 0


def test_the_index_option_beats_the_environment(video, tmp_path, run, index_dir):
    run("index", video, "--index", tmp_path / "elsewhere")
    assert len(tracks(tmp_path / "elsewhere")) == 1 and not tracks(index_dir)
    assert "must be a folder" in run("index", video, "--index", video).err


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_an_interruption_keeps_what_was_finished(stop, status, video, tmp_path, run, index_dir):
    long = busy_video(tmp_path / "long.mp4", 3000)
    with subprocess.Popen(
        [*COMMAND, "index", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        assert any("long.mp4" in line for line in process.stderr)
        time.sleep(0.5)
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert states(run) == {"b.mp4": "ok"}
    busy_video(long, 3)
    assert [one.is_new for one in whenabouts.index(tmp_path)] == [False, True]


def test_two_processes_index_at_once(tmp_path, run, index_dir):
    for seed in range(4):
        busy_video(tmp_path / f"{seed}.mp4", 5, seed)
    processes = [subprocess.Popen([*COMMAND, "index", tmp_path]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert states(run) == {f"{seed}.mp4": "ok" for seed in range(4)}
    assert len([path for path in index_dir.rglob("*") if path.is_file()]) == 12  # a record, tags and a track each
