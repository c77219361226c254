"""Writes a world: its videos, its labels, its pretrained parts and `world.yaml`."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from world import labels, parts, scenes

_ENCODER_STEPS = 800
TASKS = ("query", "paragraph", "article")
# Overrides that take all our additions out of the recipe. With no tokens for frames, the video's must be finer.
AS_PUBLISHED = [
    "model.video={positions: false, frames: 16, window: 2, stride: 2, video_qformer: {queries: 1}}",
    "model.decoder={frame_tokens: false, pointer: false}",
    "model={presence_first: false, constrained: false, losses: {language: 2, l1: 1, giou: 1, presence: 0}}",
    "training={batch: 32, micro_batch: 32, group: 4, rate: {factors: {front_end: 0.3, lora: 0.2, new_: 1}}}",
]


def build(folder: Path, training_videos: int = 4000, test_videos: int = 150, pretraining_steps: int = 3000) -> Path:
    """Gives the recipe. What is already there is kept."""
    if not (folder / "frame-encoder").exists():
        parts.make_frame_encoder(folder / "frame-encoder", min(pretraining_steps, _ENCODER_STEPS))
    if not (folder / "language-model").exists():
        parts.make_language_model(folder / "language-model", pretraining_steps)
    if not (folder / "train.jsonl").exists():
        test = _film(folder, "test", test_videos)
        for task in TASKS:
            _write(folder / f"test-{task}.jsonl", [row for row in test if row["task"] == task])
        train = _film(folder, "train", training_videos)
        corrupted = [row | {"enriched": row.get("corrupted")} for row in train]
        _write(folder / "corrupted.jsonl", corrupted)
        _write(folder / "corrupted-queries.jsonl", [row for row in corrupted if row["task"] == "query"])
        _write(folder / "train.jsonl", train)

    model = {"language_model": str(folder / "language-model"), "video": {"encoder": str(folder / "frame-encoder")}}
    paths = {"extends": str(Path(__file__).with_name("recipe.yaml")), "root": str(folder), "labels": "train.jsonl"}
    (folder / "world.yaml").write_text(json.dumps(paths | {"model": model}, indent=2))
    return folder / "world.yaml"


def _film(folder: Path, split: str, count: int) -> list[dict]:
    (folder / split).mkdir(parents=True, exist_ok=True)

    def one(number: int) -> list[dict]:
        name = f"{split}/{number:05}.mp4"
        rng = random.Random(name)
        events = scenes.story(rng)
        scenes.film(folder / name, events, scenes.any_backdrop(rng))
        return [row | {"id": f"{name}#{at}"} for at, row in enumerate(labels.rows(name, events, rng))]

    with ThreadPoolExecutor(8) as pool:
        return [row for rows in pool.map(one, range(count)) for row in rows]


def _write(path: Path, rows: list[dict]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
