import shutil
from itertools import chain
from pathlib import Path

import av
import faster_whisper
import numpy as np
import pytest
import torch
import transformers
from filming import BLUE, copy_packets, film, plain, stream_like, with_sound

import whenabouts
from whenabouts import Line, Span
from whenabouts.core.types import unit
from whenabouts.encoders.conversion.whisper import convert_whisper
from whenabouts.encoders.originals import fetch
from whenabouts.encoders.sentence_model import DEFAULT_SENTENCE_MODEL
from whenabouts.export.subtitles import as_srt
from whenabouts.media.audio.mixing import read_sound
from whenabouts.media.stills import read_stills
from whenabouts.media.subtitles.sidecars import read_sidecar
from whenabouts.query.words import split_words
from whenabouts.sources.speech import pauses
from whenabouts.sources.speech.voice import HOP, SAMPLE_RATE, Voices
from whenabouts.sources.speech.whisper import Whisper, _Decoded, _whole_words, _Word

SRT = """1
00:00:01,000 --> 00:00:03,000
<i>The lighthouse keeper</i> climbed

2
00:00:03,000 --> 00:00:05,000
two hundred steps, every evening.

3
00:00:07,000 --> 00:00:10,500
Many young families can't afford to buy their first home.
"""
VTT = "WEBVTT\n\n" + SRT.replace(",000", ".000").replace(",500", ".500")
GODDARD = "Goddard Space Flight Center"


def best(query, video, **options):
    return whenabouts.find(query, video, min_score=0, **options)[0]


@pytest.fixture(scope="module")
def nasa(shared, base, tmp_path_factory):
    """Its sound and subtitles over a plain picture, which is quick to index."""

    def with_streams(*kinds):
        path = tmp_path_factory.mktemp("nasa") / "nasa.mp4"
        with av.open(str(shared / "footage/nasa.mp4")) as source, av.open(str(path), "w") as target:
            picture = stream_like(base, target)
            kept = {
                one: target.add_stream_from_template(one)
                for one in (getattr(source.streams, kind)[0] for kind in kinds)
            }
            copy_packets(base, target, picture)
            for packet in (one for one in source.demux(list(kept)) if one.dts is not None):
                packet.stream = kept[packet.stream]
                target.mux(packet)
        return path

    return with_streams


def test_embedded_subtitles_are_used_before_whisper(nasa, run, monkeypatch):
    monkeypatch.delattr(Whisper, "transcribe")
    first = run("find", GODDARD, nasa("audio", "subtitles"), "--speech", "--json").rows[0]
    assert (first["start"], first["end"]) == pytest.approx((8.35, 12.47), abs=0.05)
    assert GODDARD in first["words"]


def test_whisper_finds_the_same_words(nasa):
    found = best(GODDARD, nasa("audio"), speech=True)
    assert (found.start, found.end) == pytest.approx((8, 12.5), abs=0.7) and GODDARD in found.words


@pytest.mark.parametrize(
    ("name", "text"), [("b.srt", SRT), ("B.en.SRT", "\ufeff" + SRT.replace("\n", "\r\n")), ("b.mp4.vtt", VTT)]
)
def test_subtitles_beside_a_video_match_by_words_and_by_meaning(name, text, video):
    video.with_name(name).write_bytes(text.encode())
    whenabouts.index(video, speech=True)
    assert best('he says "climbed two hundred"', video).span == Span(1, 5)
    meant = best("housing is too expensive for new parents", video)
    assert meant.span == Span(7, 10.5) and meant.score > 0.5 and meant.words.startswith("Many young")
    assert best("a red screen", video) == best("a red screen", video, speech=False)
    assert best("the lighthouse keeper", video, speech=False).words is None


def test_a_transcript_follows_its_subtitles_and_outlives_a_move(run, video, index_dir, tmp_path):
    video.with_suffix(".srt").write_text(SRT)
    assert run("index", video, "--speech").status == 0
    video.with_suffix(".srt").write_text(SRT.replace("lighthouse", "zoo"))
    assert 'said: "The zoo keeper climbed' in run("find", "the zoo keeper", video).out

    (stored,) = index_dir.glob("tracks/*-speech.*")
    stored.write_bytes(stored.read_bytes()[:-3] + b"abc")
    assert "damaged; --speech makes it again" in run("find", "the zoo keeper", video).err
    assert run("index", video, "--speech").status == 0
    moved = shutil.move(video, tmp_path / "moved.mp4")
    assert best("the zoo keeper", moved).span == Span(1, 5)
    assert run("prune", tmp_path).status == 0 and not stored.exists()


