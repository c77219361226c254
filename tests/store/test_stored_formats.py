"""What users have stored must open in every later release. Never regenerate the files in `stored/`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from modelling import SMOL_LM
from safetensors.numpy import save_file

import whenabouts
from whenabouts.core.files import fingerprint
from whenabouts.core.types import Line, Request, Sample, Span, Target, Task, Track, unit
from whenabouts.research.training.stream import hash_of
from whenabouts.sources.sounds.events import all_heard
from whenabouts.sources.sounds.sound_file import read_sounds
from whenabouts.store.exported import was_exported
from whenabouts.store.store import Store
from whenabouts.store.track_file import read_track, write_track
from whenabouts.web.stores.collection_store import CollectionStore

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def index_v1(index_dir):
    """The sample video, indexed on a drive that is not here."""
    return shutil.copytree(STORED / "index-v1", index_dir, dirs_exist_ok=True)


def test_a_version_1_index_is_searched(index_v1):
    (match,) = whenabouts.find("a cup of coffee")
    assert (match.start, match.end) == pytest.approx((4, 8), abs=0.2)
    assert (match.video.name, match.video_duration, match.offline) == ("sample.mp4", 20, True)


def test_a_version_1_track_is_recognised_by_its_video(index_v1, sample):
    assert not whenabouts.index(sample)[0].is_new


@pytest.mark.parametrize("version", [2, 4])
def test_a_fixed_camera_s_track_keeps_its_objects(version, index_dir, run):
    """A small cat crosses a still picture from 3 to 9 s."""
    shutil.copytree(STORED / f"index-v{version}", index_dir, dirs_exist_ok=True)
    assert ("index again for objects" in run("status").out) == (version < 4)
    (moved,) = whenabouts.activity()
    assert (moved.start, moved.end) == pytest.approx((3, 9), abs=0.6) and moved.query == "an animal"
    assert moved.box == pytest.approx((0.13, 0.55, 0.68, 0.3), abs=0.08)
    assert whenabouts.find("a cat")[0].span.iou(moved.span) > 0.7


def test_a_version_5_track_keeps_the_camera_s_moves(index_dir):
    shutil.copytree(STORED / "index-v5", index_dir, dirs_exist_ok=True)
    assert [len(whenabouts.find(f"the camera pans {way}")) for way in ("right", "left")] == [1, 0]


def test_a_version_1_checkpoint_answers_as_it_did(index_v1, tmp_path):
    """A tiny `features` model, trained for a few steps on the sample's labels."""
    config = shutil.copytree(STORED / "checkpoint-v1", tmp_path / "checkpoint") / "config.json"
    config.write_text(config.read_text().replace(SMOL_LM.partition("@")[0], SMOL_LM))  # the hub's `main` may move
    (match,) = whenabouts.find("a cup of coffee", model=config.parent)
    assert (match.start, match.end, match.score) == pytest.approx((3.938, 7.938, 0.99), abs=0.02)


def test_a_version_1_mllc_checkpoint_answers_as_it_did(index_v1):
    match = whenabouts.find("a cat after an astronaut", model=STORED / "mllc-v1")[0]
    assert (match.span, match.context) == (Span(12, 16), Span(8, 12))
    assert match.score == pytest.approx(0.985, abs=0.01)


def test_version_1_text_on_screen_is_searched(index_v1):
    shutil.copytree(STORED / "text-v1", index_v1 / "tracks", dirs_exist_ok=True)
    (found,) = whenabouts.find('"church rd"', index_dir=index_v1)
    assert (found.start, found.end, found.written, found.box) == (1, 3.5, "Church Rd", (0.1, 0.2, 0.3, 0.1))


def test_a_version_1_transcript_is_searched(index_v1):
    shutil.copytree(STORED / "transcript-v1", index_v1 / "tracks", dirs_exist_ok=True)
    match = whenabouts.find("the take-off is scheduled for Thursday")[0]
    assert (match.span, match.words) == (Span(16.5, 19), "Lift-off is planned for Thursday evening.")


def test_a_record_from_a_newer_release_is_refused_and_left_alone(index_v1, run):
    (record,) = index_v1.glob("videos/*.json")
    record.write_text(json.dumps({"version": 3}))
    for command in (["find", "a cat"], ["prune", "--offline"]):
        assert "newer Whenabouts" in run(*command).err
    assert record.exists() and any(index_v1.glob("tracks/*"))


