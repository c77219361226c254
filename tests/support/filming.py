"""Makes test videos with PyAV, so that the tests need no system FFmpeg."""

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import VideoReformatter

BLUE, RED, WHITE = (0, 0, 255), (255, 0, 0), (255, 255, 255)
RATE = 30
SAMPLE_RATE = 48_000
KEYFRAME_EVERY_TEN_SECONDS = {"g": "300", "sc_threshold": "0"}


def plain(colour, size=(320, 240)):
    return np.full((1, size[0], 3), colour, np.uint8).repeat(size[1], axis=0)  # far quicker than filling each pixel


def red_from_12_to_15(time, size=(320, 240)):
    return plain(RED if 12 <= time <= 15 else BLUE, size)


def add_picture_stream(container, size, codec="libx264", rate=RATE, pix_fmt="yuv420p", options=None):
    stream = container.add_stream(codec, rate, options or KEYFRAME_EVERY_TEN_SECONDS)
    stream.width, stream.height, stream.pix_fmt = *size, pix_fmt
    return stream


def encode(container, stream, number, picture, rate=RATE):
    frame = picture if isinstance(picture, av.VideoFrame) else av.VideoFrame.from_ndarray(picture, "rgb24")
    frame.pts, frame.time_base = number, 1 / Fraction(rate)
    container.mux(stream.encode(frame))


def film(path, scene=red_from_12_to_15, numbers=range(20 * RATE), rate=RATE, prepare=None, **settings):
    """Write the frames with these numbers. `scene` gives the picture at a time."""
    first, numbers = scene(0), list(numbers)
    size = (first.width, first.height) if isinstance(first, av.VideoFrame) else first.shape[1::-1]
    with av.open(str(path), "w") as container:
        stream = add_picture_stream(container, size, rate=rate, **settings)
        if prepare:
            prepare(stream)
        pictures = (scene(float(number / rate)) for number in numbers)
        for number, frame in zip(numbers, _as_frames(pictures, stream.pix_fmt), strict=True):
            encode(container, stream, number, frame, rate)
        container.mux(stream.encode())
    return path


def _as_frames(pictures, pix_fmt):
    """A picture that is held is converted once, since that takes as long as encoding it."""
    converter, held = VideoReformatter(), None
    for picture in pictures:
        if isinstance(picture, av.VideoFrame):
            yield picture
            continue
        if held != (held := picture.tobytes()):
            frame = converter.reformat(av.VideoFrame.from_ndarray(picture, "rgb24"), format=pix_fmt, threads=1)
        yield frame


def retake(path, number):
    """The usual scene in other bytes for each number, so that it is no copy of another video."""
    return film(path, options=KEYFRAME_EVERY_TEN_SECONDS | {"qp": str(10 + number), "preset": "veryfast"})


def copy_packets(source, container, stream, shift=0, edit=lambda number, packet: packet):
    with av.open(str(source)) as reading:
        for number, packet in enumerate(packet for packet in reading.demux(video=0) if packet.size):
            ticks = round(shift / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, stream
            container.mux(edit(number, packet))


def stream_like(source, container):
    with av.open(str(source)) as reading:
        return container.add_stream_from_template(reading.streams.video[0])


def with_sound(source, target, streams, rate):
    """`streams` has the samples of each channel, by the stream's language."""
    with av.open(str(target), "w") as container:
        picture, frames = stream_like(source, container), {}
        for language, channels in streams.items():
            layout, samples = "stereo" if len(channels) == 2 else "mono", np.array(channels).T.reshape(1, -1)
            stream = container.add_stream("pcm_f32le", rate, layout=layout)
            stream.metadata.update({"language": language} if language else {})
            frames[stream] = av.AudioFrame.from_ndarray(samples.astype(np.float32), "flt", layout)
            frames[stream].sample_rate, frames[stream].pts = rate, 0
        for stream, frame in frames.items():
            container.mux([*stream.encode(frame), *stream.encode()])
        copy_packets(source, container, picture)
    return target


def remux(source, target, shifts=(0,), edit=lambda number, packet: packet, metadata=(), **settings):
    """Copy without encoding, once for each shift in seconds."""
    with av.open(target if hasattr(target, "write") else str(target), "w", **settings) as container:
        container.metadata.update(metadata)
        stream = stream_like(source, container)
        for shift in shifts:
            copy_packets(source, container, stream, shift, edit)
    return target


def add_sound_stream(container, codec="aac"):
    return container.add_stream(codec, SAMPLE_RATE, layout="mono")


def hum(container, stream, start, seconds):
    samples = (3000 * np.sin(np.arange(round(seconds * SAMPLE_RATE)) / 17)).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
    frame.sample_rate, frame.time_base, frame.pts = SAMPLE_RATE, Fraction(1, SAMPLE_RATE), round(start * SAMPLE_RATE)
    container.mux(stream.encode(frame))


def add_still_stream(container):
    return add_picture_stream(container, (320, 240), "mjpeg", pix_fmt="yuvj420p", options={"q": "5"})


def sound_only(path, with_cover=False):
    with av.open(str(path), "w", format="mp4") as container:
        sound = add_sound_stream(container)
        if with_cover:
            cover = add_still_stream(container)
            cover.disposition = av.stream.Disposition.attached_pic
            encode(container, cover, 0, plain(RED))
            container.mux(cover.encode())
        hum(container, sound, 0, 5)
        container.mux(sound.encode())
    return path
