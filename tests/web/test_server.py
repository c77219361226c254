import io
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import av
import httpx
import pytest
from filming import retake
from serving import serving, wait_until_indexed

from whenabouts import InputError, Span
from whenabouts.core.hosts import reachable_names
from whenabouts.indexing import resuming
from whenabouts.labels.label_store import LabelStore
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.web.stores.chapter_store import ChapterStore

TOKEN = "a-token-of-the-test"


@pytest.fixture
def client(video, tmp_path, encoder):
    (tmp_path / "broken.mp4").write_text("no video")
    with serving([tmp_path / "broken.mp4", video], tmp_path, encoder) as client:
        client.videos = wait_until_indexed(client)
        client.id = client.videos["b.mp4"]["id"]
        yield client


def accept(client, start, end, query="a red screen", **more):
    span = {"start": start, "end": end}
    return client.post(
        "/api/labels", json={"action": "accept", "video": client.id, "query": query, "span": span} | more
    )


def test_search_curve_and_chapters(client):
    assert "not a video" in client.videos["broken.mp4"]["error"]
    found = client.get("/api/search", params={"q": "a red screen"}).json()
    assert (found["moments"][0]["start"], found["moments"][0]["end"]) == pytest.approx((12, 15), abs=0.3)
    curve = client.get(f"/api/videos/{client.id}/curve", params={"q": "a red screen"}).json()
    assert curve["edges"][curve["values"].index(max(curve["values"]))] == pytest.approx(12, abs=0.3)
    like = client.get("/api/similar", params={"video": client.id, "start": 1, "end": 2}).json()
    assert like["moments"][0]["start"] == pytest.approx(15, abs=0.3)
    steps = {"video": client.id, "text": "1. a red screen\n2. children play football"}
    assert [bool(one["moment"]) for one in client.post("/api/align", json=steps).json()["chapters"]] == [True, False]
    assert "/api/search" in client.get("/openapi.json").json()["paths"]


def test_eight_clients_search_finished_videos_while_another_is_indexed(video, tmp_path, encoder, monkeypatch):
    later, may_finish, real = retake(tmp_path / "later.mkv", 0), threading.Event(), resuming.build_track
    monkeypatch.setattr(
        resuming, "build_track", lambda path, *rest: (path == video or may_finish.wait()) and real(path, *rest)
    )
    with serving([video, later], tmp_path, encoder) as client, ThreadPoolExecutor(8) as pool:
        while not client.get("/api/search?q=a red screen").json()["searched"]:
            may_finish.wait(0.1)
        replies = list(pool.map(lambda number: client.get(f"/api/search?q=a red screen {number % 3}"), range(24)))
        may_finish.set()
        assert {(reply.status_code, reply.json()["searched"]) for reply in replies} == {(200, 1)}
        wait_until_indexed(client)
        assert client.get("/api/search?q=a red screen").json()["searched"] == 2


def test_pictures_and_downloads(client, video):
    assert (
        client.get(f"/api/videos/{client.id}/file", headers={"Range": "bytes=4-11"}).content == video.read_bytes()[4:12]
    )
    with av.open(io.BytesIO(client.get(f"/api/videos/{client.id}/preview?start=10").content)) as preview:
        assert preview.duration / av.time_base == pytest.approx(10, abs=0.1)
    moments = [{"video": client.id, "query": "red", "start": 12, "end": 15}] * 2
    clips = zipfile.ZipFile(io.BytesIO(client.post("/api/export", json={"moments": moments, "format": "zip"}).content))
    assert clips.namelist() == ["01_b_12.0-15.0s.mp4", "02_b_12.0-15.0s.mp4"]
    edl = client.post("/api/export", json={"moments": moments, "format": "edl", "padding": 1}).text
    assert "00:00:11:00 00:00:16:00" in edl


def test_labels_from_many_clients_are_all_kept_and_ready_for_training(client, video, tmp_path):
    theirs = '{"Video": "other.mp4", "query": "theirs", "spans": [[1, 2]], "note": "kept"}'
    (tmp_path / "labels.jsonl").write_text(theirs)
    with ThreadPoolExecutor(8) as pool:
        assert all(
            one.is_success for one in pool.map(lambda at: accept(client, at, at + 1, f"event {at % 2}"), range(16))
        )
    accept(client, 0.2, 1.1, "event 0")
    absent = {"action": "absent", "video": client.id}
    assert client.post("/api/labels", json=absent | {"query": "event 0"}).status_code == 409
    client.post("/api/labels", json=absent | {"query": "a cat"})

    rows = {row.query: row for row in read_dataset(tmp_path / "labels.jsonl").rows}
    assert {query: len(row.target.spans) for query, row in rows.items()} == {
        "theirs": 1,
        "event 0": 8,
        "event 1": 8,
        "a cat": 0,
    }
    assert (rows["event 0"].target.spans[0], rows["event 0"].video) == (Span(0.2, 1.1), "b.mp4")
    assert (tmp_path / "labels.jsonl").read_text().startswith(theirs + "\n")

    accept(client, 1, 2, "once")
    left = client.post(
        "/api/labels", json={"action": "remove", "video": client.id, "query": "once", "span": {"start": 1, "end": 2}}
    )
    assert "once" not in left.text


def test_a_labels_file_that_cannot_be_read_is_not_written_over(client, tmp_path):
    (tmp_path / "labels.jsonl").write_text("{broken")
    assert "line 1" in accept(client, 1, 2).json()["detail"] and (tmp_path / "labels.jsonl").read_text() == "{broken"
    with pytest.raises(InputError, match="line 1"):
        LabelStore(tmp_path / "labels.jsonl")


