"""Stories for MLLC, on DiDeMo's grid of six 5 s segments. One event happens twice, so its name cannot place it."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from whenabouts.research.datasets import labels
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.datasets.tempo import template_rows
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.towers import Tower
from world import parts, scenes

SEGMENTS, SECONDS = 6, 5


def story(rng: random.Random) -> list[scenes.Event]:
    """The two occurrences have different neighbours on each side, so every template sentence has one answer."""
    events = scenes.any_events(rng, SEGMENTS)
    first, second = rng.choice([(one, two) for one in range(SEGMENTS) for two in range(one + 2, SEGMENTS)])
    events[second] = events[first]
    return [replace(one, start=SECONDS * at, end=SECONDS * (at + 1)) for at, one in enumerate(events)]


def build(folder: Path, training_videos: int = 2000, test_videos: int = 150) -> None:
    """Writes `twice/`: the frame encoder's features of rendered frames, and labels with TEMPO-TL's templates."""
    if not (folder / "frame-encoder").exists():
        parts.make_frame_encoder(folder / "frame-encoder")
    settings = EdVtgSettings(language_model="", video={"encoder": str(folder / "frame-encoder")})
    tower, out = Tower(settings, Compute(torch.device("cpu"))), folder / "twice"
    (out / "features").mkdir(parents=True, exist_ok=True)
    for split, count in (("test", test_videos), ("train", training_videos)):
        if not (path := out / f"{split}.jsonl").exists():
            rows = [row for number in range(count) for row in _film(out, f"{split}-{number:05}", tower)]
            (plain := out / "plain.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
            dataset = read_dataset(plain)
            labels.write(path, replace(dataset, rows=(*dataset.rows, *template_rows(dataset.rows))), lambda name: None)
            plain.unlink()


def _film(out: Path, name: str, tower: Tower) -> list[dict]:
    rng = random.Random(name)
    events, backdrop = story(rng), scenes.any_backdrop(rng)
    frames = [scenes.to_rgb(event, (second + 0.5) / SECONDS, backdrop) for event in events for second in range(SECONDS)]
    np.save(out / "features" / f"{name}.npy", tower.encode(frames).float().mean(dim=1).numpy())
    spans = {event.vague: [[one.start, one.end] for one in events if one.vague == event.vague] for event in events}
    return [{"video": name, "query": query, "spans": own, "duration": 30} for query, own in spans.items()]
