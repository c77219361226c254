import shutil

import av
import numpy as np
import pytest
from filming import copy_packets, stream_like

import whenabouts
from whenabouts import Line, Span
from whenabouts.speech import pauses
from whenabouts.speech.sentences import sentences, tidy
from whenabouts.speech.whisper import Whisper
from whenabouts.speech.word_times import token_edges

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
    assert 'said: "The zoo keeper climbed' in run("find", "the zoo keeper", video, "--speech").out

    (stored,) = index_dir.glob("tracks/*-speech.*")
    stored.write_bytes(stored.read_bytes()[:-3] + b"abc")
    assert "damaged; --speech makes it again" in run("find", "the zoo keeper", video).err
    assert run("index", video, "--speech").status == 0
    moved = shutil.move(video, tmp_path / "moved.mp4")
    assert best("the zoo keeper", moved).span == Span(1, 5)
    assert run("prune", tmp_path).status == 0 and not stored.exists()


def test_a_video_with_no_sound_or_bad_subtitles_is_searched_by_picture(run, video):
    video.with_suffix(".srt").write_bytes(SRT.replace("keeper", "gardé").encode("cp1252"))
    result = run("find", "a red screen", video, "--speech", "--json")
    assert result.status == 0 and result.rows[0]["start"] == pytest.approx(12, abs=0.3)
    assert "b.srt is not UTF-8" in result.err


def test_silence_is_cut_out_and_times_are_kept():
    sound = np.zeros((1, 200 * pauses.SAMPLE_RATE), np.float32)
    for start, end in ((3, 23), (119, 139)):
        sound[0, start * pauses.SAMPLE_RATE : end * pauses.SAMPLE_RATE] = np.tile([0.3, -0.3], 160_000)
    first, second = pauses.windows(np.array_split(sound, 77, axis=1))
    assert first.times[first.is_loud][[0, -1]] == pytest.approx([3, 23], abs=0.03)
    assert second.times[second.is_loud][[0, -1]] == pytest.approx([119, 139], abs=0.03)
    assert not list(pauses.windows([sound * 1e-4]))


def test_tokens_share_out_time_by_their_attention():
    attention = np.eye(3).repeat([10, 25, 15], axis=1)[None]
    assert token_edges(attention).tolist() == [0, 10, 35, 50]


def test_rolling_captions_are_said_once():
    cues = [
        (0, 2, "so we add"),
        (2, 2.01, "so we add"),
        (2.01, 4, "so we add\nthe <c>flour</c>."),
        (4, 99, "Mr. Li waits"),
    ]
    lines = tidy([Line(Span(start, end), text) for start, end, text in cues], duration=10)
    assert [(line.text, line.span.end) for line in lines] == [("so we add", 2), ("the flour.", 4), ("Mr. Li waits", 10)]
    assert list(sentences(lines)) == [range(2), range(2, 3)]
