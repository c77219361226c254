"""Sounds are found in any stream, and combine with what is seen. The sounds are synthetic, and YAMNet is real."""

import csv
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from filming import BLUE, RED, film, plain, with_sound
from serving import eventually, serving, wait_until_indexed

import whenabouts
from whenabouts import ModelError
from whenabouts.encoders.sentence_model import load_sentence_model, sentence_model_name
from whenabouts.query.parsing import parse_query
from whenabouts.sources.sounds import model_file, tagger
from whenabouts.sources.sounds.classes import BACKGROUND, other_wordings
from whenabouts.sources.sounds.meaning import SoundClasses
from whenabouts.sources.sounds.sound_file import Sounds, read_sounds, write_sounds
from whenabouts.sources.sounds.wording import bare, event_of, sound_words

RATE = 16_000
SIRENS = [(2, 7), (20, 25)]


@pytest.fixture(autouse=True)
def yamnet(shared, monkeypatch):
    monkeypatch.setenv(model_file.VARIABLE, str(file := shared / "models/yamnet.tflite"))
    return file


def sirens(spans=SIRENS, seconds=40):
    times = np.arange(seconds * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(1000 + 350 * np.sin(2 * np.pi * 0.5 * times)) / RATE
    wail = 0.2 * np.sin(phase) + 0.06 * np.sin(2 * phase) + 0.05 * np.sin(3 * phase)
    is_on = np.any([(times >= start) & (times < end) for start, end in spans], axis=0)
    return wail * is_on + np.random.default_rng(0).normal(0, 0.004, len(times))


@pytest.fixture(scope="module")
def picture(tmp_path_factory):
    """Blue, but red from 12 to 15 s and from 30 to 33 s."""
    path = tmp_path_factory.mktemp("picture") / "picture.mp4"
    return film(path, lambda time: plain(RED if 12 <= time < 15 or 30 <= time < 33 else BLUE), range(200), rate=5)


@pytest.fixture
def street(picture, tmp_path):
    return with_sound(picture, tmp_path / "street.mkv", {"": [sirens()]}, RATE)


def ends(matches):
    return sorted((one.start, one.end) for one in matches)


def near(*spans):
    return [pytest.approx(one, abs=1) for one in spans]


MIXES = {
    "on the second stream": lambda sound: {"": [0 * sound, 0 * sound], "und": [sound]},
    "in opposite phase": lambda sound: {"": [sound, -sound]},
    "beside a loud channel": lambda sound: {"": [np.random.default_rng(1).normal(0, 0.3, len(sound)), sound / 4]},
    "in another language": lambda sound: {"ger": [0 * sound], "eng": [sound]},
}


@pytest.mark.parametrize("mix", MIXES)
def test_each_time_is_found_in_any_mix(mix, picture, tmp_path):
    video = with_sound(picture, tmp_path / "a.mkv", MIXES[mix](sirens()), RATE)
    found = whenabouts.find("when did the siren wail?", video, sounds=True)
    assert ends(found) == near(*SIRENS) and {one.sources for one in found} == {("heard",)}


@pytest.mark.parametrize("query", ["a dog barks", "applause", "glass breaks"])
def test_what_is_not_heard_is_not_found(query, street):
    assert not whenabouts.find(query, street, sounds=True, sources="heard")


def test_the_picture_is_searched_as_before(street):
    assert whenabouts.find("a red screen", street, sounds=True) == whenabouts.find("a red screen", street, sounds=False)


@pytest.mark.parametrize(
    ("query", "expected", "source"),
    [("a red screen after a siren wails", (30, 33), "seen"), ("a siren wails before a red screen", (20, 25), "heard")],
)
def test_either_event_may_be_heard(query, expected, source, picture, tmp_path):
    spans = [(20, 25)] if source == "seen" else [(20, 25), (35, 39)]
    video = with_sound(picture, tmp_path / "a.mkv", {"": [sirens(spans)]}, RATE)
    (found,) = whenabouts.find(query, video, sounds=True)
    assert ends([found]) == near(expected) and found.sources == (source,) and found.context


def test_a_quoted_phrase_places_what_is_seen(picture, tmp_path):
    video = shutil.copy(picture, tmp_path / "a.mp4")
    video.with_suffix(".srt").write_text("1\n00:00:20,000 --> 00:00:22,000\nMind the gap.\n")
    assert ends(whenabouts.find('a red screen after "mind the gap"', video, speech=True)) == near((30, 33))
    assert ends(whenabouts.find('a red screen before "mind the gap"', video)) == near((12, 15))


def test_a_sound_in_one_file_places_what_is_seen_in_the_next(picture, tmp_path):
    with_sound(picture, tmp_path / "door_20260301_020000.mkv", {"": [sirens([(35, 39)])]}, RATE)
    later = with_sound(picture, tmp_path / "door_20260301_020040.mkv", {"": [sirens([(0, 0)])]}, RATE)
    found = whenabouts.find("a red screen after a siren wails", tmp_path, sounds=True)
    assert found[0].video == later and ends(found[:1]) == near((12, 15)) and found[0].context.end < 1


def test_a_query_about_a_sound_says_where_none_is_indexed(run, street, video):
    assert "street.mkv has no sounds indexed; --sounds adds that" in run("find", "laughing", street).err
    assert "--sounds" not in run("find", "a wedding ring", street).err
    assert "There is no sound in b.mp4" in run("find", "laughing", video, "--sounds").err


@pytest.mark.parametrize(
    ("query", "words"),
    [
        *[("the phone rang", ["rang"]), ("a ring", []), ("Dogs BARKING", ["barking"]), ("blue pants", [])],
        *[("When did the phone ring?", ["ringing"]), ("did a cock crow?", ["crowing"]), ("did she wear a ring?", [])],
    ],
)
def test_words_that_tell_of_a_sound(query, words):
    assert sound_words(event_of(parse_query(query))) == words


@pytest.mark.parametrize("query", ["was there any noise?", "what did you hear?"])
def test_a_query_for_any_sound_finds_each(query, street):
    found = whenabouts.find(query, street, sounds=True)
    assert ends(found) == near(*SIRENS) and {one.sources for one in found} == {("heard",)}


@pytest.mark.parametrize(
    ("event", "left"),
    [("The sound of the  sea", "sea"), ("was there an owl", "owl"), ("traffic noise", "traffic"), ("a noise", "noise")],
)
def test_what_any_sound_has_is_not_compared(event, left):
    assert bare(event) == left


@pytest.fixture
def labels(yamnet):
    return tagger.load_tagger(yamnet).classes


@pytest.fixture
def meaning(labels):
    return SoundClasses(labels, load_sentence_model(sentence_model_name())).meaning


def test_every_class_has_other_wordings(labels):
    assert set(other_wordings()) == set(labels) - BACKGROUND


@pytest.mark.parametrize(
    ("event", "label"),
    [
        ("a cockerel", "Chicken, rooster"),
        ("ocean waves crashing", "Waves, surf"),
        ("a chopper flying overhead", "Helicopter"),
        ("the sound of rain", "Rain"),
        ("the neighbour mows his lawn", "Lawn mower"),
    ],
)
def test_a_sound_is_known_in_other_words(event, label, labels, meaning):
    assert meaning(event).chance * meaning(event).weights[labels.index(label)] > 0.5


@pytest.mark.parametrize("event", ["a wave of the hand", "a fire hydrant", "a man in a suit", "?"])
def test_what_is_seen_is_not_taken_for_a_sound(event, meaning):
    assert meaning(event).chance < 0.25 and not meaning(event).is_only_sound


@pytest.mark.parametrize(
    ("event", "is_alone"),
    [("a dog barks", True), ("a woman screams", True), ("a dog barks on a red sofa", False), ("a siren", False)],
)
def test_the_picture_is_asked_if_anything_could_be_seen(event, is_alone, meaning):
    assert meaning(event).is_only_sound is is_alone


def test_the_commands_list_and_export_what_was_heard(run, street, tmp_path):
    assert run("index", street, "--sounds").status == 0
    rows = run("activity", street, "--in", "heard", "--json").rows
    assert [(row["start"], row["end"]) for row in rows if "iren" in row["query"]] == near(*SIRENS)
    assert 'heard: "' in run("find", "a siren", street, "--in", "heard", "--export", tmp_path / "a.csv").out
    assert next(csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig")))["details"].startswith("heard: ")


def test_the_server_listens_in_the_background(street, tmp_path, encoder):
    with serving([street], tmp_path, encoder, sounds=True) as client:
        wait_until_indexed(client)
        (video,) = client.get("/api/library").json()["videos"]
        lines = eventually(
            lambda: (reply := client.get(f"/api/videos/{video['id']}/transcript?in=heard")).is_success and reply.json()
        )
        moments = client.get("/api/search", params={"q": "a siren", "in": "heard"}).json()["moments"]
        street.with_suffix(".srt").write_bytes(client.get(f"/api/videos/{video['id']}/transcript/srt?in=heard").content)
    assert not whenabouts.transcript(street, index_dir=tmp_path / "index")  # the download is no subtitle file
    assert any("iren" in line["text"] for line in lines) and len(moments) == 2 and "heard" in moments[0]["details"]


def test_stored_sounds_follow_their_video_and_are_made_again_if_damaged(run, street, index_dir, tmp_path):
    run("index", street, "--sounds")
    moved, (stored,) = shutil.move(street, tmp_path / "moved.mkv"), index_dir.glob("tracks/*-sounds.*")
    assert len(run("find", "a siren wails", moved, "--json").rows) == 2
    stored.write_bytes(stored.read_bytes()[:-3] + b"abc")
    assert "damaged; --sounds makes it again" in run("find", "a siren wails", moved).err
    assert len(run("find", "a siren wails", moved, "--sounds", "--json").rows) == 2
    assert run("prune", tmp_path).status == 0 and not stored.exists()


@pytest.mark.parametrize("seconds", [0.1, 0.5, 29.9, 30, 30.2, 61.3])
def test_each_half_second_has_one_window(seconds, monkeypatch):
    samples = np.arange(1, round(seconds * RATE) + 1, dtype=np.float32)[None]
    blocks = np.split(samples, range(30 * RATE, samples.size, 30 * RATE), axis=1)
    monkeypatch.setattr(tagger, "read_channels", lambda *arguments: iter(blocks))
    views = (
        np.lib.stride_tricks.sliding_window_view(one[0], 15_600)[::8000] for one in tagger._overlapping_blocks(None)
    )
    assert np.concatenate([view[:, 3800] for view in views]).tolist() == samples[0, ::8000].tolist()


def test_a_file_of_sounds_is_read_back(tmp_path):
    part = Sounds.of(np.array([[0, 200], [3, 0], [255, 9]], np.uint8), ("Bark", "Rain"))
    write_sounds(tmp_path / "a", Sounds.joined([part, part]))
    read = read_sounds(tmp_path / "a")
    assert (read.length, read.steps.tolist(), read.kinds.tolist()) == (6, [0, 2, 2, 3, 5, 5], [1, 0, 1] * 2)


def test_the_model_is_downloaded_once_and_checked(yamnet, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    offered = tmp_path / "site/model"
    monkeypatch.delenv(model_file.VARIABLE)
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=offered.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(model_file, "URL", f"http://127.0.0.1:{server.server_port}/model")
        with pytest.raises(ModelError, match=r"cannot download.*WHENABOUTS_SOUND_MODEL"):
            model_file.model_file()
        offered.write_bytes(b"another file")
        with pytest.raises(ModelError, match="not the expected file"):
            model_file.model_file()
        offered.write_bytes(yamnet.read_bytes())
        kept = model_file.model_file()
        server.shutdown()
    assert model_file.model_file() == kept and kept.read_bytes() == yamnet.read_bytes()


def test_a_named_model_that_is_none(run, street, monkeypatch):
    monkeypatch.setenv(model_file.VARIABLE, str(street))
    assert "is not YAMNet" in run("index", street, "--sounds").err
    monkeypatch.setenv(model_file.VARIABLE, "missing.tflite")
    assert "missing.tflite, which is no file" in run("index", street, "--sounds").err
