"""Subtitles as people and programs really write and name them."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from filming import copy_packets, stream_like, with_sound

import whenabouts
from whenabouts import Line, Span, Speech
from whenabouts.indexing.library import Library
from whenabouts.media.proxies import proxies_beside
from whenabouts.media.subtitles.sidecars import find_sidecars, read_sidecar
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.sources.speech.source import SpeechSource
from whenabouts.sources.speech.subtitle_choice import is_telemetry, unrolled
from whenabouts.sources.speech.transcript_file import read_transcript, write_transcript
from whenabouts.store.store import Store
from whenabouts.web.served_videos import ServedVideos

HARBOUR = {"en": "Meet me at the harbour.", "es": "Nos vemos en el puerto.", "ar": "قابلني في الميناء."}


def srt(text):
    return f"1\n00:00:02,000 --> 00:00:04,000\n{text}\n\n"


def read(folder, content, name="a.srt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(line.span.start, line.span.end, line.text) for line in unrolled(read_sidecar(folder / name))]


def said(video, **options):
    return [line.text for line in whenabouts.transcript(video, **options)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_no_text_of_an_srt_file_is_lost(ending, tmp_path):
    text = """My film

1
00:01,000 --> 00:02,500
If x < 5 and y > 3, <i>or</i> a<b and c>d

2
00:00:05 --> 00:00:06 X1:40 X2:600
{\\an8}<font color="red">It was</font>
1984
3
0:00:07.5 --> 0:00:08.25
42

