"""Whatever the server saves as a label can be read back."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from filming import BLUE, film, plain
from hypothesis import example, given
from hypothesis import strategies as st
from serving import eventually, serving, wait_until_indexed

from whenabouts import InputError, Span
from whenabouts.labels.label_store import LabelStore
from whenabouts.research.datasets import reading
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.video_folder import VideoFolder

LATIN_1 = os.fsdecode(b"caf\xe9.mp4")
AWKWARD = st.sampled_from(list(' \t\n\r\x00\x1c\x85\u2028\ufeff\udce9\ud83d"\\a'))
queries = st.text(AWKWARD | st.characters(), max_size=6)
names = st.binary(min_size=1, max_size=6).filter(lambda name: not set(name) & {0, *b"/"}).map(os.fsdecode)
seconds = st.floats(0, 360_000).map(lambda time: round(time, 3))
spans = st.none() | st.tuples(seconds, seconds).map(lambda ends: Span(*sorted(ends)))


@given(st.lists(st.tuples(names, queries, spans), min_size=1, max_size=4))
@example([(LATIN_1, "a cat", Span(1, 2)), (" a ", "\x1c", None), (" a ", "a\x1cdog", None)])
def test_what_is_saved_is_read_back_and_what_is_refused_changes_nothing(changes):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        label_store, expected = LabelStore(folder / "labels.jsonl"), {}
        for video, query, span in ((folder / f"{stem}x", *rest) for stem, *rest in changes):
            try:
                label_store.accept(video, query, span, None, None) if span else label_store.mark_absent(video, query)
                expected[video, " ".join(query.split())] = span
            except InputError:
                pass
        saved = {(one.video, one.query): one.spans for one in LabelStore(label_store.path).read()}
        rows = read_dataset(label_store.path).rows if expected else ()
    assert saved == {(folder / row.video, row.query): row.target.spans for row in rows}
    assert saved.keys() == expected.keys()
    assert all(span in saved[event] if span else not saved[event] for event, span in expected.items())


def test_a_video_whose_name_is_not_utf8_is_labelled_and_scored(base, tmp_path, encoder, run):
    with serving([Path(shutil.copy(base, tmp_path / LATIN_1))], tmp_path, encoder) as client:
        (video,) = wait_until_indexed(client).values()
        change = {"action": "accept", "video": video["id"], "query": "a red screen", "span": {"start": 12, "end": 15}}
        assert client.post("/api/labels", json=change).status_code == 200
        assert client.post("/api/labels", json=change | {"action": "absent", "query": "\x1c"}).is_client_error
        assert [one["query"] for one in client.get("/api/labels").json()] == ["a red screen"]
    (made,) = run("eval", tmp_path / "labels.jsonl", "--json", "--save", tmp_path / "run.jsonl").rows
    (read,) = run("eval", tmp_path / "labels.jsonl", "--json", "--predictions", tmp_path / "run.jsonl").rows
    assert made["metrics"]["mIoU"] == read["metrics"]["mIoU"] > 85
    assert "not UTF-8" in run("find", "a red screen", tmp_path / LATIN_1, "--export", tmp_path / "a.csv").err


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("align", '{"video": "ID", "text": "a cat \\ud83d"}'),
        ("align", '{"video": "\\ud83d", "text": "a cat"}'),
        ("align", '{"video": "ID", "text": "a cat", "model": "\\ud83d"}'),
        ("labels", '{"video": "ID", "action": "absent", "query": "\\ud83d"}'),
        ("export", '{"format": "csv", "moments": [{"video": "ID", "query": "\\ud83d", "start": 1, "end": 2}]}'),
    ],
)
def test_half_a_character_is_the_clients_error(route, body, video, tmp_path, encoder):
    with serving([video], tmp_path, encoder) as client:
        body = body.replace("ID", wait_until_indexed(client)["b.mp4"]["id"])
        reply = client.post(f"/api/{route}", content=body, headers={"Content-Type": "application/json"})
    assert reply.is_client_error and reply.json()["detail"]


def test_an_accept_parses_only_its_own_line(tmp_path, monkeypatch):
    lines = (f'{{"video": "a.mp4", "query": "event {number}", "spans": [[1, 2]]}}\n' for number in range(500))
    (tmp_path / "labels.jsonl").write_text("".join(lines))
    label_store, parsed, real = LabelStore(tmp_path / "labels.jsonl"), [], reading.parse
    monkeypatch.setattr(reading, "parse", lambda value, *rest: parsed.append(value) or real(value, *rest))
    label_store.accept(tmp_path / "a.mp4", "a cat", Span(1, 2), None, None)
    assert len(label_store.read()) == 501 and {one["query"] for one in parsed} == {"a cat"}


def label_red(client, name, **more):
    def ready():
        videos = client.get("/api/library").json()["videos"]
        return next((one["id"] for one in videos if one["name"] == name and one["state"] == "ready"), None)

    change = {"action": "accept", "query": "a red screen", "span": {"start": 12, "end": 15}} | more
    client.post("/api/labels", json=change | {"video": (video := eventually(ready))}).raise_for_status()
    return video


def test_labels_follow_a_video_whose_name_another_takes(base, tmp_path, encoder, run):
    (folder := tmp_path / "videos").mkdir()
    labels = tmp_path / "labels.jsonl"
    shutil.copy(base, folder / "a.mp4")
    with serving([folder], tmp_path, encoder) as client:
        old = label_red(client, "a.mp4")
    (folder / "sorted").mkdir()
    (folder / "a.mp4").rename(folder / "sorted/red.mp4")
    film(folder / "a.mp4", lambda time: plain(BLUE), range(100), rate=5)
    assert run("eval", labels, "--json").rows[0]["metrics"]["mIoU"] > 85
    assert VideoFolder(read_dataset(labels), None).find("videos/a.mp4") == folder / "sorted/red.mp4"  # as `train` does

    with serving([folder], tmp_path, encoder) as client:
        new = wait_until_indexed(client)["red.mp4"]["id"]
        assert [one["video"] for one in client.get("/api/labels").json()] == [new]
        assert label_red(client, "a.mp4", action="absent") == old
    rows = map(json.loads, labels.read_text().splitlines())
    assert [(row["version"], row["video"], row["spans"]) for row in rows] == [
        (1, "videos/sorted/red.mp4", [[12, 15]]),
        (1, "videos/a.mp4", []),
    ]


def test_labels_without_a_fingerprint_follow_by_the_index(video, tmp_path, encoder, run):
    (labels := tmp_path / "labels.jsonl").write_text('{"video": "b.mp4", "query": "a red screen", "spans": [[12, 15]]}')
    run("index", video, "--index", tmp_path / "index")
    renamed = video.rename(tmp_path / "c.mp4")
    assert run("eval", labels, "--json", "--index", tmp_path / "index").rows[0]["metrics"]["mIoU"] > 85
    with serving([renamed], tmp_path, encoder) as client:
        new = wait_until_indexed(client)["c.mp4"]["id"]
        assert [one["video"] for one in client.get("/api/labels").json()] == [new]
    assert json.loads(labels.read_text())["video"] == "c.mp4"


def test_a_served_copy_does_not_take_the_labels_of_a_video_that_is_still_there(video, tmp_path, encoder):
    with serving([video], tmp_path, encoder) as client:
        label_red(client, "b.mp4")
    with serving([Path(shutil.copy(video, tmp_path / "copy.mp4"))], tmp_path, encoder) as client:
        label_red(client, "copy.mp4")
    assert [row.video for row in read_dataset(tmp_path / "labels.jsonl").rows] == ["b.mp4", "copy.mp4"]
