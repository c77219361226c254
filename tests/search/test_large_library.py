"""A library too large to ground whole. Its tracks are the sample's scenes, shifted and shuffled."""

import json

import numpy as np
import pytest

import whenabouts
from whenabouts import Answer, Moment, Span
from whenabouts.core.types import Track, unit
from whenabouts.indexing import library
from whenabouts.loading import load_encoder
from whenabouts.query.parsing import parse_query
from whenabouts.search import pipeline
from whenabouts.search.chunk_search import ChunkSearch
from whenabouts.sources import bounds
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.prefilter import scan, summary
from whenabouts.sources.shots.prefilter.frame_scores import smooth_within_shots
from whenabouts.sources.sketch import SignProducts, sketch_of
from whenabouts.sources.speech import transcripts
from whenabouts.sources.speech.source import SpeechSource
from whenabouts.sources.speech.transcript_file import read_transcript
from whenabouts.store import store
from whenabouts.store.track_file import read_track, write_track

VIDEOS = 120


@pytest.fixture
def folder(encoder, sample, index_dir, tmp_path):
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
    return folder


@pytest.fixture
def reads(monkeypatch):
    """The tracks that were read whole."""
    files = []
    monkeypatch.setattr(library, "read_track", lambda file: files.append(file) or read_track(file))
    monkeypatch.setattr("whenabouts.sources.seen.evidence._MOST_CHECKED", 40)
    return files


@pytest.fixture
def scanned(monkeypatch):
    """The tracks whose codes were read, in a library that is large enough for sketches."""
    files, products = [], scan._code_products
    monkeypatch.setattr(scan, "_code_products", lambda some, by: files.extend(some) or products(some, by))
    monkeypatch.setattr(scan, "_ROUND_HOURS", 1.5)
    monkeypatch.setattr(scan, "_LEADERS", 5)
    return files


def track_of(video, encoder):
    index = store.Store()
    return index.track_path(index.look_at(video), encoder.id)


def exhaustively(query, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            pipeline, "ground_best", lambda bounds, ground, *_, **__: {at: ground(at) for at in range(VIDEOS)}
        )
        return whenabouts.find(query, top=5, min_score=0)


def test_the_prefilter_finds_what_a_full_search_does_from_few_tracks_and_no_video(folder, reads, monkeypatch):
    monkeypatch.setattr("whenabouts.store.editions.fingerprint", None)
    assert len(whenabouts.index(folder)) == VIDEOS
    for query in ("a cat", "a rocket after a cat", "children play football"):
        reads.clear()
        found = whenabouts.find(query, top=5, min_score=0)
        assert 0 < len(reads) < 0.6 * VIDEOS
        assert found == exhaustively(query, monkeypatch)


def test_sketches_choose_the_tracks_to_scan_and_keep_a_shot_of_one_frame(folder, encoder, scanned, monkeypatch):
    (dog,), file = encoder.encode_text(["a dog"]), track_of(folder / "7.mp4", encoder)
    track = read_track(file)
    other_shot = 1.2 * unit(np.random.default_rng(1).normal(size=len(dog)))
    track.vectors[3] = unit(track.vectors[3] + 0.35 * dog + other_shot)
    write_track(file, track, "name")

    best = whenabouts.find("a dog", min_score=0)[0]
    assert 0 < len(scanned) < VIDEOS / 2
    assert best == exhaustively("a dog", monkeypatch)[0]
    assert (best.video.name, best.start, best.end) == ("7.mp4", 45, 60)
    monkeypatch.setattr(scan, "_LEADERS", 40)  # as outside this test, since a fifth place needs a margin
    assert whenabouts.find("a cat", top=5, min_score=0) == exhaustively("a cat", monkeypatch)


def test_the_scan_goes_on_while_it_finds_videos_that_the_sketches_underrated(folder, scanned, monkeypatch):
    whenabouts.index(folder)
    from_sketches = scan._from_sketches
    monkeypatch.setattr(scan, "_from_sketches", lambda files, *by: from_sketches(files[::-1], *by))
    monkeypatch.setattr(scan, "_LEADERS", 30)
    found = whenabouts.find("a cat", top=5, min_score=0)
    assert len(scanned) > 0.8 * VIDEOS
    assert found == exhaustively("a cat", monkeypatch)


