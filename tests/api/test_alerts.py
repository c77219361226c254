"""Alerts, sent to a server of the test's own on loopback."""

import base64
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filming import film
from serving import eventually

import whenabouts
from whenabouts.alerts.ledger import Ledger
from whenabouts.media.stills import read_stills

RED = "a red screen"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        is_down = self.server.is_down
        (self.server.refused if is_down else self.server.taken).append((self.path, body))
        self.send_response(503 if is_down else 200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("whenabouts.alerts.outbox.FIRST_WAIT", 0.1)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.taken, server.refused, server.is_down, server.host = [], [], False, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@contextmanager
def watching(query, folder, index_dir, **options):
    stop, found = threading.Event(), []
    thread = threading.Thread(target=lambda: found.extend(whenabouts.watch(query, folder, stop=stop, **options)))
    thread.start()
    try:
        if options.get("notify"):
            eventually(lambda: list(index_dir.glob("alerts/*/ledger.json")))
        yield found
    finally:
        stop.set()
        thread.join()


def red(path, seconds):
    """Each length is another video."""
    film(path.parents[1] / path.name, numbers=range(5 * seconds), rate=5).rename(path)


def test_a_failed_send_is_tried_again_and_a_restart_neither_loses_nor_repeats(server, tmp_path, index_dir):
    (folder := tmp_path / "door").mkdir()
    red(folder / "old.mp4", 17)
    options = {"notify": f"http://{server.host}/hook?key=1", "since": "now"}
    with watching(RED, folder, index_dir, **options):
        server.is_down = True
        red(folder / "first.mp4", 18)
        eventually(lambda: len(server.refused) > 1)
        server.is_down = False
        eventually(lambda: server.taken)
        server.is_down, server.refused = True, []
        red(folder / "second.mp4", 19)
        eventually(lambda: server.refused)
    server.is_down = False
    red(folder / "third.mp4", 20)  # while nothing watches
    (folder / "first.mp4").rename(folder / "renamed.mp4")
    with watching(RED, folder, index_dir, **options):
        eventually(lambda: len(server.taken) >= 3)
    with watching(RED, folder, index_dir, **options) as found:
        red(folder / "fourth.mp4", 21)
        eventually(lambda: len(server.taken) >= 4)
    alerts = [json.loads(body) for _, body in server.taken]
    assert [one["message"].splitlines()[-1].split(".")[0] for one in alerts] == ["first", "second", "third", "fourth"]
    assert all(base64.b64decode(one["attachments"][0]["base64"]).startswith(b"\xff\xd8") for one in alerts)
    assert {path for path, _ in server.taken} == {"/hook?key=1"} and len(found) == 1
    assert (
        not list(index_dir.glob("alerts/*/*.jpg"))
        and "key=1" not in next(index_dir.glob("alerts/*/*.json")).read_text()
    )


def test_one_visit_is_one_alert_over_ntfy(server, shared, tmp_path, index_dir):
    """The visitor walks in during the first file, stands through the second, and walks out in the third."""
    (folder := tmp_path / "hall").mkdir()
    pictures = read_stills(shared / "footage/room.mp4", [20 + at / 5 for at in range(150)], 384)
    with watching("someone walks", folder, index_dir, notify=f"ntfy://{server.host}/hall"):
        ledger = next(index_dir.glob("alerts/*/*.json"))
        for first in (0, 10, 20):
            own, name = pictures[5 * first :], f"20260301_1200{first:02}.mp4"
            film(tmp_path / name, lambda time, own=own: own[round(5 * time)], range(50), 5).rename(folder / name)
            eventually(lambda name=name: name in ledger.read_text())
        eventually(lambda: not Ledger(ledger).state.unsent)
    ((path, body),) = server.taken
    assert path.startswith("/hall?") and "someone+walks" in path and body.startswith(b"\xff\xd8")
    assert len(whenabouts.find("someone walks", folder)) > 1


def test_since_now_keeps_a_new_video_with_no_date(tmp_path, index_dir):
    (folder := tmp_path / "door").mkdir()
    red(folder / "old.mp4", 17)
    with watching(RED, folder, index_dir, since="now") as found:
        eventually(lambda: list(index_dir.glob("tracks/*")))
        red(folder / "20200101_000000.mp4", 18)
        red(folder / "new.mp4", 19)
        eventually(lambda: found)
    assert [one.video.name for one in found] == ["new.mp4"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a cat", "--notify", "json://127.0.0.1"], "add --watch"),
        (["a cat", "--watch", "--notify", "nowhere://me:secret@127.0.0.1"], "cannot send alerts to nowhere://"),
        (["did Dave come in?", "--watch"], 'cannot watch for "Dave"'),
        (["who came in last?", "--watch"], "cannot watch for the last"),
    ],
)
def test_what_cannot_be_sent_or_watched_for_is_refused(run, tmp_path, arguments, cause):
    result = run("find", arguments[0], tmp_path, *arguments[1:])
    assert result.status == 2 and cause in result.err and "secret" not in result.err


def test_a_stored_ledger_opens_and_a_damaged_or_newer_one_is_refused(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[1] / "stored/alerts-v1.json", tmp_path))
    state = Ledger(path).state
    assert state.files["/door/a.mp4"].spans == {1: [whenabouts.Span(12, 15)]} and state.unsent[0].title == RED
    for content in ('{"version": 2}', "{"):
        path.write_text(content)
        with pytest.raises(whenabouts.StorageError):
            Ledger(path)
