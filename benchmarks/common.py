"""What the benchmarks share: running whole processes, and printing tables."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from unittest.mock import patch

WHENABOUTS = [sys.executable, "-m", "whenabouts"]
FEATURE_ENCODER = "microsoft/xclip-base-patch32"  # its text tower suits `charades-features`
STARTING = f"{Path(__file__).with_name('starting_spans.py')}:StartingSpans"


@dataclass(frozen=True)
class Run:
    out: str
    seconds: float
    megabytes: float  # peak resident memory


def run(*command: object) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Run(out, time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


@contextmanager
def workers(count: int) -> Iterator[ProcessPoolExecutor]:
    """Several get one thread each. What is timed afterwards has all cores again."""
    threads = {"OMP_NUM_THREADS": "1"} if count > 1 else {}
    with patch.dict(os.environ, threads), ProcessPoolExecutor(count, get_context("spawn")) as pool:
        yield pool


def labelled_sets(sets: Path) -> dict[str, tuple[Path, str | None, list[object]]]:
    """Each one's labels, their format, and what else `eval` needs."""
    named = {name: (sets / name / "labels.jsonl", None, []) for name in ("reels", "order", "activitynet", "charades")}
    features = ["--format", "charades_sta", "--features", sets / "charades-features", "--encoder", FEATURE_ENCODER]
    return named | {"charades-features": (sets / "charades-sta/charades_sta_test.txt", "charades_sta", features)}


def evaluate(*arguments: object) -> dict:
    return json.loads(run(*WHENABOUTS, "eval", *arguments, "--json").out)


def interval(report: dict) -> str:
    return "{:.1f} to {:.1f}".format(*report["intervals"]["metrics"]["mIoU"])


def paired_gain(report: dict) -> str:
    """Of a report made with `--compare`."""
    return f"{report['difference']['metrics']['mIoU']:+.1f} ({interval(report['difference'])})"


def mean_and_spread(values: list[float], places: int = 1) -> str:
    spread = f" ± {stdev(values):.{places}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{places}f}{spread}" if values else ""


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))
