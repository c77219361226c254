"""Fits one group of the constants of shots or of combining, by coordinate search on several sets' mIoU and AUROC.

python benchmarks/run.py fit-constants curve|spans|boundaries|uncut|temporal|steps SETS

It starts from the present values, fits on half of each set's videos, and checks on the other half. It changes no
file: copy the values if the check gains too, and then run `fit-scorer`.
"""

import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import NamedTuple

from support.common import FEATURE_ENCODER, as_articles

from whenabouts.combining import constants as combining
from whenabouts.core.protocols import Video
from whenabouts.core.types import Sample
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.datasets.features import Features, FeatureVideo
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.sources.shots import constants as shots
from whenabouts.store.store import Store

STEP, PASSES = 0.25, 2  # a value is tried this share higher and lower
LEAST_GAIN = 0.1  # points
FEATURE_SENTENCES = 800
FRACTIONS = re.compile("SHARE|LEVEL|COSINE|IOU|CONTEXT|PROBABILITIES|PRIORS|END_CUT")


class LabelledSet(NamedTuple):
    encoder: Encoder
    samples: list[tuple[Video, Sample]]


def constants_in(group: str) -> dict[str, ModuleType]:
    """Each with its module. They stand under a comment such as `# fit_constants.py temporal and steps:`."""
    found = {}
    for module in (shots, combining):
        source = Path(module.__file__).read_text(encoding="utf-8")
        for groups, block in re.findall(r"^# fit_constants\.py (.*?):(.*\n(?:.+\n)*)", source, re.MULTILINE):
            if group in groups.split(" and "):
                found |= dict.fromkeys(re.findall(r"^([A-Z_]+) =", block, re.MULTILINE), module)
    return found


def from_videos(labels: Path, folder: Path) -> LabelledSet:
    dataset, library = read_dataset(labels), Library(Store(), encoder := load_encoder())
    videos = {name: FeatureVideo(name, library.video(folder / name).track()) for name in dataset.videos}
    return LabelledSet(encoder, [(videos[one.video_id], one) for one in dataset.samples])


def from_features(sets: Path) -> LabelledSet:
    dataset = read_dataset(sets / "charades-sta/charades_sta_test.txt", "charades_sta")
    features = Features(sets / "charades-features", dataset.videos, FEATURE_ENCODER)
    samples = [(features.open(one.video_id, one.duration), one) for one in dataset.samples[:FEATURE_SENTENCES]]
    return LabelledSet(load_encoder(FEATURE_ENCODER), samples)


def sets_for(group: str, sets: Path, scratch: Path) -> Iterator[LabelledSet]:
    for name in ("order" if group == "temporal" else "reels-train", "activitynet"):
        if group == "steps":
            for shuffled in (False, True):
                (scratch / "labels.jsonl").write_text(as_articles(sets / name, shuffled))
                yield from_videos(scratch / "labels.jsonl", sets / name)
        else:
            yield from_videos(sets / name / "labels.jsonl", sets / name)
    if group not in ("temporal", "steps"):
        yield from_features(sets)


def figures(labelled: LabelledSet, half: int) -> Iterator[float]:
    """The mIoU, and the AUROC if some events are absent, in percent."""
    grounder = SimilarityGrounder(labelled.encoder)  # a new one, since it keeps what it has computed from the constants
    firsts = [
        (answer.moments[0], target.spans)
        for video, sample in labelled.samples
        if zlib.crc32(sample.video_id.encode()) % 2 == half
        for answer, target in zip(grounder.ground(video, sample.request), sample.targets, strict=True)
    ]
    yield 100 * fmean(max(map(moment.span.iou, truth)) for moment, truth in firsts if truth)
    if absent := [moment.score for moment, truth in firsts if not truth]:
        yield 100 * fmean(moment.score > other for moment, truth in firsts if truth for other in absent)


def objective(labelled: list[LabelledSet], half: int) -> float:
    return fmean(figure for one in labelled for figure in figures(one, half))


def neighbours(value: float | tuple[float, ...], highest: float) -> list:
    if isinstance(value, tuple):
        changes = ((at, other) for at, one in enumerate(value) for other in neighbours(one, highest))
        return [(*value[:at], other, *value[at + 1 :]) for at, other in changes]
    if isinstance(value, int):
        return [max(1, value + sign * max(1, round(STEP * value))) for sign in (-1, 1)]
    return [min(round(value + sign * (STEP * value or 1), 4), highest) for sign in (-1, 1)]


def main(group: str, sets: Path) -> None:
    if not (modules := constants_in(group)):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        labelled = list(sets_for(group, sets, Path(scratch)))
    present = {name: getattr(module, name) for name, module in modules.items()}
    start, checked = objective(labelled, half=0), objective(labelled, half=1)
    best = start
    for name in PASSES * list(present):
        values = vars(modules[name])
        kept = values[name]
        for other in neighbours(kept, 0.99 if FRACTIONS.search(name) else float("inf")):
            values[name] = other
            if (score := objective(labelled, half=0)) > best + LEAST_GAIN:
                best, kept = score, other
        values[name] = kept
    for name, old in present.items():
        new = getattr(modules[name], name)
        print(f"{name} = {new}", "" if new == old else f" # was {old}")
    print(f"Their mean, where it was fitted: {start:.1f} to {best:.1f}")
    print(f"On the other half: {checked:.1f} to {objective(labelled, half=1):.1f}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