def test_bad_requests_are_explained(client):
    for reply, status, cause in [
        (client.get("/api/search?q=%20"), 400, "empty"),
        (client.get("/api/search", params={"q": "word " * 100}), 400, "too long"),
        (client.get("/api/search?q=a&model=os:system"), 400, "choose from default"),
        (client.get("/api/search?q=a&min_score=nan"), 422, "min_score"),
        (client.get("/api/videos/b.mp4/file"), 404, "not given"),
        (client.get(f"/api/videos/{client.videos['broken.mp4']['id']}/file"), 400, "not a video"),
        (client.get("/static/%2e%2e/app.py"), 404, "Not Found"),
        (accept(client, 5, 4), 422, "the start is after the end"),
        (accept(client, 50, 60), 400, "past the end"),
        (client.post("/api/align", content=b" " * 2_000_001), 413, "at most"),
        (client.get("/api/library", headers={"Host": "rebound.example"}), 403, "localhost"),
        (client.post("/api/labels", headers={"Origin": "http://127.0.0.1:1"}), 403, "other sites"),
        (client.get("/api/library", headers={"Sec-Fetch-Site": "cross-site"}), 403, "other sites"),
    ]:
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text


def test_the_command_needs_its_token_and_keeps_a_label_through_a_kill(run, video, tmp_path):
    run("index", video)
    command = [sys.executable, "-m", "whenabouts", "serve", "--port", "0"]
    settings = {"env": os.environ | {"WHENABOUTS_TOKEN": TOKEN}, "cwd": tmp_path, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **settings) as server:
        try:
            link = httpx.URL(server.stdout.readline().strip())
            with httpx.Client(base_url=f"http://127.0.0.1:{link.port}", trust_env=False, timeout=60) as client:
                assert link.host == "127.0.0.1"
                assert {client.get(path).status_code for path in ("/", "/api/library", "/?token=wrong")} == {401}
                assert client.get("/api/library", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
                assert client.get(link).headers["location"] == "/"
                client.id = wait_until_indexed(client)["b.mp4"]["id"]
                assert accept(client, 12, 15).is_success
            assert "cannot listen" in run("serve", video, "--port", link.port, "--labels", tmp_path / "a.jsonl").err
        finally:
            server.send_signal(signal.SIGKILL)
    assert json.loads((tmp_path / "whenabouts-labels.jsonl").read_text())["spans"] == [[12, 15]]


def test_a_correction_of_an_outdated_label_is_a_conflict(client):
    accept(client, 4, 9)
    assert accept(client, 4, 5, replaces={"start": 4, "end": 9}).is_success
    assert accept(client, 7, 9, replaces={"start": 4, "end": 9}).status_code == 409
    assert accept(client, 4.5, 9, ids=[]).status_code == 409
    assert [one["spans"] for one in client.get("/api/labels").json()] == [[[4, 5]]]


def test_each_occurrence_keeps_its_own_context(client):
    for start in (5, 15):
        accept(client, start, start + 2, context={"start": start - 3, "end": start})
    (label,) = accept(client, 5, 7.5).json()
    assert (label["spans"], label["contexts"]) == ([[5, 7.5], [15, 17]], [[2, 5], [12, 15]])


def test_undo_brings_back_the_very_line_unless_it_has_changed_again(client, tmp_path):
    lines = '{"Video": "b.mp4", "query": "a red screen", "spans": [[1, 2]], "note": "mine"}\n'
    (tmp_path / "labels.jsonl").write_text(lines)
    first, second = (accept(client, 1, end).headers["Whenabouts-Undo"] for end in (2.5, 3))
    statuses = [client.post(f"/api/undo/{change}").status_code for change in (first, second, first, first)]
    assert statuses == [409, 200, 200, 404] and (tmp_path / "labels.jsonl").read_text() == lines


def test_a_server_on_every_address_is_named_as_a_phone_can_reach_it(monkeypatch):
    addresses = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20", "eth0": "169.254.3.3"}
    interfaces = {name: [SimpleNamespace(family=socket.AF_INET, address=one)] for name, one in addresses.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: interfaces)
    monkeypatch.setattr("psutil.net_if_stats", lambda: dict.fromkeys(addresses, SimpleNamespace(isup=True)))
    assert reachable_names("0.0.0.0") == ["192.168.1.20", "172.17.0.1"]


def test_version_1_chapters_are_read():
    (kept,) = ChapterStore(Path(__file__).parents[1] / "stored/chapters-v1.jsonl").read()
    assert [(one.title, one.step, one.start, one.found.start) for one in kept.moved] == [
        ("a cup of coffee", 1, 6.4, 3.938),
        ("Part 1", None, 2, 0),
    ]


def test_a_download_is_named_for_its_query_or_its_video(client):
    def name(*queries):
        moments = [{"video": client.id, "query": query, "start": 1, "end": 2} for query in queries]
        reply = client.post("/api/export", json={"moments": moments, "format": "srt"})
        return unquote(reply.headers["Content-Disposition"].partition("filename")[2].removeprefix("*=utf-8''"))

    assert name('../a "red"\r\nscreen: लाल?') == "a red screen लाल.srt"
    assert len(name("é" * 500).encode()) < 110 and name("NUL") == '="NUL_.srt"'
    # `b.srt` beside `b.mp4` would become its transcript.
    assert {name("one", "two"), name("?"), name("B")} == {"moments in b.srt"}


def test_a_transcript_is_named_for_its_video(client, monkeypatch):
    monkeypatch.setattr("whenabouts.web.served_videos.ServedVideos.lines", lambda *given: [])
    replies = (client.get(f"/api/videos/{client.id}/transcript/vtt?in={source}") for source in ("said", "written"))
    names = [unquote(reply.headers["Content-Disposition"].partition("''")[2]) for reply in replies]
    assert names == ["transcript of b.vtt", "text on screen in b.vtt"]