def test_a_track_from_a_newer_release_is_refused_and_left_alone(index_v1, sample, run):
    (track,) = index_v1.glob("tracks/*")
    save_file({"other": np.zeros(1)}, track, {"version": "6"})
    before = track.read_bytes()
    assert "newer Whenabouts" in run("index", sample).err
    assert track.read_bytes() == before


def test_an_hour_takes_under_3_mb_and_loses_little(tmp_path):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=768) + 0.6 * random.normal(size=(3600, 768)))
    write_track(tmp_path / "t", Track(np.arange(3600.0), vectors, 3600.0, "id", ("a warning",)), "name")
    track = read_track(tmp_path / "t")
    assert (tmp_path / "t").stat().st_size < 3e6
    assert np.vecdot(track.vectors, vectors).min() > 0.9999
    assert np.array_equal(track.edges, np.arange(3601.0))
    assert (track.encoder, track.warnings) == ("id", ("a warning",))


def test_a_version_1_resume_file_knows_its_labels():
    """It holds this hash of them, and a run with another is refused."""
    article = Request(("it's", "y"), Task.ARTICLE, transcript=(Line(Span(0, 1), "hi"),))
    samples = [
        Sample("a.mp4", Request(("a cat",)), (Target((Span(1.0, 2.5),), "7"),), 20.0),
        Sample("b", article, (Target(()), Target((Span(0, 1), Span(2, 3)), context=Span(4, 5)))),
    ]
    assert hash_of(samples) == "1b17539076dfa1ae99511beb43a9a7d3"


def test_version_1_tags_date_an_offline_video(index_v1):
    shutil.copytree(STORED / "tags-v1", index_v1 / "tags")
    (match,) = whenabouts.find("a cup of coffee", camera="iphone")
    assert match.recorded_at.isoformat()[:18] == "2026-03-01T08:00:0"


def test_version_2_tags_keep_what_a_sidecar_said(index_v1):
    shutil.copytree(STORED / "tags-v2", index_v1 / "tags")
    (match,) = whenabouts.find("a cup of coffee", camera="sony")
    assert (match.recorded_at.isoformat()[:18], match.recorded_from) == ("2019-07-04T14:05:3", "sidecar")


def test_version_1_tags_of_a_video_that_is_there_are_completed(index_dir, video):
    whenabouts.index(video)
    (file,) = (index_dir / "tags").iterdir()
    file.write_text('{"version": 1, "tags": {"size": "320x240"}}')
    whenabouts.find("a red screen", video)
    assert json.loads(file.read_text())["tags"].keys() > {"size", "opening"}


def test_a_version_2_record_and_a_version_1_edition_are_read(index_dir, tmp_path, monkeypatch):
    """Of a file of 600 kB that counted as large, and was edited between its samples."""
    store = Store(shutil.copytree(STORED / "record-v2", index_dir, dirs_exist_ok=True))
    (record,) = store.records()
    assert (record.root, len(record.folders), record.is_deleted) == (Path("/media/card"), 2, False)
    monkeypatch.setattr("whenabouts.core.files._READ_WHOLE_BYTES", 0)
    monkeypatch.setattr("whenabouts.core.files._SAMPLE_BYTES", 16)
    (tmp_path / "copy.mp4").write_bytes(bytes(5000) + b"edited" + bytes(595_000))
    assert store.look_at(tmp_path / "copy.mp4").fingerprint == record.fingerprint != fingerprint(tmp_path / "copy.mp4")


def test_a_version_1_mark_of_an_export_is_known(index_dir):
    Store(shutil.copytree(STORED / "exported-v1", index_dir / "exported").parent)
    assert was_exported("0123456789abcdef" * 2) and not was_exported("f" * 32)


def test_a_version_1_collection_is_read():
    (moment,) = CollectionStore(STORED / "collection-v1.jsonl").read()
    assert (moment.id, moment.query, moment.start, moment.end) == ("0123456789ab", "a cup of coffee", 4, 8)


def test_sounds_version_1():
    (heard,) = all_heard(read_sounds(STORED / "sounds-v1.safetensors"))
    assert (heard.text, heard.span.start, heard.span.end) == ("Bark", 0.5, 1.5)