def test_a_video_with_no_sound_or_bad_subtitles_is_searched_by_picture(run, video):
    video.with_suffix(".srt").write_text("The keeper climbed.")
    result = run("find", "a red screen", video, "--speech", "--json")
    assert result.status == 0 and result.rows[0]["start"] == pytest.approx(12, abs=0.3)
    assert "b.srt has no timed line" in result.err


def test_what_has_no_voice_is_cut_out_and_times_are_kept():
    has_voice = np.zeros(200 * 50, bool)
    has_voice[3 * 50 : 23 * 50] = has_voice[119 * 50 : 139 * 50] = True
    blocks = [Voices(np.resize([0.3, -0.3], len(one) * HOP), one, True) for one in np.array_split(has_voice, 7)]
    times = np.concatenate([window.times for window in pauses.windows(blocks)])
    assert times == pytest.approx(np.flatnonzero(has_voice) / 50)


@pytest.fixture(scope="module")
def voice(shared):
    """It says "years of negotiations" before 3.5 s."""
    return np.hstack(list(read_sound(shared / "footage/speech.mp4", SAMPLE_RATE, 1)))[0, : 6 * SAMPLE_RATE]


def din(like):
    return 0.3 * np.sin(np.arange(len(like)) / 9) + np.random.default_rng(0).normal(0, 0.1, len(like))


MIXES = {
    "on the second stream": lambda voice: {"": [0 * voice, 0 * voice], "und": [voice]},
    "in opposite phase": lambda voice: {"": [voice, -voice]},
    "faint, beside a loud channel": lambda voice: {"": [din(voice), voice / 100]},
    "in the second language": lambda voice: {"ger": [0 * voice], "eng": [voice]},
}


@pytest.mark.parametrize("mix", MIXES)
def test_a_voice_is_heard_in_any_mix(mix, voice, base, tmp_path):
    video = with_sound(base, tmp_path / "a.mkv", MIXES[mix](voice), SAMPLE_RATE)
    (found,) = whenabouts.find('"years of negotiations"', video, speech=whenabouts.Speech("tiny"))
    assert 1 <= found.start < 2.7 and found.end > 3 and found.sources == ("said",)


