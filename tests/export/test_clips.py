"""Clips and reels of what cameras and screen recorders really write."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from av.sidedata.sidedata import Type
from filming import BLUE, RED, SAMPLE_RATE, WHITE, add_picture_stream, encode, film, plain, remux, retake

import whenabouts
from whenabouts import Match, Span, save, save_clips

SPHERICAL_V1 = bytes.fromhex("ffcc8263f8554a938814587a02521fdd")


def match(video, start=0.0, end=1.0):
    return Match(Span(start, end), 0.9, video=video, query="it", video_duration=2)


def pictures(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def with_tones(path, streams, codec):
    """Each stream is a layout, a language, and a pitch for each channel. Pitch 0 is silence."""
    with av.open(str(path), "w") as container:
        picture = add_picture_stream(container, (64, 48), "mpeg2video", 25, options={"g": "12"})
        sounds = [container.add_stream(codec, SAMPLE_RATE, layout=layout) for layout, _, _ in streams]
        for sound, (_, language, _) in zip(sounds, streams, strict=True):
            sound.metadata["language"] = language
        for number in range(50):
            encode(container, picture, number, plain(BLUE, (64, 48)), 25)
            samples = np.arange(SAMPLE_RATE // 25) + number * SAMPLE_RATE // 25
            for sound, (layout, _, pitches) in zip(sounds, streams, strict=True):
                waves = 0.6 * np.sin(2 * np.pi * np.outer(samples / SAMPLE_RATE, pitches))
                frame = av.AudioFrame.from_ndarray((32767 * waves).astype(np.int16).reshape(1, -1), "s16", layout)
                frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), int(samples[0])
                container.mux(sound.encode(frame))
        for stream in (picture, *sounds):
            container.mux(stream.encode())
    return path


def heard(path, stream=0):
    """The pitches, to 100 Hz. Clipping would add some."""
    with av.open(str(path)) as container:
        samples = np.hstack([frame.to_ndarray().mean(axis=0) for frame in container.decode(audio=stream)])
    levels = np.abs(np.fft.rfft(samples[SAMPLE_RATE // 4 : SAMPLE_RATE * 3 // 4])) * 4 / SAMPLE_RATE
    return {round(2 * int(at), -2) for at in np.flatnonzero(levels > 0.01)}


@pytest.mark.parametrize(
    ("name", "codec", "streams"),
    [
        ("a.mkv", "aac", [("stereo", "und", [0, 0]), ("stereo", "und", [500, 700])]),
        ("a.mxf", "pcm_s24le", [("mono", "und", [pitch]) for pitch in (0, 500, 0, 700, 1100, 1300, 0, 0)]),
        ("a.mov", "pcm_s16le", [("7.1", "eng", [0, 0, 0, 500, 0, 0, 0, 700])]),
        ("a.mov", "pcm_s16le", [("hexadecagonal", "eng", [*[0] * 15, 900])]),
        ("a.ts", "aac", [("stereo", "eng", [0, 0]), ("mono", "und", [900])]),
    ],
)
def test_every_stream_and_channel_is_heard_without_clipping(name, codec, streams, tmp_path):
    (clip,) = save_clips([match(with_tones(tmp_path / name, streams, codec))], tmp_path)
    assert heard(clip) == {pitch for *_, pitches in streams for pitch in pitches if pitch}


def test_another_language_gets_a_track_of_its_own(tmp_path):
    video = with_tones(tmp_path / "a.mkv", [("mono", "eng", [500]), ("mono", "ger", [700])], "aac")
    (clip,) = save_clips([match(video)], tmp_path)
    assert [heard(clip, 0), heard(clip, 1)] == [{500}, {700}]


def test_edit_lists_take_the_channels_of_every_stream(tmp_path):
    video = with_tones(tmp_path / "a.mxf", [("mono", "und", [500])] * 4, "pcm_s24le")
    for name in ("a.xml", "a.edl", "a.fcpxml"):
        save([match(video)], tmp_path / name)
    assert "<trackindex>4</trackindex>" in (tmp_path / "a.xml").read_text()
    assert "AUD   3    4" in (tmp_path / "a.edl").read_text()
    assert 'audioSources="4" audioChannels="4"' in (tmp_path / "a.fcpxml").read_text()


def woven_bar(time):
    """A bar that has moved on between one field and the next."""
    picture = plain(BLUE, (320, 96))
    for field in (0, 1):
        left = round(time * 25) * 8 % 280 + 4 * field
        picture[field::2, left : left + 16] = WHITE
    return picture


def combing(frames):
    return np.abs(np.diff(frames[:, 8:-8, :, 0].astype(int), axis=1)).mean()


def test_interlaced_video_is_not_combed(tmp_path):
    options = {"flags": "+ildct+ilme", "crf": "10", "x264-params": "tff=1"}
    video = film(tmp_path / "a.mts", woven_bar, range(50), 25, options=options)
    (clip,) = save_clips([match(video, 0.4, 2)], tmp_path)
    assert len(pictures(clip)) == 40
    assert combing(pictures(clip)) < combing(pictures(video)) / 10


def as_spherical(video, stereo_mode="mono"):
    """As Google's first tool marked a video, which FFmpeg reads too."""
    tags = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "test", "ProjectionType": "equirectangular"}
    tags |= {"StereoMode": stereo_mode, "InitialViewHeadingDegrees": 90}
    text = "".join(f"<GSpherical:{tag}>{value}</GSpherical:{tag}>" for tag, value in tags.items()).encode()
    video.write_bytes(video.read_bytes() + struct.pack(">I4s", 24 + len(text), b"uuid") + SPHERICAL_V1 + text)
    return video


