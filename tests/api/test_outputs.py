"""No output replaces an input or a video, nor anything else unasked."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest

import whenabouts
from whenabouts import InputError, Span
from whenabouts.labels.label_store import LabelStore

ROWS = [
    {"video": "b.mp4", "query": "a blue screen", "spans": [[0, 12]]},
    {"video": "b.mp4", "query": "a red screen", "spans": [[12, 15]]},
]


@pytest.fixture
def home(video, sample, tmp_path, monkeypatch):
    """Two videos, labels of one, and other files of a user's."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample, "sample.mp4")
    for name in ("labels.jsonl", "mine.jsonl"):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    Path("labels.csv").write_text("video,query,start,end\nb.mp4,a red screen,12,15\n")
    Path("steps.txt").write_text("a blue screen\na red screen\n")
    Path("page.html").write_text("<h1>Mine</h1>")
    Path("link.mp4").symlink_to("b.mp4")
    os.link("labels.csv", "hard.csv")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eval labels.csv --save b.mp4 --overwrite", "is an input"),
        ("eval labels.csv --save sample.mp4 --overwrite", "is a video"),
        ("eval labels.csv --report link.mp4 --overwrite", "is an input"),
        ("eval labels.csv --save hard.csv --overwrite", "is an input"),
        ("eval labels.csv --train-labels mine.jsonl --save mine.jsonl --overwrite", "is an input"),
        ("eval labels.csv --save mine.jsonl", "--overwrite"),
        ("eval labels.csv --report page.html", "--overwrite"),
        ("eval labels.csv --save same --report same", "two outputs"),
        ("find red . --export sample.mp4 --overwrite", "is an input"),
        ("find red b.mp4 --export link.mp4 --overwrite", "is an input"),
        ("find red b.mp4 --export labels.csv", "--overwrite"),
        ("align steps.txt b.mp4 --export steps.txt --overwrite", "is an input"),
        ("align steps.txt b.mp4 --export b.mp4 --overwrite", "is an input"),
        ("tempo labels.jsonl --out b.mp4 --overwrite", "is an input"),
        ("tempo labels.jsonl --out mine.jsonl", "--overwrite"),
        ("label labels.jsonl --out labels.jsonl --restart", "is an input"),
        ("label labels.jsonl --out sample.mp4 --restart", "is a video"),
        ("label labels.jsonl --out mine.jsonl", "--overwrite"),
    ],
)
def test_a_command_refuses_and_changes_nothing(command, cause, home, run):
    before, result = contents(home), run(*command.split())
    assert (result.status, contents(home)) == (2, before)
    assert cause in result.err


def test_eval_replaces_its_own_outputs_and_others_when_asked(home, run):
    for _ in range(2):
        assert run("eval", "labels.csv", "--save", "run.jsonl", "--report", "run.html").status == 0
    assert run("eval", "labels.csv", "--save", "mine.jsonl", "--overwrite").status == 0
    assert Path("mine.jsonl").read_text() == Path("run.jsonl").read_text()


def test_an_indexed_video_is_kept_even_where_it_was_not_searched_or_has_a_new_name(home, run):
    run("index", "sample.mp4")
    found, before = whenabouts.find("a red screen", "b.mp4"), Path("sample.mp4").read_bytes()
    assert "indexed video" in run("find", "a red screen", "b.mp4", "--export", "sample.mp4", "--overwrite").err
    Path("sample.mp4").rename("renamed.mp4")
    with pytest.raises(InputError, match="indexed video"):
        whenabouts.save(found, "renamed.mp4", overwrite=True)
    assert Path("renamed.mp4").read_bytes() == before


@pytest.mark.parametrize("name", ["collection.jsonl", "chapters.jsonl", "Collection.JSONL", f"videos/{'0' * 32}.json"])
def test_nothing_that_the_index_keeps_is_written_whether_it_exists_or_not(name, home, index_dir, run):
    found = whenabouts.find("a red screen", "b.mp4")
    other = shutil.copytree(index_dir, home / "other")  # which this process never opens
    Path("link.jsonl").symlink_to(index_dir / name)
    for _ in range(2):
        before = contents(index_dir) | contents(other)
        for path in (index_dir / name, other / name, "link.jsonl"):
            assert "part of the index" in run("find", "a red screen", "b.mp4", "--export", path, "--overwrite").err
            with pytest.raises(InputError, match="part of the index"):
                whenabouts.save(found, path, overwrite=True)
        assert contents(index_dir) | contents(other) == before
        (index_dir / name).write_text("")
    for path in (index_dir / "exports/collection.jsonl", index_dir / "mine.jsonl", "collection.jsonl"):
        whenabouts.save(found, path)


def test_a_reel_that_was_not_indexed_may_be_made_again(home, run):
    for _ in range(2):
        assert run("find", "a red screen", "b.mp4", "--top", 1, "--export", "reel.mp4", "--overwrite").status == 0


def test_training_replaces_no_files_that_it_did_not_write(home, run):
    Path("config.json").write_text("{}")
    result = run("train", "laptop", "labels=labels.csv", "--out", ".", "--restart")
    assert (result.status, Path("config.json").read_text()) == (2, "{}")


def test_the_server_takes_no_other_file_for_its_labels(home):
    Path("notes.jsonl").write_text('{"note": "mine"}\n')
    with pytest.raises(InputError, match="line 1"):
        LabelStore(Path("notes.jsonl"))


def test_a_replaced_file_keeps_its_permissions(home, run):
    for name in ("labels.jsonl", "labels.csv"):
        Path(name).chmod(0o600)
    LabelStore(Path("labels.jsonl")).accept(home / "b.mp4", "new", Span(1, 2), None, None)
    run("find", "a red screen", "b.mp4", "--export", "labels.csv", "--overwrite")
    assert "new" in Path("labels.jsonl").read_text() and "score" in Path("labels.csv").read_text()
    assert {stat.S_IMODE(Path(name).stat().st_mode) for name in ("labels.jsonl", "labels.csv")} == {0o600}
