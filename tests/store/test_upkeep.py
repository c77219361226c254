"""The index follows what is deleted, replaced and edited, and loses nothing to an absent drive or a hasty prune."""

import os
import shutil
import threading
import time
from pathlib import Path

import pytest
from filming import BLUE, RED, film, plain, remux

import whenabouts
from whenabouts.core.files import fingerprint
from whenabouts.indexing.lazy_video import LazyVideo
from whenabouts.research.models.edvtg import features
from whenabouts.store import editions, volumes
from whenabouts.store.store import Store
from whenabouts.store.trash import KEPT_DAYS

QUERY = "a red screen"


def clip(path, seconds=4):
    """Red in its third second. Each length is another content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return film(path, lambda time: plain(RED if 2 <= time < 3 else BLUE), range(2 * seconds), rate=2)


def found(*paths):
    return {match.video.name: match.offline for match in whenabouts.find(QUERY, paths or None)}


def stored(index_dir, pattern="tracks/*"):
    return {path.name: path.read_bytes() for path in index_dir.glob(pattern)}


def states(run):
    return sorted(row["state"] for row in run("status", "--json").rows)


def let_days_pass(index_dir, days):
    for folder in index_dir.glob("pruned/*"):
        os.utime(folder, (then := time.time() - days * 86400, then))


def test_a_renamed_folder_outlives_an_offline_prune(tmp_path, run):
    run("index", clip(tmp_path / "trip/day/a.mp4").parents[1])
    (tmp_path / "trip").rename(tmp_path / "Rome")
    assert "Forgot 0 videos" in run("prune", "--offline").out
    assert found() == {"a.mp4": False}


def test_what_was_pruned_comes_back_whole_until_its_days_are_over(tmp_path, index_dir, run):
    video = clip(tmp_path / "card/a.mp4")
    video.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nA lighthouse.\n")
    run("index", video.parent, "--speech")
    before = stored(index_dir)
    away = video.parent.rename(tmp_path / ".away")
    told = run("prune", "--offline").out
    assert "Forgot 1 video." in told and "kept for up to 30 days" in told and not stored(index_dir)

    let_days_pass(index_dir, KEPT_DAYS - 1)
    run("prune")
    assert not whenabouts.index(away)[0].is_new and stored(index_dir).keys() == before.keys()
    assert whenabouts.find('"lighthouse"')[0].words == "A lighthouse."

    run("prune", away)
    let_days_pass(index_dir, KEPT_DAYS + 1)
    assert "freeing" in run("prune").out and not any(index_dir.glob("pruned/*"))


def test_the_space_can_be_freed_now(video, index_dir, run):
    run("index", video)
    run("prune", video)
    assert "freeing" in run("prune", "--now", "--dry-run").out and any(index_dir.glob("pruned/*"))
    assert "kept" not in run("prune", "--now").out
    assert not [path for path in index_dir.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["DCIM/a.mp4", "DCIM/b.mp4", "b.mp4"])
def test_another_card_at_the_same_place_loses_nothing(name, tmp_path, index_dir, run):
    card = tmp_path / "card"
    run("index", clip(card / "DCIM/a.mp4").parents[1])
    before = stored(index_dir)
    card.rename(tmp_path / ".first")
    clip(card / name, 5)
    for command in (["prune"], ["index", card], ["find", QUERY], ["prune", "--now"]):
        run(*command)
        assert before.items() <= stored(index_dir).items()
    assert states(run) == ["offline", "ok"]

    card.rename(tmp_path / ".second")
    (tmp_path / ".first").rename(card)
    assert not whenabouts.index(card)[0].is_new and states(run) == ["offline", "ok"]
    run("prune", "--offline")
    assert stored(index_dir) == before


def test_a_card_is_known_by_its_uuid_where_folders_have_no_lasting_numbers(tmp_path, monkeypatch):
    device, uuids = tmp_path.stat().st_dev, iter(["1234-ABCD", "1234-ABCD", "9999-0000", None])
    monkeypatch.setattr(os, "statvfs", lambda _: type("Fat", (), {"f_files": 0, "f_fsid": device}), raising=False)
    monkeypatch.setattr(os.path, "ismount", lambda _: True)
    monkeypatch.setattr(volumes, "_uuid", lambda _: next(uuids))
    (tmp_path / "remounted").mkdir()
    first, again, other, unnamed = (volumes.folder_mark(tmp_path / one, device) for one in (".", "remounted", ".", "."))
    assert first == again != other and unnamed == volumes.UNKNOWN


@pytest.mark.parametrize("command", [["index"], ["find", QUERY]])
def test_a_recorder_that_deletes_its_oldest_day_leaves_a_bounded_index(command, tmp_path, index_dir, run):
    recorder = tmp_path / "recorder"
    for day in range(4):
        clip(recorder / f"{day}/{day}.mp4", 4 + day)
        shutil.rmtree(recorder / str(day - 2), ignore_errors=True)
        let_days_pass(index_dir, KEPT_DAYS + 1)
        run(*command, recorder)
    assert [len(list(index_dir.glob(f"{one}/*"))) for one in ("tracks", "videos", "tags", "pruned")] == [2, 2, 2, 1]

    (recorder / "2/2.mp4").unlink()
    assert found() == {"3.mp4": False}
    shutil.rmtree(recorder / "3")
    assert "no videos here" in run("find", QUERY, recorder).err and not found()


def test_a_watched_folder_knows_a_deleted_subfolder(tmp_path):
    clip(tmp_path / "recorder/monday/a.mp4")
    (stop := threading.Event()).set()
    time.sleep(0.4)  # to settle
    assert list(whenabouts.watch(QUERY, tmp_path / "recorder", stop=stop))
    shutil.rmtree(tmp_path / "recorder/monday")
    assert not found()


def test_a_search_of_everything_follows_a_renamed_video(tmp_path):
    whenabouts.index((video := clip(tmp_path / "day/a.mp4")).parents[1])
    video.rename(tmp_path / "b.mp4")
    assert found() == {"b.mp4": False}


def test_a_growing_file_has_one_track_and_a_rotated_one_keeps_its_own(base, tmp_path, index_dir):
    (folder := tmp_path / "camera").mkdir()
    whole = remux(base, video := folder / "now.ts", format="mpegts").read_bytes()
    for share in (0.5, 0.75, 1):
        video.write_bytes(whole[: int(share * len(whole))])
        whenabouts.index(folder)
    assert len(list(index_dir.rglob("*.safetensors"))) == 1
    video.rename(folder / "old.ts")
    remux(clip(tmp_path / "next.mp4", 200), video, format="mpegts")
    assert [one.is_new for one in whenabouts.index(folder)] == [True, False]


@pytest.fixture
def large(video, monkeypatch):
    """Its last megabyte is an MP4 box that no player reads, and its fingerprint is from samples."""
    monkeypatch.setattr("whenabouts.core.files._READ_WHOLE_BYTES", 0)
    monkeypatch.setattr("whenabouts.core.files._SAMPLE_BYTES", 1024)
    video.write_bytes(video.read_bytes() + (10**6).to_bytes(4) + b"free" + bytes(10**6 - 8))
    whenabouts.index(video)
    return video


@pytest.mark.parametrize("keeps_date", [False, True])
def test_a_large_file_that_is_edited_in_place_is_read_again(keeps_date, large, tmp_path):
    copy, before, sampled = Path(shutil.copy2(large, tmp_path / "copy.mp4")), large.stat(), fingerprint(large)
    with large.open("r+b") as file:
        file.seek(-5000, os.SEEK_END)
        file.write(b"edited")
    if keeps_date:
        os.utime(large, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fingerprint(large) == sampled
    assert [one.is_new for one in whenabouts.index([large, copy])] == [True, False]
    assert whenabouts.index(large.rename(tmp_path / "moved.mp4"))[0].is_new is False
    assert len({record.fingerprint for record in Store().records()}) == 2


def test_a_large_file_that_is_only_touched_copied_or_moved_is_not(large, tmp_path, monkeypatch):
    large.touch()
    assert not any(one.is_new for one in whenabouts.index([large, shutil.copy(large, tmp_path / "copy.mp4")]))
    monkeypatch.setattr(editions, "whole_hash", lambda path: pytest.fail(f"{path} was read whole"))
    large.chmod(0o600)
    assert not whenabouts.index(large)[0].is_new
    assert not whenabouts.index(large.rename(tmp_path / "moved.mp4"))[0].is_new


def test_cached_frame_features_do_not_outlast_an_edit_between_the_samples(tmp_path, monkeypatch):
    monkeypatch.setattr("whenabouts.core.files._READ_WHOLE_BYTES", 0)
    monkeypatch.setattr("whenabouts.core.files._SAMPLE_BYTES", 16)
    video, keys = LazyVideo("a", tmp_path / "a.mp4", pytest.fail), set()
    for date, middle in enumerate((b"before", b"edited")):
        video.path.write_bytes(bytes(5000) + middle + bytes(595_000))
        os.utime(video.path, (date, date))
        keys.add(features._content(video))
    assert len(keys - {None}) == 2