@pytest.mark.parametrize("width", [768, 100])
def test_products_with_a_sketch_follow_the_true_ones_without_bias(width):
    rng = np.random.default_rng(0)
    uneven = rng.lognormal(size=width).clip(max=4)  # a few of an encoder's numbers are far larger than the rest
    frames, queries = (unit(rng.normal(size=(count, width)) * scale) for count, scale in ((500, uneven), (8, 1)))
    bits, scales = sketch_of(frames)
    rough, true = (SignProducts(queries)(bits) * scales).ravel(), (queries @ frames.T).ravel()
    assert np.corrcoef(rough, true)[0, 1] > 0.75
    assert rough @ true / (true @ true) == pytest.approx(1, abs=0.15)


def test_a_search_that_finds_nothing_still_has_its_best_guess(folder, monkeypatch, caplog):
    best = exhaustively("children play football", monkeypatch)[0]
    with caplog.at_level("INFO", "whenabouts"):
        assert whenabouts.find("children play football", min_score=0.99) == []
    assert f"best guess scores {best.score:.2f}" in caplog.text


def test_what_is_said_is_found_from_few_of_the_transcripts(folder, monkeypatch):
    small_talk = ["Prices rose again last month.", "Turn left at the next junction.", "That was a fine goal."]
    for number in range(VIDEOS):
        said = "The lighthouse keeper feeds Kowalczyk." if number == 9 else small_talk[number % 3]
        (folder / f"{number}.srt").write_text(f"1\n00:00:20,000 --> 00:00:23,000\n{said}\n")
    whenabouts.index(folder, speech=True)
    read = []
    monkeypatch.setattr(transcripts, "read_transcript", lambda file: read.append(file) or read_transcript(file))
    paraphrase = "a man who looks after a lighthouse gives food"
    for query in ("the lighthouse keepers", "Kowalczyk", 'who "keeper feeds"', paraphrase):
        read.clear()
        (best,) = whenabouts.find(query, top=1, min_score=0)
        assert (best.video.name, best.start, best.end) == ("9.mp4", 20, 23) and len(read) < VIDEOS / 4
    for query in ("a cat", "a fine goal"):
        assert whenabouts.find(query, top=5, min_score=0) == exhaustively(query, monkeypatch)


def test_the_bounds_from_the_catalog_hold_for_sentences_with_some_of_the_words(folder, encoder):
    things = "kettle ladder violin tractor lantern".split()
    for number in range(20):
        lines = (f"She carries the {things[at]} to the {things[(at + number) % 5]}." for at in range(1 + number % 5))
        cues = (f"{at + 1}\n00:00:{at}0,000 --> 00:00:{at}3,000\n{line}\n" for at, line in enumerate(lines))
        (folder / f"{number}.srt").write_text("\n".join(cues))
    whenabouts.index([folder / f"{number}.mp4" for number in range(20)], speech=True)
    index = store.Store()
    videos = list(library.Library(index, encoder).videos(sorted(folder.glob("*.mp4")), print))
    speech = SpeechSource(index)
    for query in map(parse_query, ("a woman carries a ladder to the violin", "the kettle to", "a storm at sea")):
        bounds = speech.bounds(query, videos)
        assert np.count_nonzero(bounds.estimates) == 20
        for at in np.flatnonzero(bounds.estimates):
            for best in speech.moments(videos[at], query, None)[:1]:
                assert best.score <= bounds.upper_bound(at) < best.score + 1e-4
                assert bounds.estimates[at] > best.score - 0.01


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

    whole = index.catalog.path.read_bytes()
    index.catalog.path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    assert whenabouts.find("a dog") == found


@pytest.fixture
def summarised(monkeypatch):
    names, real = [], summary._summarise
    monkeypatch.setattr(summary, "_summarise", lambda video, *rest: names.append(video.path.name) or real(video, *rest))
    return names


