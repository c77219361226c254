"""The SQLite catalog follows the index's files, whatever happens to it."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from whenabouts.sources.speech.transcript_index import TABLE
from whenabouts.store.catalog import TRACKS, Catalog

WRITER = """
import sys
from pathlib import Path
from whenabouts.store.catalog import TRACKS, Catalog

catalog = Catalog(Path())
catalog.path = Path(sys.argv[1])
for number in range(150):
    catalog.rows(TRACKS, {f"{sys.argv[2]}-{number}": "1", f"shared-{number}": "1"}, lambda name: (1.0, name, 0, 0))
"""
SAID = {"a": "the red car stop", "b": "the car is red"}


def transcript_row(name):
    return "model", b"", b"", b"", b"", SAID[name]


def having(catalog, words, stamps=None):
    return catalog.files_with_words(TABLE, words, stamps or dict.fromkeys(SAID, "1"), transcript_row)


def test_a_row_is_made_once_and_again_when_its_file_changes(index_dir):
    made = []

    def rows(**stamps):
        return Catalog(index_dir).rows(TRACKS, stamps, lambda name: made.append(name) or (len(made), "[]", 0, 0))

    assert rows(a="1", b="1") == rows(a="1", b="1") == {"a": (1, "[]", 0, 0), "b": (2, "[]", 0, 0)}
    assert rows(a="1", b="2", c="1") == {"a": (1, "[]", 0, 0), "b": (3, "[]", 0, 0), "c": (4, "[]", 0, 0)}


def test_words_follow_their_transcript(index_dir, monkeypatch):
    catalog = Catalog(index_dir)
    assert (having(catalog, '"red car"'), having(catalog, "NEAR(red car, 2)")) == ({"a"}, {"a", "b"})
    monkeypatch.setitem(SAID, "a", "a blue van")
    assert having(catalog, "red", {"a": "2", "b": "1"}) == {"b"}


def flip_a_value(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE transcripts SET sentence_model = 'modem'")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"no database" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\0")),
        flip_a_value,
    ],
    ids=["missing", "another file", "cut short", "zeroed", "a changed value"],
)
@pytest.mark.parametrize("is_running", [True, False])
def test_a_damaged_catalog_is_made_again(damage, is_running, index_dir):
    having(catalog := Catalog(index_dir), "car")
    damage(catalog.path)
    catalog = catalog if is_running else Catalog(index_dir)
    assert having(catalog, '"red car"') == {"a"}
    assert catalog.rows(TABLE, {"a": "1"}, transcript_row) == {"a": ("model", b"", b"", b"", b"")}


def test_a_cache_that_cannot_be_written_only_costs_time(index_dir, tmp_path):
    (tmp_path / "file").touch()
    catalog = Catalog(index_dir)
    catalog.path = tmp_path / "file/catalog.sqlite"
    assert having(catalog, '"red car"') == {"a"}


def test_several_processes_write_at_once(index_dir):
    catalog = Catalog(index_dir)
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, catalog.path, name], stderr=subprocess.PIPE) for name in "abc"
    ]
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [(b"", 0)] * 3
    stamps = {f"{name}-{number}": "1" for name in ("a", "b", "c", "shared") for number in range(150)}
    assert catalog.rows(TRACKS, stamps, pytest.fail) == {name: (1.0, name, 0, 0) for name in stamps}


def test_indexing_fills_the_catalog_and_pruning_empties_it(video, index_dir, run):
    def counts():
        with closing(sqlite3.connect(Catalog(index_dir).path)) as database:
            tables = "videos", "tracks", "summaries", "transcripts", "transcripts_words('lighthous')"
            return [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]

    video.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nA lighthouse.\n")
    run("index", video, "--speech")
    assert counts() == [1] * 5
    run("prune", video)
    assert counts() == [0] * 5
