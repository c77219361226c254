"""The paper's central comparison on real video: the `laptop` recipe, from `reels-train` to `reels`.

python benchmarks/run.py edvtg-enrichment SETS FOLDER [--models mil none always offline] [KEY=VALUE...]

FOLDER keeps the finished runs and their predictions.
"""

import argparse
import json
from pathlib import Path

from support.common import WHENABOUTS, best_blind, evaluate, paired_gain, run, with_interval
from support.results import table
from support.zeroed_state import state_zeroed

from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.predictions import write_predictions
from whenabouts.research.evaluation.running import predict
from whenabouts.research.evaluation.video_folder import VideoFolder
from whenabouts.research.models.opening import open_checkpoint
from whenabouts.store.store import Store

MODELS = {"none": "Detect only", "offline": "Offline enrichment", "always": "Enrich and detect", "mil": "With MIL"}
LABELS = "vague", "labels"


def train(recipe: str, out: Path, *settings: str) -> Path:
    if not (out / "config.json").exists() or (out / "resume.safetensors").exists():
        done = run(*WHENABOUTS, "train", recipe, *settings, "--out", out, "--json")
        report = json.loads(done.out)
        print(f"{out.name}: kept step {report['kept_step']} of {report['steps']}, in {done.seconds:.0f} s", flush=True)
    return out


def remembering(generate):
    """The words do not depend on the decoder, so they are written once for both of its forms."""
    written = {}

    def once(view, video, request, may_enrich):
        if (key := (view.features.numpy().tobytes()[::97], view.window, request, may_enrich)) not in written:
            written[key] = generate(view, video, request, may_enrich)
        return written[key]

    return once


def answer(checkpoint: Path, labels: Path) -> tuple[Path, Path]:
    """Its predictions, and those with the `<INT>` state zeroed."""
    plain, zeroed = (checkpoint.with_name(f"{checkpoint.name}-{labels.stem}{end}.jsonl") for end in ("", "-zeroed"))
    if not zeroed.exists():
        encoder, dataset = load_encoder(), read_dataset(labels)
        model, videos = (
            open_checkpoint(checkpoint, encoder),
            VideoFolder(dataset, None, lambda: Library(Store(), encoder)),
        )
        grounder = model.grounder()
        grounder._generate = remembering(grounder._generate)
        write_predictions(plain, dataset.rows, predict(dataset, videos.open, grounder, print))
        with state_zeroed(model):
            write_predictions(zeroed, dataset.rows, predict(dataset, videos.open, grounder, print))
    return plain, zeroed


def compare(labels: Path, checkpoints: dict[str, Path], folder: Path) -> None:
    gains = "Gain on the default", "Gain on detect only", "With `<INT>` zeroed, gain on the default"
    with table(f"edvtg-{labels.stem}", "Model", "mIoU", *gains) as row:
        default = folder / f"default-{labels.stem}.jsonl"
        report = evaluate(labels, *(["--predictions"] if default.exists() else ["--save"]), default)
        row("Blind", best_blind(report), "", "", "")
        row("Default grounder", with_interval(report), "", "", "")

        def gain(predictions: Path, other: Path) -> str:
            return paired_gain(evaluate(labels, "--predictions", predictions, "--compare", other))

        saved = {name: answer(checkpoint, labels) for name, checkpoint in checkpoints.items()}
        for name, (plain, zeroed) in saved.items():
            on_detect = gain(plain, saved["none"][0]) if name != "none" and "none" in saved else ""
            overlap = evaluate(labels, "--predictions", plain)["metrics"]["mIoU"]
            row(MODELS[name], overlap, gain(plain, default), on_detect, gain(zeroed, default))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--labels", nargs="+", choices=LABELS, default=LABELS)
    given = parser.parse_intermixed_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    settings = [f"labels={given.sets / 'reels-train/captions.jsonl'}", *given.overrides]
    checkpoints = {
        name: train("laptop", given.folder / name, *settings, f"model.enrichment={name}") for name in given.models
    }
    for name in given.labels:
        compare(given.sets / f"reels/{name}.jsonl", checkpoints, given.folder)


if __name__ == "__main__":
    main()
