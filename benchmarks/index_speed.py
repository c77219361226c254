"""Indexing against `plain_indexer.py`, as whole processes. Where there are labels, the accuracy of each too.

python benchmarks/index_speed.py VIDEO_OR_SET...
"""

import sys
import tempfile
from pathlib import Path

from common import WHENABOUTS, evaluate, run
from results import table

from whenabouts.encoders import DEFAULT_ENCODER


def main(paths: list[Path]) -> None:
    with table(
        "index-speed", "Input", "transformers, s", "Whenabouts, s", "Ratio", "mIoU from their vectors", "From ours"
    ) as row:
        for path in paths:
            videos = sorted(path.rglob("*.mp4")) if path.is_dir() else [path]
            with tempfile.TemporaryDirectory() as index, tempfile.TemporaryDirectory() as features:
                run(*WHENABOUTS, "index", Path(__file__).parents[1] / "examples", "--index", index)  # one-time work
                plain = run(sys.executable, Path(__file__).with_name("plain_indexer.py"), features, *videos).seconds
                ours = run(*WHENABOUTS, "index", *videos, "--index", index).seconds
                sources = (["--features", features, "--encoder", DEFAULT_ENCODER], ["--index", index])
                scores = [
                    evaluate(path / "labels.jsonl", *one)["metrics"]["mIoU"] if path.is_dir() else "" for one in sources
                ]
            row(path.name, plain, ours, plain / ours, *scores)


if __name__ == "__main__":
    main([Path(path) for path in sys.argv[1:]])
