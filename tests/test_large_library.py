"""A library too large to ground whole. Its tracks are the sample's scenes, shifted and shuffled."""

import numpy as np
import pytest

import whenabouts
from whenabouts.core.types import Track, unit
from whenabouts.grounding import search, skimming
from whenabouts.grounding.confidence import threshold
from whenabouts.grounding.estimating import level
from whenabouts.library import library, scanning, store
from whenabouts.library.catalog import Catalog
from whenabouts.library.sketch import SignProducts, sketch_of
from whenabouts.library.track_file import read_track, write_track

VIDEOS = 120


@pytest.fixture
def folder(encoder, sample, index_dir, tmp_path, monkeypatch):
    whenabouts.index(sample, index_dir=tmp_path / "sample")
    scenes, rng = read_track(next(tmp_path.glob("sample/tracks/*"))).vectors, np.random.default_rng(0)
    (folder := tmp_path / "videos").mkdir()
    for number in range(VIDEOS):
        shots = rng.choice(scenes, 5) + 0.7 * unit(rng.normal(size=(5, encoder.width)))
        vectors = unit(shots.repeat(rng.integers(1, 12, 5), axis=0))
        (video := folder / f"{number}.mp4").write_text(f"no video, so never to be decoded: {number}")
        record, times = (index := store.Store()).look_at(video), 15.0 * np.arange(len(vectors))
        write_track(index.track_path(record, encoder.id), Track(times, vectors, times[-1] + 15, encoder.id), "name")
        index.remember(record)
    monkeypatch.setattr("whenabouts.library.catalog.cache_folder", lambda: tmp_path / "cache")
    return folder


@pytest.fixture
def reads(monkeypatch):
    """The tracks that were read whole."""
    files = []
    monkeypatch.setattr(library, "read_track", lambda file: files.append(file) or read_track(file))
    return files


@pytest.fixture
def scanned(monkeypatch):
    """The tracks whose codes were read, in a library that is large enough for sketches."""
    files, products = [], scanning._code_products
    monkeypatch.setattr(scanning, "_code_products", lambda some, by: files.extend(some) or products(some, by))
    monkeypatch.setattr(scanning, "_ROUND_HOURS", 1.5)
    monkeypatch.setattr(scanning, "_LEADERS", 5)
    return files


def track_of(video, encoder):
    index = store.Store()
    return index.track_path(index.look_at(video), encoder.id)


