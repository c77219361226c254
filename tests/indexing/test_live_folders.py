"""Servers and `--watch` follow their folders."""

import json
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial

import pytest
from filming import BLUE, RED, film, plain, remux
from serving import eventually, serving, wait_until_indexed

import whenabouts
from whenabouts.indexing import folder_watcher, resuming


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "videos").mkdir()
    return tmp_path / "videos"


@pytest.fixture(scope="module")
def blue(tmp_path_factory):
    return film(tmp_path_factory.mktemp("blue") / "blue.mp4", lambda time: plain(BLUE), range(100), rate=5)


def listed(client, *names):
    eventually(lambda: sorted(one["title"] for one in client.get("/api/library").json()["videos"]) == list(names))
    return wait_until_indexed(client)


def red_moments(client):
    return client.get("/api/search?q=a red screen&min_score=0.7").json()["moments"]


def deaf(*paths, **options):
    """As a network share is: the system reports nothing."""
    while not options["stop_event"].wait(0.05):
        yield set()


@pytest.mark.parametrize("is_share", [False, True])
def test_videos_are_added_renamed_and_deleted(is_share, folder, base, tmp_path, encoder, monkeypatch):
    monkeypatch.setattr(folder_watcher, "RESCAN_SECONDS", 0.2 if is_share else 1000)
    if is_share:
        monkeypatch.setattr("watchfiles.watch", deaf)
    with serving([folder], tmp_path, encoder) as client:
        (folder / "new").mkdir()
        shutil.copy(base, folder / "new/a.mp4")
        old = listed(client, "a.mp4")["a.mp4"]["id"]
        (moment,) = red_moments(client)
        client.post("/api/collection", json={"moments": [moment]})

        (folder / "new/a.mp4").rename(folder / "b.mp4")
        new = listed(client, "b.mp4")["b.mp4"]["id"]
        assert client.get(f"/api/videos/{old}/file").status_code == 404
        assert [one["video"] for one in client.get("/api/collection").json()["moments"]] == [new]

        (folder / "b.mp4").unlink()
        listed(client)
        assert not red_moments(client) and client.get("/api/collection").json()["unserved"] == 1


def test_nothing_is_given_of_a_changed_file_even_before_it_is_noticed(
    folder, base, blue, tmp_path, encoder, monkeypatch
):
    monkeypatch.setattr(folder_watcher, "RESCAN_SECONDS", 1000)
    monkeypatch.setattr("watchfiles.watch", deaf)
    for name in ("overwritten.mp4", "swapped.mp4"):
        shutil.copy(base, folder / name)
    (folder / "linked.mp4").symlink_to(blue)  # there from the start, so it was chosen by the user
    with serving([folder], tmp_path, encoder) as client:
        videos = {name: f"/api/videos/{one['id']}" for name, one in wait_until_indexed(client).items()}
        red_still = client.get(f"{videos['overwritten.mp4']}/still?time=13").content
        (folder / "swapped.mp4").unlink()
        (folder / "swapped.mp4").symlink_to(base)
        shutil.copy(blue, folder / "overwritten.mp4")
        for route in ("file", "still?time=1", "preview?start=0", "playback"):
            assert client.get(f"{videos['swapped.mp4']}/{route}").is_client_error
        assert not red_moments(client)

        listed(client, "blue.mp4", "overwritten.mp4")
        assert "swapped.mp4" in client.get("/api/library").json()["problems"][0]
        assert client.get(f"{videos['overwritten.mp4']}/still?time=13").content != red_still
        assert not red_moments(client)


def test_a_long_full_pass_makes_way_for_a_new_video(folder, base, blue, tmp_path, encoder, monkeypatch):
    has_begun, real = threading.Event(), resuming.build_track

    def build_track(path, encoder, report, earlier, quick, save):
        if path.stem == "long" and not quick and not has_begun.is_set():
            has_begun.set()
            eventually(lambda: report(1, 20))  # until it is stopped
        return real(path, encoder, report, earlier, quick, save)

    monkeypatch.setattr(resuming, "build_track", build_track)
    monkeypatch.setattr("whenabouts.web.indexer._TURN_SECONDS", 0)
    shutil.copy(blue, folder / "long.mp4")
    with serving([folder], tmp_path, encoder) as client:
        assert has_begun.wait(60)
        shutil.copy(base, folder / "new.mp4")
        assert not any(one["error"] or one["is_quick"] for one in listed(client, "long.mp4", "new.mp4").values())


def test_a_file_is_not_read_while_it_is_being_copied(folder, base, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(folder_watcher, "time", type("Clock", (), {"monotonic": lambda: now[0], "time": time.time}))
    watcher, content = folder_watcher.FolderWatcher([folder], lambda: list(folder.iterdir())), base.read_bytes()
    watcher.look()
    for size in (1000, 2000, len(content)):
        (folder / "a.mp4").write_bytes(content[:size])
        now[0] += 60
        assert not watcher.look()[0].is_settled
    now[0] += folder_watcher.SETTLE_SECONDS + 0.01
    assert watcher.look()[0].is_settled


@contextmanager
def watched(query, folder):
    matches, errors, stop = queue.Queue(), queue.Queue(), threading.Event()
    thread = threading.Thread(
        target=lambda: [
            matches.put(one) for one in whenabouts.watch(query, folder, min_score=0.7, stop=stop, on_error=errors.put)
        ]
    )
    thread.start()
    try:
        yield matches, errors
    finally:
        stop.set()
        thread.join()
    assert matches.empty()


def test_each_match_is_told_once(folder, base, tmp_path):
    def part(name, red):
        film(tmp_path / name, lambda time: plain(RED if red[0] <= time < red[1] else BLUE), range(50), rate=5)
        (tmp_path / name).rename(folder / name)

    def after_the_watcher_has_caught_up():
        (folder / "broken.mp4").write_text(str(time.time()))
        assert "broken.mp4" in str(errors.get(timeout=60))

    def next_match():
        match = matches.get(timeout=60)
        return match.video.name, round(match.start)

    part("hall_20260301_020000.mp4", (7, 10))
    with watched("a red screen", folder) as (matches, errors):
        assert next_match() == ("hall_20260301_020000.mp4", 7)
        part("hall_20260301_020010.mp4", (0, 3))  # the same moment goes on
        remux(base, folder / "growing.ts", format="mpegts")
        assert next_match() == ("growing.ts", 12)
        remux(base, folder / "growing.ts", shifts=(0, 20), format="mpegts")
        assert next_match() == ("growing.ts", 32)
        (folder / "growing.ts").rename(folder / "renamed.ts")
        after_the_watcher_has_caught_up()
        shutil.copy(base, folder / "last.mp4")
        assert next_match() == ("last.mp4", 12)


@pytest.mark.parametrize("command", [["find", "a red screen", "--json"], ["index"]])
def test_a_watching_command_prints_at_once_and_ends_on_ctrl_c(command, folder, base, run):
    run("index", base)
    arguments = [sys.executable, "-m", "whenabouts", *command, folder, "--watch"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background ignores it
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, preexec_fn=heed_ctrl_c, **pipes) as process:
        try:
            assert "Watching" in process.stderr.readline()
            shutil.copy(base, folder / "new.mp4")
            line = process.stdout.readline()
            assert "1 already indexed" in line if command == ["index"] else round(json.loads(line)["start"]) == 12
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_watching_is_refused_where_it_cannot_work(run, folder):
    assert "needs a folder" in run("find", "a cat", "--watch").err
    assert "no such file" in run("index", folder / "missing", "--watch").err
    assert "cannot read the time" in run("find", "a cat", folder, "--watch", "--since", "banana").err
