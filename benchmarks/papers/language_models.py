"""The features that use a vision language model, with the small default ones. Finished steps in FOLDER are kept.

python benchmarks/run.py language-models verifier SETS FOLDER                 its passes of right and wrong sentences
python benchmarks/run.py language-models labels SETS FOLDER                   pseudo-labels
python benchmarks/run.py language-models enrich SETS FOLDER [SET[:I/N]...]    --enrich against the default grounder
python benchmarks/run.py language-models prompting SETS FOLDER                SmolVLM2 off the shelf
"""

import json
import os
import sys
from pathlib import Path
from statistics import fmean

from support.common import WHENABOUTS, best_blind, evaluate, paired_gain, run
from support.results import table

from whenabouts.loading import load_vlm
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.research.evaluation.video_folder import VideoFolder
from whenabouts.research.labelling import DEFAULT_VERIFIER
from whenabouts.research.labelling.attempts import LabellingModels
from whenabouts.research.labelling.verifying import verify
from whenabouts.research.models.vlm import DEFAULT_VLM
from whenabouts.search.refining.frame_sampling import sample_clip

VERIFIED_CLIPS = 60
LABELS = 300  # ten reels: 200 sentences that are present, and 100 that are absent
FAULTS = "drops the action", "drops the subject", "adds an action", "adds nothing", "too long", "the verifier said no"


def verifier(sets: Path, folder: Path) -> None:
    dataset = read_dataset(sets / "reels-train/labels.jsonl")
    rows, videos = [one for one in dataset.rows if one.target.spans][:VERIFIED_CLIPS], VideoFolder(dataset, None)
    models = LabellingModels(
        load_vlm(DEFAULT_VLM), load_vlm(DEFAULT_VLM), load_vlm(DEFAULT_VERIFIER), frames=1, tries=1, pass_mark=0
    )
    lowest = []
    for own, other in zip(rows, [*rows[1:], rows[0]], strict=True):
        clip = sample_clip(videos.open(own.video), own.target.spans[0], models.frames)
        lowest.append(
            [min(probability for _, probability in verify(models, clip, one.query).checks) for one in (own, other)]
        )
    with table("verifier", "Pass mark", "Passes the clip's own sentence", "Passes the next clip's") as row:
        for mark in (0.2, 0.25, 0.5):
            row(str(mark), *(100 * fmean(one >= mark for one in column) for column in zip(*lowest, strict=True)))


def label(sets: Path, folder: Path, kind: str) -> Path:
    out, tally = folder / f"{kind}.jsonl", folder / f"{kind}-tally.json"
    if not tally.exists():
        options = "--kind", kind, "--limit", LABELS, "--frames", 1, "--tries", 2, "--out", out, "--json"
        tally.write_text(run(*WHENABOUTS, "label", sets / "reels-train/labels.jsonl", *options).out)
    return out


def labels(sets: Path, folder: Path) -> None:
    made = {kind: label(sets, folder, kind) for kind in ("enrich", "paraphrase", "uncropped")}
    with table("pseudo-labels", "`--kind`", "Kept", *map(str.capitalize, FAULTS)) as row:
        for kind in made:
            tally = json.loads((folder / f"{kind}-tally.json").read_text())
            row(f"`{kind}`", tally["kept"], *(tally["not_kept"].get(fault, 0) for fault in FAULTS))
    with table("enrichment-examples", "MSR-VTT's caption", "Model-labelled enrichment") as row:
        for one in [one for one in read_dataset(made["enrich"]).rows if one.target.enriched][:10]:
            row(one.query, one.target.enriched)


def beside_default(labels: Path, folder: Path, *options: str, shard: str = "") -> tuple[list[object], dict]:
    """The cells that all such tables have, and the report."""
    name, plain = labels.parent.name, folder / f"{labels.parent.name}.jsonl"
    data = labels, *(["--shard", shard] if shard else [])
    default = evaluate(*data, "--save", plain)["metrics"]["mIoU"]
    report = evaluate(*data, *options, "--save", folder / f"{name}{options[0]}.jsonl", "--compare", plain)
    blind = best_blind(report)
    return [f"`{name}`", report["queries"], blind, default, report["metrics"]["mIoU"]], report


def enrich(sets: Path, folder: Path, *names: str) -> None:
    with table("enrich", "Set", "Queries", "Blind mIoU", "Default", "`--enrich`", "Difference, paired") as row:
        for name, _, shard in (one.partition(":") for one in names or ("charades", "activitynet", "reels", "order")):
            cells, report = beside_default(sets / name / "labels.jsonl", folder, "--enrich", shard=shard)
            row(*cells, paired_gain(report))


def prompting(sets: Path, folder: Path) -> None:
    os.environ.setdefault("WHENABOUTS_PROMPT_FRAMES", "6")
    with table("prompting", "Set", "Queries", "Blind mIoU", "Prompted", "Answers with no span") as row:
        (*cells, _, prompted), report = beside_default(sets / "charades/labels.jsonl", folder, "--model", DEFAULT_VLM)
        row(*cells, prompted, report["unparsed_answers"])


if __name__ == "__main__":
    benchmark, sets, folder, *more = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    {one.__name__: one for one in (verifier, labels, enrich, prompting)}[benchmark](Path(sets), Path(folder), *more)
