"""The script for a GPU runs here too, at a tiny size."""

import subprocess
import sys
from pathlib import Path

RUNNER = Path(__file__).parents[2] / "benchmarks/run.py"


def test_every_path_runs_with_no_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("WHENABOUTS_CACHE", str(tmp_path / "cache"))
    command = [sys.executable, RUNNER, "gpu", tmp_path, "--tiny"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=600).stdout
    assert all(part in printed for part in ("Encoding an hour", "Training `7b`", "Grounding a query"))