def test_words_that_repeat_are_kept(voice, base, tmp_path):
    phrase = np.pad(voice[: round(3.6 * SAMPLE_RATE)], (0, SAMPLE_RATE // 3))
    video = with_sound(base, tmp_path / "a.mkv", {"": [np.tile(phrase, 5)]}, SAMPLE_RATE)
    text = " ".join(line.text for line in whenabouts.transcript(video, speech=whenabouts.Speech("tiny")))
    assert text.lower().count("negotiation") == 5
    video.with_suffix(".srt").write_text(SRT)  # such as an export
    assert whenabouts.find('"negotiations"', video) and whenabouts.find('"lighthouse"', video, speech=True)


def test_sound_with_no_words_is_reported(run, base, tmp_path):
    result = run("transcript", with_sound(base, tmp_path / "a.mkv", {"": [din(range(99_000))]}, SAMPLE_RATE))
    assert result.status == 1 and not result.out and "a.mkv has sound, but no words were found" in result.err


@torch.no_grad()
@pytest.mark.parametrize("without", ["", "tokenizer.json"])
def test_the_converted_whisper_writes_what_transformers_does(without, voice, tmp_path):
    source, target = fetch("openai/whisper-tiny"), tmp_path / "converted"
    target.mkdir()
    convert_whisper(shutil.copytree(source, tmp_path / "source", ignore=shutil.ignore_patterns(without)), target)
    ours = faster_whisper.WhisperModel(str(target), "cpu", compute_type="int8")
    (segment, *_), heard = ours.transcribe(sound := voice[: round(3.6 * SAMPLE_RATE)], beam_size=1)

    processor = transformers.WhisperProcessor.from_pretrained(source)
    theirs = transformers.WhisperForConditionalGeneration.from_pretrained(source)
    mel = processor(sound, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
    states = np.array(ours.encode(mel.numpy())), theirs.model.encoder(mel).last_hidden_state.numpy()
    assert np.vecdot(*map(unit, states)).mean() > 0.99 and heard.language == "en"
    assert split_words(segment.text) == split_words(processor.decode(theirs.generate(mel)[0], skip_special_tokens=True))


def test_pieces_join_into_words_or_into_clauses():
    pieces = [" well", "-known", " 今", "天。", "明", "天", " "]
    words = _whole_words([_Word(at, at + 1, text) for at, text in enumerate(pieces)])
    assert words == [(0, 2, "well-known"), (2, 4, "今天。"), (4, 6, "明天")]


def test_a_loop_of_the_decoders_is_decoded_again_in_halves(voice, monkeypatch):
    whisper, hops = Whisper("openai/whisper-tiny", "en"), np.arange(len(voice) // HOP)
    real, looping = whisper._decode, _Decoded([_Word(at, at + 1, "again") for at in range(200)], 200, repeats=True)
    monkeypatch.setattr(whisper, "_decode", lambda window: looping if len(window.times) == len(hops) else real(window))
    words = whisper.transcribe([pauses.Window(voice.astype(np.float32), hops / 50, hops >= 0)])
    assert "again" not in (text := " ".join(one.text for one in words)) and "negotiations" in text


def test_a_language_or_a_model_that_is_not_whispers(run, base, voice, tmp_path):
    video = with_sound(base, tmp_path / "a.mkv", {"": [voice]}, SAMPLE_RATE)
    assert "knows no language 'zu'" in run("transcript", video, "--whisper", "tiny", "--language", "Zulu").err
    assert "speech needs Whisper" in run("transcript", video, "--whisper", DEFAULT_SENTENCE_MODEL).err


def test_quoted_words_match_only_words_once_there_are_some(run, video):
    guessed = run("find", '"a red screen"', video)
    assert guessed.status == 0 and "only guessed from the picture" in guessed.err and "--speech" in guessed.err
    video.with_suffix(".srt").write_text(SRT)
    nothing = run("find", '"a red screen"', video, "--speech")
    assert nothing.status == 1 and "--ocr adds that" in nothing.err
    assert not whenabouts.find('"housing is too expensive"', video, min_score=0)
    assert best('"climbed 200 steps"', video).score == 0.9 and 0.7 < best('"the lifehouse keeper"', video).score < 0.9
    assert not whenabouts.find('"climbed ten hundred steps"', video)
    assert best('"a red screen"', video, sources="seen").sources == ("seen",)
    assert not whenabouts.find("a red screen", video, sources=["said"])
    assert best('a red 27" screen, not a 15" one', video).sources == ("seen",)
    assert "the sources are any of seen,said,written" in run("find", "it", video, "--in", "smelt").err
    assert "was turned off" in run("find", "it", video, "--in", "said", "--no-speech").err


def test_topics_make_chapters_and_place_an_agenda(tmp_path):
    lines = (Path(__file__).parents[2] / "benchmarks/support/topics.txt").read_text().splitlines()
    topics = {title: text.split(". ")[:6] for title, text in (lines[at].split(" | ") for at in (1, 3, 4))}
    spoken = ["Today we have the office move, some baking and volcanoes", *chain(*topics.values())]
    video = film(tmp_path / "a.mp4", lambda time: plain(BLUE), range(4 * len(spoken)), rate=1)
    video.with_suffix(".srt").write_text(as_srt([Line(Span(4 * at, 4 * at + 3), one) for at, one in enumerate(spoken)]))
    found = whenabouts.chapters(video, speech=True)
    assert [one.start for one in found] == [0, 27.5, 51.5] and found[-1].end == 76
    assert all(one.query.lower() in " ".join(own).lower() for one, own in zip(found, topics.values(), strict=True))
    for step, chapter in zip(whenabouts.align(list(topics), video), found, strict=True):
        assert step.sources == ("said",) and chapter.start < step.span.middle < chapter.end


def test_scenes_make_chapters_where_there_are_no_words(run, sample, tmp_path):
    stills = read_stills(sample, [2, 6, 18])
    result = run(
        "chapters", film(tmp_path / "a.mp4", lambda time: stills[int(time // 30)], range(90), rate=1), "--json"
    )
    assert [(row["start"], row["title"]) for row in result.rows] == [(0, "Part 1"), (30, "Part 2"), (60, "Part 3")]
    assert "follow the picture alone" in result.err


def test_a_transcript_is_printed_and_exported(run, video, tmp_path):
    video.with_suffix(".srt").write_text(SRT.replace("every evening", "if x < 5 and y > 3"))
    rows = run("transcript", video, "--json").rows
    assert rows[1] == {"start": 3, "end": 5, "text": "two hundred steps, if x < 5 and y > 3."} and len(rows) == 3
    files = [tmp_path / f"words.{suffix}" for suffix in ("srt", "vtt", "txt")]
    lines = whenabouts.transcript(video, export=files)
    assert read_sidecar(files[0]) == read_sidecar(files[1]) == lines
    assert files[2].read_text().splitlines() == [line.text for line in lines]
    assert "is an input" in run("transcript", video, "--export", video.with_suffix(".srt"), "--overwrite").err
    assert "end its name in one of .srt" in run("transcript", video, "--export", tmp_path / "a.doc").err
