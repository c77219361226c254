"""Answers before the end: the quick pass, interrupted videos, recordings that grow, and the time that is left."""

import shutil
import threading
from itertools import count

import numpy as np
import pytest
from filming import BLUE, RATE, RED, film, plain, remux
from PIL import Image
from serving import serving, wait_until_indexed

import whenabouts
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing import read_ahead, resuming, time_left
from whenabouts.media.decode import reader, sparse_decoding
from whenabouts.media.stills import read_stills
from whenabouts.store.store import Store
from whenabouts.store.track_file import read_track

SECONDS, VISITS = 120, (10, 50, 104)
OPTIONS = {"preset": "ultrafast", "g": "20"}


@pytest.fixture
def encoded(monkeypatch):
    """The pictures that go to the encoder."""
    pictures, real = [], Encoder.encode_frames

    def encode_frames(encoder, given):
        return real(encoder, (pictures.append(one.tobytes()) or one for one in given))

    monkeypatch.setattr(Encoder, "encode_frames", encode_frames)
    return pictures


@pytest.fixture(scope="module")
def camera(sample, tmp_path_factory):
    """Two minutes of one view, which a red thing crosses three times."""
    (still,) = read_stills(sample, [2], 320)

    def scene(time):
        picture = still[: len(still) // 2 * 2].copy()
        for left in (round(70 * (time - visit)) for visit in VISITS if 0 <= time - visit < 4):
            picture[100:150, left : left + 40] = RED
        return picture

    return film(tmp_path_factory.mktemp("camera") / "c.mp4", scene, range(SECONDS * 10), 10, options=OPTIONS)


def track_of(video, encoder):
    store = Store()
    return read_track(store.track_path(store.look_at(video), encoder.id))


def visits(video):
    return [pytest.approx(match.start, abs=1.1) for match in whenabouts.activity(video)]


def index_and_watch(video, **settings):
    seen = []
    whenabouts.index(video, on_progress=lambda progress: seen.append(progress.seconds), **settings)
    return seen


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi"])
def test_a_quick_pass_is_searched_and_then_completed(camera, tmp_path, run, encoder, encoded, suffix):
    video = remux(camera, tmp_path / f"c.{suffix}") if suffix != "avi" else tmp_path / "c.avi"
    if suffix == "avi":
        film(video, lambda time: plain((int(time // 7 % 2 * 255), int(2 * time), 0)), range(SECONDS), 1, codec="mpeg4")
    assert "Only a quick pass was made over 1 video" in run("index", video, "--quick").out
    quick = track_of(video, encoder)
    assert len(encoded) <= SECONDS / 8 and quick.duration == pytest.approx(SECONDS, abs=0.2)
    assert "quick pass only" in run("status").out and run("status", "--json").rows[0]["is_quick"]

    found = run("find", "a picture", video, "--min-score", 0)
    assert found.status == 0 and "brief events may be missed" in found.err and "Indexing" not in found.err
    assert "1 already indexed" in run("index", video, "--quick").out

    first_pass = set(encoded)
    encoded.clear()
    assert "Indexed 1 new video" in run("index", video).out
    assert encoded and not first_pass & set(encoded)
    assert len(track_of(video, encoder).times) > len(quick.times)
    assert (
        "quick pass" not in run("status").out + run("find", "a picture", video).err + run("index", video, "--quick").out
    )


@pytest.fixture(scope="module")
def pan(sample, tmp_path_factory):
    """A steady shot of a moving camera, in which vectors are interpolated."""
    (still,) = read_stills(sample, [2])
    wide = np.array(Image.fromarray(still).resize((720, 400)))
    path = tmp_path_factory.mktemp("pan") / "p.mp4"
    return film(path, lambda time: wide[80:320, round(10 * time) :][:, :320].copy(), range(400), 10, options=OPTIONS)


@pytest.mark.parametrize("least_pixel_rate", [0, 1e9], ids=["from keyframes", "every frame"])
@pytest.mark.parametrize("footage", ["camera", "pan"])
def test_a_quick_pass_leaves_no_trace_in_the_full_one(footage, least_pixel_rate, request, encoder, monkeypatch):
    monkeypatch.setattr(sparse_decoding, "_LEAST_PIXEL_RATE", least_pixel_rate)
    whenabouts.index(video := request.getfixturevalue(footage), quick=True)
    whenabouts.index(video)
    completed = track_of(video, encoder)
    whenabouts.index(video, force=True)
    direct = track_of(video, encoder)
    assert completed.times.tolist() == direct.times.tolist() and completed.resume == direct.resume
    assert np.vecdot(completed.vectors, direct.vectors).min() > 0.9999  # the quick pass's were rounded when stored
    assert bool(completed.objects) == bool(direct.objects) == (footage == "camera")
    if direct.objects:
        ours, theirs = (
            vars(one.objects) | {"sightings": one.objects.sightings.tobytes()} for one in (completed, direct)
        )
        np.testing.assert_equal(ours, theirs)


def test_a_quick_pass_without_keyframes_sees_a_change_that_lasts(tmp_path, encoded):
    video = film(tmp_path / "v.avi", lambda time: plain(BLUE if time < 5 else RED), range(32), 1, codec="mpeg4")
    whenabouts.index(video, quick=True)
    colours = [np.frombuffer(one, np.uint8).reshape(-1, 3).mean(axis=0) for one in encoded]
    assert colours == [pytest.approx(BLUE, abs=10), pytest.approx(RED, abs=10)]


@pytest.mark.parametrize("keyframe_interval", [5, 999])
def test_a_quick_pass_sees_both_halves_of_a_short_clip(tmp_path, encoded, keyframe_interval):
    options = {"g": str(keyframe_interval), "sc_threshold": "0"}
    clip = film(tmp_path / "c.mp4", lambda time: plain(BLUE if 1 < time < 4 else RED), range(80), 10, options=options)
    whenabouts.index(clip, quick=True)
    colours = [np.frombuffer(one, np.uint8).reshape(-1, 3).mean(axis=0) for one in encoded]
    assert colours == [pytest.approx(BLUE, abs=10), pytest.approx(RED, abs=10)]


def test_what_needs_every_frame_completes_a_quick_pass(camera):
    assert whenabouts.index(camera, quick=True)[0].is_quick
    assert visits(camera) == list(VISITS)


def test_a_quick_pass_never_replaces_a_complete_one(video, run):
    assert "leave out one of the two" in run("index", video, "--quick", "--force").err


def test_the_page_can_search_everything_before_the_full_pass(video, camera, tmp_path, encoder, monkeypatch):
    may_finish, real = threading.Event(), resuming.build_track
    monkeypatch.setattr(resuming, "build_track", lambda *given: (given[4] or may_finish.wait(100)) and real(*given))
    with serving([video, camera], tmp_path, encoder) as client:
        while (found := client.get("/api/search?q=a red screen").json())["searched"] < 2:
            may_finish.wait(0.1)
        listed = client.get("/api/library").json()["videos"]
        may_finish.set()
        assert [one["is_quick"] for one in listed] == [True, True] and "quick pass" in found["notes"][0]
        assert not any(one["is_quick"] for one in wait_until_indexed(client).values())
        found = client.get("/api/search?q=a red screen").json()
        assert not found["notes"] and pytest.approx(12, abs=0.2) in [one["start"] for one in found["moments"]]


@pytest.fixture
def interrupt(monkeypatch):
    """Presses Ctrl-C when so many seconds are read."""

    def interrupt(video, at):
        real, closed = reader.FrameReader._watch, threading.Event()

        def watch(self, decoder):
            for timed in real(self, decoder):
                if timed.start > at + 1:
                    closed.wait(100)
                yield timed

        def on_progress(progress):
            if progress.seconds >= at:
                raise KeyboardInterrupt

        def close(self, real=read_ahead.ReadAhead.close):
            self._stopping.set()
            closed.set()
            real(self)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(reader.FrameReader, "_watch", watch)
            patch.setattr(read_ahead.ReadAhead, "close", close)
            whenabouts.index(video, on_progress=on_progress)

    return interrupt


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """Another picture every four seconds."""
    patches = np.random.default_rng(0).integers(0, 256, (SECONDS // 4, 6, 8, 3), np.uint8)
    colours = [np.array(Image.fromarray(one).resize((320, 240))) for one in patches]
    path = tmp_path_factory.mktemp("edited") / "e.mp4"
    return film(path, lambda time: colours[int(time // 4)], range(SECONDS * 10), 10, options=OPTIONS)


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
def test_an_interrupted_video_goes_on_from_where_it_stopped(edited, tmp_path, encoder, encoded, interrupt, suffix):
    video = remux(edited, tmp_path / f"e.{suffix}")
    interrupt(video, 70)
    assert not Store().tracks() and len(Store().checkpoints()) == 1
    assert min(index_and_watch(video)) > 45
    assert len(encoded) <= SECONDS // 4 + 1  # where it goes on, another frame may be chosen
    resumed = track_of(video, encoder)
    assert set(resumed.times.round()) == set(range(0, SECONDS, 4)) and not Store().checkpoints()
    assert min(index_and_watch(video, force=True)) == 0
    whole = track_of(video, encoder)
    assert np.vecdot(resumed.vectors[resumed.times.searchsorted(whole.times + 1) - 1], whole.vectors).min() > 0.99


def test_a_killed_process_leaves_a_checkpoint(edited, monkeypatch):
    saves, real = count(), resuming._Reading._with_head

    def with_head(*arguments):
        if next(saves) == 20:
            raise SystemExit
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(resuming, "_SAVE_SECONDS", -1)
        patch.setattr(resuming._Reading, "_with_head", with_head)
        whenabouts.index(edited)
    assert min(index_and_watch(edited)) > 45


def test_an_interrupted_camera_is_read_again_only_where_it_changed(camera, interrupt, monkeypatch):
    interrupt(camera, 70)
    times, real = [], reader.FrameReader._watch
    monkeypatch.setattr(
        reader.FrameReader, "_watch", lambda *given: (times.append(one.time) or one for one in real(*given))
    )
    assert visits(camera) == list(VISITS)
    assert not [time for time in times if 18 < time < 48]


def test_a_checkpoint_of_another_video_is_not_used(edited, camera, tmp_path, interrupt):
    interrupt(video := shutil.copy(edited, tmp_path / "v.mp4"), 70)
    shutil.copy(camera, video)
    assert min(index_and_watch(video)) == 0


def test_prune_keeps_a_checkpoint_while_its_video_is_there(edited, tmp_path, interrupt, run):
    interrupt(video := shutil.copy(edited, tmp_path / "v.mp4"), 70)
    run("prune")
    assert Store().checkpoints()
    video.unlink()
    run("prune")
    assert not Store().checkpoints()


@pytest.mark.parametrize("quick_first", [False, True])
@pytest.mark.parametrize(
    ("suffix", "options"), [("ts", {}), ("mkv", {}), ("mp4", {"movflags": "frag_keyframe+empty_moov"})]
)
def test_a_recording_that_has_grown_is_read_from_its_old_end(camera, tmp_path, encoder, suffix, options, quick_first):
    whole = remux(camera, video := tmp_path / f"c.{suffix}", options=options).read_bytes()
    video.write_bytes(whole[: len(whole) * 3 // 4])
    (before,) = whenabouts.index(video)
    video.write_bytes(whole)
    if quick_first:
        assert min(index_and_watch(video, quick=True)) == pytest.approx(before.duration, abs=0.1)
    assert min(index_and_watch(video)) == pytest.approx(before.duration - 30 * quick_first, abs=0.1)
    track = track_of(video, encoder)
    assert track.duration == pytest.approx(SECONDS, abs=0.2) and not track.warnings and (np.diff(track.times) > 0).all()
    assert visits(video) == list(VISITS)


def test_a_longer_video_in_its_place_is_read_whole(edited, camera, tmp_path):
    small, large = sorted((edited, camera), key=lambda path: path.stat().st_size)
    whenabouts.index(video := shutil.copy(small, tmp_path / "v.mp4"))
    shutil.copy(large, video)
    assert min(index_and_watch(video)) == 0


def test_short_clips_are_read_side_by_side_and_reported_in_order(tmp_path, monkeypatch):
    clips = [film(tmp_path / f"{at}.mp4", lambda time, at=at: plain((50 * at, 0, 0)), range(RATE)) for at in range(4)]
    both, real, seen = threading.Barrier(2, timeout=100), resuming.build_track, []
    monkeypatch.setattr(resuming, "build_track", lambda *given: [both.wait(), real(*given)][1])
    whenabouts.index(tmp_path, on_progress=lambda progress: seen.append((progress.video, threading.current_thread())))
    assert list(dict.fromkeys(seen)) == [(clip, threading.current_thread()) for clip in clips]


def test_large_pictures_take_turns(tmp_path, monkeypatch):
    for at in range(3):
        film(tmp_path / f"{at}.mp4", lambda time, at=at: plain((50 * at, 0, 0)), range(RATE))
    alone, real = threading.Lock(), resuming.build_track

    def build_track(*given):
        assert alone.acquire(blocking=False)
        track = real(*given)
        alone.release()
        return track

    monkeypatch.setattr(read_ahead, "_MOST_PIXELS", 320 * 240)
    monkeypatch.setattr(resuming, "build_track", build_track)
    assert len(whenabouts.index(tmp_path)) == 3


def test_the_time_left_is_for_all_the_videos(video, camera, edited, monkeypatch):
    clock = iter([0, 10, 10, 10, 10])
    monkeypatch.setattr(time_left, "time", type("Clock", (), {"monotonic": lambda: next(clock, 10)}))
    estimator = time_left.TimeLeft([video, camera, edited])
    assert estimator.take(video) == pytest.approx(20, abs=0.1)
    assert estimator.estimate(read=5, left_in_running=15) == pytest.approx(2 * (15 + 2 * SECONDS), abs=1)


def test_the_time_left_is_shown(video, camera, run, monkeypatch):
    monkeypatch.setattr(time_left.TimeLeft, "estimate", lambda *_: 4000)
    assert "Indexing c.mp4 (2 of 2, about 1 h 7 min left)" in run("index", video, camera).err