def projection(path):
    with av.open(str(path)) as container:
        stated = next(container.decode(video=0)).side_data
        return {kind: bytes(stated[kind])[:16] for kind in (Type.SPHERICAL, Type.STEREO3D) if kind in stated}


@pytest.mark.parametrize("stereo_mode", ["mono", "top-bottom"])
def test_a_360_clip_keeps_its_projection(stereo_mode, video, tmp_path):
    (clip,) = save_clips([match(as_spherical(video, stereo_mode))], tmp_path)
    assert len(pictures(clip)) == 30
    assert projection(clip)[Type.SPHERICAL] == projection(video)[Type.SPHERICAL]
    assert stereo_mode == "mono" or projection(clip) == projection(video)


def test_a_projection_that_is_lost_is_named(video, base, tmp_path, run):
    as_spherical(video)
    flat = retake(tmp_path / "flat.mp4", 0)
    assert "b.mp4 is a 360° video" in run("find", "a red screen", video, flat, "--export", tmp_path / "r.mp4").err
    assert not projection(tmp_path / "r.mp4")
    unstitched = remux(base, tmp_path / "a.360", format="mp4")
    assert "not stitched" in run("find", "a red screen", unstitched, "--clips", tmp_path / "clips").err


@pytest.mark.parametrize(
    ("first", "rate", "name"), [(91, 30, "a.mp4"), (94, 30, "a.mkv"), (99, 30, "a.ts"), (189, 60, "a.mp4")]
)
def test_a_found_shot_is_cut_on_its_very_frames(first, rate, name, tmp_path):
    shot = range(first, first + 3 * rate + 2)
    video = film(
        tmp_path / name, lambda time: plain(RED if round(time * rate) in shot else BLUE), range(12 * rate), rate
    )
    found = whenabouts.find("a red screen", video, top=1)
    save(found, tmp_path / "reel.mp4")
    for clip in (*save_clips(found, tmp_path), tmp_path / "reel.mp4"):
        assert pictures(clip).mean(axis=(1, 2)) == pytest.approx(np.array([RED] * len(shot)), abs=6)
    if name != "a.ts":  # an edit list does not wait for all of that to be read
        save(found, tmp_path / "a.xml")
        assert f"<in>{shot.start}</in>" in (text := (tmp_path / "a.xml").read_text()) and f"<out>{shot.stop}<" in text


def test_ends_that_the_user_chose_stay_beside_a_cut(base, tmp_path):
    (clip,) = save_clips([Match(Span(11.9, 13), 1, video=base, query="it", video_duration=20)], tmp_path)
    assert list(pictures(clip)[:5, 0, 0, 0] > 128) == [False, False, False, True, True]


@pytest.mark.parametrize(("rates", "expected"), [((12.5, 30), 30), ((25, 120), 60), ((120, 120), 120)])
def test_a_reel_takes_the_highest_rate_and_the_largest_size(rates, expected, tmp_path):
    videos = [
        film(
            tmp_path / f"{side}.mp4",
            lambda time, side=side: plain(RED, (side, side)),
            range(round(2 * rate)),
            Fraction(rate),
        )
        for rate, side in zip(rates, (32, 64), strict=True)
    ]
    save([match(video, 0, 2) for video in videos], tmp_path / "reel.mp4")
    assert pictures(tmp_path / "reel.mp4").shape == (4 * expected, 64, 64, 3)
