"""The baseline for speed and accuracy: the default encoder in transformers, in fp32, at one frame a second.

python benchmarks/plain_indexer.py OUT VIDEO...
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np
import torch
from transformers import AutoModel

MODEL = "google/siglip2-base-patch16-224"
SIDE, BATCH = 224, 8


def frames(video: str) -> Iterator[np.ndarray]:
    """The frame in the middle of each second."""
    with av.open(video) as container:
        container.streams.video[0].thread_type = "AUTO"
        due = 0.5
        for frame in container.decode(video=0):
            while frame.time >= due:
                yield frame.to_ndarray(width=SIDE, height=SIDE, format="rgb24")
                due += 1


@torch.inference_mode()
def main(out: Path, videos: list[str]) -> None:
    model = AutoModel.from_pretrained(MODEL, dtype=torch.float32).eval()
    for video in videos:
        pictures, vectors = frames(video), []
        while batch := list(islice(pictures, BATCH)):
            pixels = torch.from_numpy(np.stack(batch)).permute(0, 3, 1, 2) / 127.5 - 1
            vectors.append(model.get_image_features(pixel_values=pixels).pooler_output)
        np.save(out / f"{Path(video).stem}.npy", torch.cat(vectors).numpy())


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