def test_adding_a_video_does_no_work_for_the_others(folder, video, reads, summarised, monkeypatch):
    whenabouts.index(folder)
    records, read_record = [], store._read_record
    monkeypatch.setattr(store, "_read_record", lambda path: records.append(path) or read_record(path))
    reads.clear(), summarised.clear()
    whenabouts.index(video)
    assert (len(reads), len(set(map(str, records))), summarised) == (1, 1, ["b.mp4"])
    assert whenabouts.find("a red screen")[0].video == video
    assert len(set(map(str, records))) <= 2  # one is read to see that the index is not empty
    assert summarised == ["b.mp4"]


def test_summaries_follow_the_constants_and_the_background_sentences(folder, summarised, monkeypatch):
    encoder = load_encoder()  # the very one that a search uses
    for _ in range(2):
        whenabouts.find("a cat")
    monkeypatch.setattr(constants, "BACKGROUND_SHARE", 0.4)
    whenabouts.find("a cat")
    monkeypatch.setattr(encoder, "background", encoder.background[1:])
    whenabouts.find("a cat")
    assert len(summarised) == 3 * VIDEOS


def test_a_users_grounder_is_asked_only_about_the_likeliest_videos(folder):
    asked = []

    class Own:
        def ground(self, video, request):
            asked.append(video.path)
            return [Answer((Moment(Span(0, 1), 0.9),))]

    found = whenabouts.find("a cat", model=Own())
    assert len(asked) == 40 and {one.video for one in found} <= set(asked)
    assert {one.video for one in whenabouts.find("a cat", min_score=0)} <= set(asked)


def test_smoothing_does_not_reach_into_the_next_shot():
    smoothed = smooth_within_shots(np.array([[3.0, 0, 6, 30, 0, 3]]), links=np.array([1.0, 1, 0, 0, 1]))
    assert smoothed.tolist() == [[1.5, 3, 3, 30, 1.5, 1.5]]


@pytest.mark.parametrize("query", ["a cat", "a cat before a rocket", "a cup then a cat", "a cat while a rocket stands"])
def test_a_small_library_is_searched_exactly_from_few_of_its_videos(query, folder, monkeypatch):
    monkeypatch.setattr(bounds, "LARGE_HOURS", 1000)
    asked, moments = [], ChunkSearch.moments
    monkeypatch.setattr(ChunkSearch, "moments", lambda *given: asked.append(given) or moments(*given))
    found = whenabouts.find(query, top=5, min_score=0)
    assert 5 <= len(asked) < VIDEOS
    asked.clear()
    assert found == exhaustively(query, monkeypatch) and len(asked) == VIDEOS


def test_verdicts_give_a_large_library_the_moments_that_a_full_search_has(folder, tmp_path, monkeypatch):
    right, wrong = whenabouts.find("a cat", top=2)
    rows = (right, {"spans": [[right.start, right.end]]}), (wrong, {"version": 2, "wrong": [wrong.start, wrong.end]})
    lines = (json.dumps({"video": str(one.video), "query": "a cat", **verdict}) for one, verdict in rows)
    (labels := tmp_path / "labels.jsonl").write_text("\n".join(lines))

    def places():
        return [(one.video, one.span) for one in whenabouts.find("a cat", top=5, labels=labels)]

    found = places()
    assert found[0] == (right.video, right.span) and (wrong.video, wrong.span) not in found
    monkeypatch.setattr(bounds, "LARGE_HOURS", 1000)
    assert found == places()


def test_the_threshold_is_the_same_for_any_search_and_the_score_knows_its_size(folder):
    ranked, shown = (whenabouts.find("a cat", top=5000, min_score=least) for least in (0.01, None))
    assert 0 < len(shown) < len(ranked) and shown == [one for one in ranked if one.score >= 0.2]
    (among,) = whenabouts.find("a close view of a tabby cat", top=1, min_score=0)
    (alone,) = whenabouts.find("a close view of a tabby cat", among.video, top=1)
    assert alone.span == among.span and alone.score > among.score