4
01:00:09,000 --> 01:00:10,000
In
1984
"""
    assert read(tmp_path, text.replace("\n", ending)) == [
        (1, 2.5, "If x < 5 and y > 3, or a<b and c>d"),
        (5, 6, "It was 1984"),
        (7.5, 8.25, "42"),
        (3609, 3610, "In 1984"),
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Un café?"),
        ("utf-16", "Café?"),
        ("cp1251", "Встретимся в порту."),
        ("shift_jis", "港で会いましょう。"),
    ],
)
def test_older_encodings_are_read(encoding, text, tmp_path):
    assert read(tmp_path, srt(text).encode(encoding)) == [(2, 4, text)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, tmp_path):
    text = srt("Meet me at the harbour.") * 5000 + srt("Voilà, le café est déjà fermé.")
    assert read(tmp_path, text.encode(encoding))[-1][2] == "Voilà, le café est déjà fermé."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_labels_are_read_in_the_same_encodings(encoding, tmp_path):
    (tmp_path / "a.csv").write_bytes("video,query,start,end\r\na.mp4,a man in a café,1,2\r\n".encode(encoding))
    assert [row.query for row in read_dataset(tmp_path / "a.csv").rows] == ["a man in a café"]


def test_a_speaker_is_named_where_they_begin(tmp_path):
    cues = "<v Ada King>Good", "<v.loud Ada King>morning</v>", "<v Bo>Tom &amp; I"
    text = "WEBVTT\n\n" + "".join(
        f"NOTE x\n\nid\n00:0{at}.000 --> 00:0{at}.500\n{one}\n\n" for at, one in enumerate(cues)
    )
    assert [text for *_, text in read(tmp_path, text, "a.vtt")] == ["Ada King: Good", "morning", "Bo: Tom & I"]


def test_rolling_captions_have_each_word_once(video):
    rows = ["today we repair the", "old wooden bridge", "carefully", "using oak and nails", "thanks for watching"]
    text, above = "WEBVTT\nKind: captions\n\n", " "
    for at, row in enumerate(rows):
        first, *others = row.split()
        timed = first + "".join(f"<00:00:{3 * at + 1:02}.000><c> {word}</c>" for word in others)
        text += f"00:00:{3 * at:02}.000 --> 00:00:{3 * at + 2:02}.990 align:start\n{above}\n{timed}\n\n"
        text += f"00:00:{3 * at + 2:02}.990 --> 00:00:{3 * at + 3:02}.000\n{(above := row)}\n \n\n"
    video.with_suffix(".en.vtt").write_text(text)
    assert said(video) == rows
    assert whenabouts.find('"thanks for watching"', video)[0].span == Span(12, 14.99)
    assert whenabouts.find('"bridge carefully using oak"', video)[0].span == Span(3, 11.99)
    repeats = [Line(Span(0, 1), "No."), Line(Span(1, 2), "No.")]
    assert unrolled(repeats) == repeats


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("Film.en.hi.srt", "en"),
        ("film.hi.srt", "hi"),
        ("film.Bengali.srt", "bn"),
        ("film.English - SDH.srt", "en"),
        ("film.en-orig.vtt", "en"),
        ("film.pt-BR.srt", "pt"),
        ("film_ger.srt", "de"),
        ("film (Español).SRT", "es"),
        ("film.mp4.zh-Hans.ass", "zh"),
        ("film.transcript.vtt", None),
        ("film.Spanish (Latin America).srt", "es"),
        ("film.Latin American Spanish.srt", "es"),
        ("film.Chinese (Traditional).srt", "zh"),
        ("film - French (Canadian) SDH.srt", "fr"),
        ("film.sr-Latn.srt", "sr"),
    ],
)
def test_a_name_gives_the_language(name, language, tmp_path):
    for other in (name, "film.part2.srt", "film.part2.mp4", "film 2.srt", "films.srt", "film.mkv.srt"):
        (tmp_path / other).touch()
    (found,) = find_sidecars(tmp_path / "film.mp4")
    assert (found.path.name, found.language, found.is_understood) == (name, language, True)


def test_a_folder_is_listed_once(tmp_path, monkeypatch):
    listed, real = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda folder: listed.append(folder) or real(folder))
    assert not any(find_sidecars(tmp_path / f"{number}.mp4") for number in range(9)) and len(listed) == 1


def test_the_language_of_the_sound_chooses_and_a_choice_lasts(run, base, tmp_path):
    video = with_sound(base, tmp_path / "film.mkv", {"eng": [np.zeros(16_000)]}, 16_000)
    for code, text in HARBOUR.items():
        (tmp_path / f"film.{code}.srt").write_text(srt(text), "utf-8")
    assert said(video) == [HARBOUR["en"]]
    assert said(video, speech=Speech(language="Spanish")) == said(video) == [HARBOUR["es"]]
    (tmp_path / "film.es.srt").write_text(srt("Adiós."), "utf-8")
    assert whenabouts.find('"adios"', video)[0].words == "Adiós."
    assert "no subtitles in German" in run("transcript", video, "--language", "de").err
    assert "there is no language 'elvish'" in run("transcript", video, "--language", "elvish").err


def test_what_is_chosen_or_passed_over_is_told(run, video):
    for name in ("b.en.forced.srt", "b.draft.srt", "b.English commentary.srt"):
        video.with_name(name).write_text(srt("Exit."))
    told = run("index", video, "--speech").err
    assert "b.en.forced.srt is not used" in told and "b.draft.srt is not used" in told
    assert "commentary.srt is not used" in told
    for code in ("ar", "es"):
        video.with_suffix(f".{code}.srt").write_text(srt(HARBOUR[code]), "utf-8")
    assert "b.ar.srt, in Arabic; --language chooses another" in run("index", video, "--speech").err


def heard(words, video):
    return [match.words for match in whenabouts.find(f'"{words}"', video) if match.words]


def change_stored(index_dir, **changes):
    (file,) = index_dir.glob("tracks/*-speech.*")
    write_transcript(file, replace(read_transcript(file), **changes))


@pytest.mark.parametrize("name", ["sample.srt", "sample.vtt", "sample.mp4.en.srt"])
def test_exported_moments_do_not_become_the_transcript(name, sample, tmp_path, run):
    video = Path(shutil.copy(sample, tmp_path))
    video.with_suffix(".es.srt").write_text(srt(HARBOUR["es"]))
    assert said(video) == [HARBOUR["es"]]
    assert len(run("find", "a cat", video, "--json", "--export", tmp_path / name).rows) == 2
    assert heard("puerto", video) == said(video) == [HARBOUR["es"]]


def test_an_export_is_known_by_its_content_under_any_name(video, tmp_path):
    video.with_suffix(".en.srt").write_text(srt(HARBOUR["en"]))
    assert said(video) == [HARBOUR["en"]]
    whenabouts.save(whenabouts.find("a red screen", video), tmp_path / "download.srt")
    (tmp_path / "download.srt").rename(video.with_suffix(".srt"))
    assert heard("harbour", video) == said(video) == [HARBOUR["en"]]


def test_whispers_words_outlive_their_own_export(video, index_dir):
    video.with_suffix(".en.srt").write_text(srt(HARBOUR["en"]))
    said(video)
    change_stored(index_dir, source="openai/whisper-base auto", beside=None)
    video.with_suffix(".en.srt").unlink()
    said(video, export=video.with_suffix(".srt"))
    said(video)
    video.with_suffix(".srt").unlink()
    assert heard("harbour", video) == [HARBOUR["en"]]


@pytest.mark.parametrize("is_older", [False, True])
def test_a_transcript_goes_with_its_file(is_older, video, index_dir):
    video.with_suffix(".es.srt").write_text(srt(HARBOUR["es"]))
    video.with_suffix(".srt").write_text(srt("a red screen"))
    assert said(video) == ["a red screen"]
    if is_older:
        change_stored(index_dir, beside=None)
    video.with_suffix(".srt").unlink()
    assert heard("puerto", video) == [HARBOUR["es"]]
    video.with_suffix(".es.srt").unlink()
    assert not heard("puerto", video) and not any(index_dir.glob("tracks/*-speech.*"))


def test_a_transcript_that_an_earlier_release_made_of_moments_heals(video, index_dir):
    video.with_suffix(".en.srt").write_text(srt(HARBOUR["en"]))
    said(video)
    change_stored(index_dir, lines=[Line(Span(0, 4), "a cat"), Line(Span(12, 16), "a cat")], beside=None)
    assert heard("harbour", video) == [HARBOUR["en"]]


@pytest.mark.parametrize("is_older", [False, True])
def test_a_video_that_is_moved_without_its_subtitles_keeps_their_words(is_older, video, index_dir):
    video.with_suffix(".srt").write_text(srt(HARBOUR["en"]))
    whenabouts.index(video, speech=True)
    if is_older:
        change_stored(index_dir, beside=None)
    assert heard("harbour", video.rename(video.with_name("other.mp4"))) == [HARBOUR["en"]]


def test_a_server_follows_no_link_to_subtitles_or_a_proxy_out_of_its_folders(base, tmp_path, encoder):
    (folder := tmp_path / "served/talks").mkdir(parents=True)
    video, secret = Path(shutil.copy(base, folder)), tmp_path / "secret.srt"
    secret.write_text(srt("The code is 4711."))
    video.with_suffix(".srt").symlink_to(secret)
    video.with_suffix(".lrv").symlink_to(base)
    store = ServedVideos([folder.parent], Store(), encoder, {}).store

    def served(speech):
        transcript = SpeechSource(store, speech).transcripts.of(Library(store, encoder).video(video))
        return [line.text for line in transcript.lines] if transcript else []

    assert said(video) == ["The code is 4711."]  # the user's own command follows it
    assert served(None) == served(True) == proxies_beside(video) == []
    video.with_suffix(".en.srt").symlink_to(shutil.copy(secret, folder.parent))
    assert served(True) == ["The code is 4711."]


def test_a_stream_is_chosen_by_any_code_of_its_language(base, tmp_path):
    with av.open(str(video := tmp_path / "film.mkv"), "w") as target:
        picture, packets = stream_like(base, target), []
        for tag, text in (("eng", HARBOUR["en"]), ("ger", "Wenn x < 5 und y > 3")):
            (tmp_path / "own.srt").write_text(srt(text))
            with av.open(str(tmp_path / "own.srt")) as source:
                stream, packet = target.add_stream_from_template(source.streams[0]), next(source.demux())
                stream.metadata["language"], packet.stream = tag, stream
                packets.append(packet)
        target.mux(packets)
        copy_packets(base, target, picture)
    assert said(video, speech=Speech(language="de")) == ["Wenn x < 5 und y > 3"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "FrameCnt: 7, DiffTime: 40ms\n2020-01-01 12:00:00.240\n[iso: 100] [shutter: 1/500.0] [color_md: default]",
            True,
        ),
        ("F/2.8, SS 141.87, ISO 110, EV 0, GPS (8.1, 47.2, 19), D 24.26m, H 6.00m", True),
        ("$GPRMC,123519,A,4807.038,N,01131.000,E,022.4,084.4,230394", True),
        ("Add 2 eggs and 300 grams of flour, and bake it for 20 minutes.", False),
    ],
)
def test_a_cameras_readings_are_no_speech(text, expected, run, video):
    assert is_telemetry([Line(Span(0, 1), text)] * 3) == expected
    video.with_suffix(".SRT").write_text(srt(text) * 3)
    assert ("holds a camera's readings" in run("transcript", video).err) == expected
