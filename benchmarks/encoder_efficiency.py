"""Where indexing's time goes in 1080p and 4K, and how near the encoder runs to this CPU's peak. Needs ffmpeg.

python benchmarks/index_profile.py VIDEO FOLDER

Four seconds of VIDEO are scaled up, given grain, encoded with B-frames at a camera's bit rate, and looped to 32 s.
"""

import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import WHENABOUTS, run
from results import table

from whenabouts.encoders.compute import DTYPES
from whenabouts.encoders.openvino_runtime import ov  # imported there with its telemetry off
from whenabouts.loading import load_encoder
from whenabouts.media.container import open_video
from whenabouts.media.decoding import Decoder
from whenabouts.media.stills import read_duration
from whenabouts.media.thumbnails import spans_a_tick

FFMPEG = ["ffmpeg", "-v", "error"]
SIZES = {"1080p": ("1920:1080", 16), "4K": ("3840:2160", 48)}  # with Mbit/s
CODECS = {
    "H.264": (1.0, "-c:v libx264 -preset superfast -x264-params b-adapt=0"),
    "HEVC": (0.6, "-c:v libx265 -preset ultrafast -x265-params log-level=none"),
}
LOOPS, FRAMES, SIDE = 8, 100, 3072
TOKENS, WIDTH, LAYERS = 196, 768, 12  # the default encoder's
FRAME_OPERATIONS = 2 * TOKENS * WIDTH * (LAYERS * (12 * WIDTH + 2 * TOKENS) + 3 * WIDTH)


def camera_videos(source: Path, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for size, (scale, megabits) in SIZES.items():
        for codec, (share, options) in CODECS.items():
            paths.append(path := folder / f"{size} {codec}.mp4")
            if not path.exists():
                picture = "-vf", f"fps=30,scale={scale},noise=alls=6:allf=t", "-b:v", f"{share * megabits}M"
                run(*FFMPEG, "-y", "-i", source, "-t", 4, "-an", *picture, *options.split(), folder / "part.mp4")
                run(*FFMPEG, "-stream_loop", LOOPS - 1, "-i", folder / "part.mp4", "-c", "copy", path)
    return paths


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def decode(path: Path, skipping: bool) -> None:
    with open_video(path) as (container, stream):
        deque(Decoder(container, stream, spans_a_tick if skipping else None), maxlen=0)


def profile(videos: list[Path]) -> None:
    columns = "Whenabouts, minutes an hour", "transformers", "Decoding every frame", "Skipping unused frames"
    with table("index-profile", "Video", *columns, "Peak memory, MB") as row:
        for path in videos:
            with tempfile.TemporaryDirectory() as scratch:
                ours = run(*WHENABOUTS, "index", path, "--index", scratch)
                plain = run(sys.executable, Path(__file__).with_name("plain_indexer.py"), scratch, path)
            decoding = [seconds_of(partial(decode, path, skipping)) for skipping in (False, True)]
            minutes = [round(60 * one / read_duration(path)) for one in (ours.seconds, plain.seconds, *decoding)]
            bit_rate = 8 * path.stat().st_size / read_duration(path) / 1e6
            row(f"{path.stem}, {bit_rate:.0f} Mbit/s", *minutes, round(ours.megabytes))


def openvino_product(runtime: str) -> Callable[[], object]:
    """With int8, the inputs are rounded once for all, which is quicker than the encoder's way."""
    ops, rng = ov.opset13, np.random.default_rng(0)
    given, weights = (rng.integers(0, 8, (SIDE, SIDE)).astype(np.float32) for _ in range(2))
    left = inputs = ops.parameter(given.shape, np.float32)
    right = ops.constant(weights)
    if runtime == "int8":
        left = ops.fake_quantize(left, *map(np.float32, (0, 255, 0, 255)), 256)
        right = ops.fake_quantize(right, *map(np.float32, (-127, 127, -127, 127)), 255)
    layer = ov.Model([ops.matmul(left, right, False, True)], [inputs])
    compiled = ov.Core().compile_model(
        layer, "CPU", {"INFERENCE_PRECISION_HINT": "bf16" if runtime == "bf16" else "f32"}
    )
    return partial(compiled, given, share_inputs=True, share_outputs=True)


def torch_product(runtime: str) -> Callable[[], object]:
    given = torch.randint(0, 8, (SIDE, SIDE)).float()
    if runtime == "int8":  # the plain product has no VNNI kernel
        return partial(torch.ao.nn.quantized.Linear(SIDE, SIDE), torch.quantize_per_tensor(given, 1.0, 0, torch.quint8))
    return partial(torch.matmul, *[given.to(DTYPES[runtime])] * 2)


def peak(runtime: str) -> float:
    """Operations a second, in the quickest of several large products by either library."""
    products = openvino_product(runtime), torch_product(runtime)
    return 2 * SIDE**3 / min(seconds_of(product) for product in products for _ in range(10))


def efficiency() -> None:
    with table(
        "encoder-efficiency",
        "Runtime",
        "Frames a second",
        "Encoder, G operations a second",
        "Matrix product",
        "Share, %",
    ) as row:
        pictures = np.random.default_rng(0).integers(0, 256, (FRAMES, 224, 224, 3), np.uint8)
        for runtime in ("int8", "bf16", "fp32"):
            encoder = load_encoder(runtime=runtime)
            list(encoder.encode_frames(pictures[:8]))
            rate, most = FRAMES / seconds_of(partial(list, encoder.encode_frames(pictures))), peak(runtime)
            own = rate * FRAME_OPERATIONS
            row(f"`{runtime}`", rate, round(own / 1e9), round(most / 1e9), round(100 * own / most))


if __name__ == "__main__":
    profile(camera_videos(Path(sys.argv[1]), Path(sys.argv[2])))
    efficiency()
