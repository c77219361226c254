"""Makes videos whose packets mislead: wrong keyframe marks, edit lists with cuts, and streams with no beginning."""

import struct
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from filming import add_picture_stream
from PIL import Image

SIZE, SECONDS = (192, 128), 16
COLOURS = (255, 0, 0), (0, 255, 0), (0, 0, 255)
CONTAINERS = {
    "libx264": ("mp4", "fragmented.mp4", "mkv", "ts", "avi", "flv"),
    "libx265": ("mp4", "fragmented.mp4", "mkv", "ts"),
    "libvpx-vp9": ("mp4", "fragmented.mp4", "mkv", "avi"),
    "libvpx": ("mkv",),
    "libsvtav1": ("mp4", "mkv"),
    "mpeg2video": ("mp4", "mkv", "ts", "avi"),
    "mpeg4": ("mp4", "mkv", "ts", "avi"),
    "mjpeg": ("mp4", "mkv", "avi"),
}
MARKS = "right", "all", "some more", "some fewer", "a frame late"


@dataclass(frozen=True)
class Stream:
    """A still view, in which a patch has another colour from each of the `changes` on."""

    codec: str = "libx264"
    container: str = "mp4"
    rate: int = 15
    group: int = 30  # frames
    b_frames: int = 0
    is_open: bool = False
    refreshes: bool = False
    marks: str = "right"  # which packets are marked as keyframes
    edits: tuple[tuple[float, float], ...] = ()  # the stretches that an MP4 plays
    offset: int = 0  # seconds
    varies: bool = False  # in its rate
    lost: int = 0  # packets at the beginning
    grain: int = 2
    changes: tuple[float, ...] = (4.3, 5.7, 11.2)

    def write(self, folder):
        path = folder / f"v.{self.container}"
        options = {"movflags": "frag_keyframe+empty_moov"} if "fragmented" in self.container else {}
        with av.open(str(path), "w", options=options) as container:
            colours = "yuvj420p" if self.codec == "mjpeg" else "yuv420p"
            stream = add_picture_stream(container, SIZE, self.codec, self.rate, colours, self._options())
            packets = [packet for frame in [*self._frames(), None] for packet in stream.encode(frame)]
            for packet, is_marked in list(zip(packets, self._marks(packets), strict=True))[self.lost :]:
                packet.is_keyframe = is_marked
                container.mux(packet)
        if self.edits:
            path.write_bytes(_with_edits(path.read_bytes(), self.edits))
        return path

    def _frames(self):
        random = np.random.default_rng(0)
        view = np.array(Image.fromarray(random.integers(70, 180, (8, 12, 3), np.uint8)).resize(SIZE))
        views = (view + random.normal(0, self.grain, (7, *view.shape[:2], 1))).astype(np.uint8)
        for number in range(SECONDS * self.rate):
            if self.varies and number // self.rate % 3 == 1 and number % 3:
                continue
            picture = views[number % len(views)].copy()
            picture[32:80, 64:128] = COLOURS[np.searchsorted(self.changes, number / self.rate) % len(COLOURS)]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = number + self.offset * self.rate, Fraction(1, self.rate)
            yield frame

    def _options(self):
        shared = f"keyint={self.group}:bframes={self.b_frames}:b-adapt=0:scenecut=0:open-gop={self.is_open:d}"
        shared += f":intra-refresh={self.refreshes:d}"
        mpeg = {"bf": str(self.b_frames), "sc_threshold": "1000000000", "flags": "0" if self.is_open else "+cgop"}
        vpx = {"deadline": "realtime", "cpu-used": "8", "b": "200k"}
        return {"g": str(self.group), "threads": "1"} | {
            "libx264": {"preset": "superfast", "x264-params": shared},
            "libx265": {"preset": "ultrafast", "x265-params": f"{shared}:log-level=none:pools=none:rc-lookahead=5"},
            "libvpx-vp9": vpx,
            "libvpx": vpx,
            "libsvtav1": {"preset": "11", "svtav1-params": f"lp=1:irefresh-type={2 - self.is_open}"},
            "mpeg2video": mpeg | {"qmax": "5"},
            "mpeg4": mpeg | {"qmax": "5"},
            "mjpeg": {"qmax": "5"},
        }[self.codec]

    def _marks(self, packets):
        right, every = np.array([packet.is_keyframe for packet in packets]), np.arange(len(packets))
        marks = {
            "right": right,
            "all": every >= 0,
            "some more": right | (every % 71 == 70),
            "some fewer": right & (right.cumsum() % 3 == 1),
            "a frame late": np.roll(right, 1) | (every == 0),
        }
        return marks[self.marks].tolist()


def colour_of(picture):
    """The place in `COLOURS` of the patch's colour."""
    height, width = picture.shape[:2]
    patch = picture[round(0.3 * height) : round(0.55 * height), round(0.4 * width) : round(0.6 * width)]
    return next((at for at, colour in enumerate(COLOURS) if np.abs(patch.astype(int) - colour).mean() < 30), None)


def _with_edits(content, edits):
    """The `moov` box is the last of the file, so it may grow without moving any packet."""
    content, moov = bytearray(content), content.rindex(b"moov")

    def field(box, offset):
        return content.index(box, moov) + offset

    def number(at):
        return int.from_bytes(content[at : at + 4])

    ticks, old_size = number(field(b"mdhd", 16)), number(field(b"elst", -4))
    delay = number(field(b"elst", old_size - 12))  # of the last entry: what B-frames hold the first picture back by
    entries = [(round(1000 * (end - start)), delay + round(start * ticks), 1 << 16) for start, end in edits]
    box = struct.pack(">I4sII", 16 + 12 * len(edits), b"elst", 0, len(edits))
    box += b"".join(struct.pack(">III", *entry) for entry in entries)
    for parent in (b"moov", b"trak", b"edts"):
        struct.pack_into(">I", content, field(parent, -4), number(field(parent, -4)) + len(box) - old_size)
    for duration in (field(b"mvhd", 20), field(b"tkhd", 24)):
        struct.pack_into(">I", content, duration, sum(entry[0] for entry in entries))
    content[field(b"elst", -4) : field(b"elst", old_size - 4)] = box
    return content
