"""What the benchmarks share: running whole processes, the labelled sets, and figures as text."""

import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, stdev
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

PROJECT, SUPPORT = Path(__file__).resolve().parents[2], Path(__file__).resolve().parent
WHENABOUTS = [sys.executable, "-m", "whenabouts"]
FEATURE_ENCODER = "microsoft/xclip-base-patch32"  # its text tower suits `charades-features`


@dataclass(frozen=True)
class Run:
    out: str
    seconds: float
    megabytes: float  # peak resident memory
    written: float  # megabytes


def run(*command: object) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(out, time.perf_counter() - started, memory / 1e6, usage.ru_oublock * 512 / 1e6)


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


def as_articles(folder: Path, shuffled: bool) -> str:
    """A set's labels, with each video's captions as one list of steps and the absent ones mixed in."""
    rows, rng, lines = map(json.loads, (folder / "labels.jsonl").read_text().splitlines()), random.Random(0), []
    for _, of_video in groupby(sorted(rows, key=lambda one: one["video"]), lambda one: one["video"]):
        steps = []
        for one in sorted(of_video, key=lambda one: (not one["spans"], one["spans"])):
            steps.insert(len(steps) if one["spans"] else rng.randint(0, len(steps)), one)
        if shuffled:
            rng.shuffle(steps)
        lines += [json.dumps(one | {"task": "article"}) + "\n" for one in steps]
    return "".join(lines)


def fit_logistic(
    features: np.ndarray, right: np.ndarray, weights: np.ndarray | float = 1.0, penalty: float = 0.0, offset=0.0
) -> np.ndarray:
    """`penalty` is on the squares of the weights, once each feature is scaled to a spread of 1."""
    signs, spreads = 2 * right - 1, np.where(features.std(axis=0) > 0, features.std(axis=0), 1)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (features @ (scaled / spreads) + offset)
        slope = -(weights * signs * expit(-margins)) @ features / spreads
        return (weights * np.logaddexp(0, -margins)).sum() + penalty * scaled @ scaled, slope + 2 * penalty * scaled

    return minimize(loss, np.zeros(features.shape[1]), jac=True).x / spreads


def evaluate(*arguments: object) -> dict:
    return json.loads(run(*WHENABOUTS, "eval", *arguments, "--json").out)


def best_blind(report: dict, metric: str = "mIoU") -> float:
    return max(one["metrics"][metric] for one in report["baselines"].values())


def with_interval(report: dict, sign: str = "") -> str:
    low, high = report["intervals"]["metrics"]["mIoU"]
    return f"{report['metrics']['mIoU']:{sign}.1f} ({low:.1f} to {high:.1f})"


def paired_gain(report: dict) -> str:
    """Of a report made with `--compare`."""
    return with_interval(report["difference"], "+")


def mean_and_spread(values: list[float], places: int = 1) -> str:
    spread = f" ± {stdev(values):.{places}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{places}f}{spread}" if values else ""


def spoken_words(text: str) -> list[str]:
    """As a word error rate counts them."""
    return re.findall(r"[a-z0-9']+", text.lower())


def starts_f1(found: list[float], truth: list[float], within: float = 3.0) -> float:
    """Of chapters' starts, but for the first, which is always right."""
    hits = sum(any(abs(one - start) <= within for one in found[1:]) for start in truth[1:])
    return 2 * hits / (len(found) + len(truth) - 2)