def exhaustively(query, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(search, "skim_by", lambda grounder, *given: skimming.skim_by(object(), *given))
        return whenabouts.find(query, top=5, min_score=0)


def test_a_skim_finds_what_a_full_search_does_from_few_tracks_and_no_video(folder, reads, monkeypatch):
    monkeypatch.setattr(store, "fingerprint", None)
    assert len(whenabouts.index(folder)) == VIDEOS
    for query in ("a cat", "a rocket after a cat", "children play football"):
        reads.clear()
        found = whenabouts.find(query, top=5, min_score=0)
        assert 0 < len(reads) < 0.6 * VIDEOS
        assert found == exhaustively(query, monkeypatch)


def test_sketches_choose_the_tracks_to_scan_and_keep_a_shot_of_one_frame(folder, encoder, scanned, monkeypatch):
    (dog,), file = encoder.encode_text(["a dog"]), track_of(folder / "7.mp4", encoder)
    track = read_track(file)
    track.vectors[3] = unit(track.vectors[3] + 0.3 * dog + 0.9 * unit(np.random.default_rng(1).normal(size=len(dog))))
    write_track(file, track, "name")

    best = whenabouts.find("a dog", min_score=0)[0]
    assert best == exhaustively("a dog", monkeypatch)[0]
    assert (best.video.name, best.start, best.end) == ("7.mp4", 45, 60)
    assert 0 < len(scanned) < VIDEOS / 3
    assert whenabouts.find("a cat", top=5, min_score=0) == exhaustively("a cat", monkeypatch)


def test_the_scan_goes_on_while_it_finds_videos_that_the_sketches_underrated(folder, scanned, monkeypatch):
    whenabouts.index(folder)
    from_sketches = scanning._from_sketches
    monkeypatch.setattr(scanning, "_from_sketches", lambda files, *by: from_sketches(files[::-1], *by))
    monkeypatch.setattr(scanning, "_LEADERS", 30)
    assert whenabouts.find("a cat", top=5, min_score=0) == exhaustively("a cat", monkeypatch)
    assert len(scanned) > 0.8 * VIDEOS


@pytest.mark.parametrize("width", [768, 100])
def test_products_with_a_sketch_follow_the_true_ones_without_bias(width):
    rng = np.random.default_rng(0)
    uneven = rng.lognormal(size=width).clip(max=4)  # a few of an encoder's numbers are far larger than the rest
    frames, queries = (unit(rng.normal(size=(count, width)) * scale) for count, scale in ((500, uneven), (8, 1)))
    sketch = sketch_of(frames, notes=None)
    rough, true = (SignProducts(queries)(sketch.bits) * sketch.scales).ravel(), (queries @ frames.T).ravel()
    assert np.corrcoef(rough, true)[0, 1] > 0.75
    assert rough @ true / (true @ true) == pytest.approx(1, abs=0.15)


def test_a_search_that_finds_nothing_still_has_its_best_guess(folder, monkeypatch, caplog):
    best = exhaustively("children play football", monkeypatch)[0]
    with caplog.at_level("INFO", "whenabouts"):
        assert whenabouts.find("children play football", min_score=0.99) == []
    assert f"best guess scores {best.score:.2f}" in caplog.text


def test_what_is_said_is_found_in_a_large_library(folder, monkeypatch):
    (folder / "9.srt").write_text("1\n00:00:20,000 --> 00:00:23,000\nThe lighthouse keeper feeds a cat.\n")
    whenabouts.index(folder / "9.mp4", speech=True)
    best = whenabouts.find("the lighthouse keeper", min_score=0)[0]
    assert (best.video.name, best.start, best.end) == ("9.mp4", 20, 23)
    assert whenabouts.find("a cat", top=5, min_score=0) == exhaustively("a cat", monkeypatch)


def test_a_folder_that_is_moved_and_linked_is_known_by_its_new_path(folder):
    folder.rename(moved := folder.with_name("moved"))
    folder.symlink_to(moved)
    index = store.Store()
    list(index.records())
    assert index.look_at(folder / "7.mp4").path == str(moved / "7.mp4")


def test_a_changed_track_and_a_damaged_catalog_are_noticed(folder, encoder, monkeypatch):
    whenabouts.index(folder)
    (dog,), index = encoder.encode_text(["a dog"]), store.Store()
    write_track(track_of(folder / "7.mp4", encoder), Track(np.zeros(1), dog[None], 9, encoder.id), "name")
    found = whenabouts.find("a dog")
    assert (found[0].video.name, found[0].video_duration) == ("7.mp4", 9)

    catalog = Catalog(index, encoder.id).path
    whole = catalog.read_bytes()
    catalog.write_bytes(whole[:-2000] + bytes(2000))
    assert whenabouts.find("a dog") == found
    assert catalog.read_bytes()[-2000:] != bytes(2000)


def test_levelling_does_not_reach_into_the_next_shot():
    levelled = level(np.array([[3.0, 0, 6, 30, 0, 3]]), links=np.array([1.0, 1, 0, 0, 1]))
    assert levelled.tolist() == [[1.5, 3, 3, 30, 1.5, 1.5]]


@pytest.mark.parametrize("query", ["a cat", "a cat before a rocket", "a cup then a cat", "a cat while a rocket stands"])
def test_a_small_library_is_searched_exactly_from_few_of_its_videos(query, folder, monkeypatch):
    monkeypatch.setattr(skimming, "LARGE_HOURS", 1000)
    asked, ask = [], search.ask
    monkeypatch.setattr(search, "ask", lambda *given: asked.append(given) or ask(*given))
    found = whenabouts.find(query, top=5, min_score=0)
    assert 5 <= len(asked) < VIDEOS
    asked.clear()
    assert found == exhaustively(query, monkeypatch) and len(asked) == VIDEOS


def test_the_threshold_rises_with_the_hours_searched_unless_one_is_given(folder):
    assert threshold(300) == 0.4 < threshold(3 * 3600) < threshold(10 * 3600) <= threshold(1e9) < 1
    ranked = whenabouts.find("a cat", top=500, min_score=0.4)
    least = threshold(sum(one.duration for one in whenabouts.index(folder)))
    assert whenabouts.find("a cat", top=500) == [one for one in ranked if one.score >= least] != ranked
