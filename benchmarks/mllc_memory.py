"""What the paper's MLLC, at full size and with both streams, needs to search an hour of stand-in features.

python benchmarks/mllc_memory.py
"""

import resource
import sys
import time
from types import SimpleNamespace

import numpy as np
from results import table

from whenabouts.core.types import Request, Track, unit
from whenabouts.research.models.compute import choose_compute
from whenabouts.research.models.mllc.model import Mllc
from whenabouts.research.training.recipe_files import read_recipe

SECONDS, WIDTHS = 3600, {"rgb": 4096, "flow": 1024}


def main() -> None:
    settings = read_recipe("tempo/mllc", ["model.text.glove=null"]).model.model_copy(update={"feature_widths": WIDTHS})
    grounder, rng = Mllc(settings, None, choose_compute("fp32", use_gpu=False)).grounder(), np.random.default_rng(0)
    rgb, flow = (
        Track(np.arange(float(SECONDS)), unit(rng.random((SECONDS, width), np.float32)), SECONDS, "stand-in")
        for width in WIDTHS.values()
    )
    video, started = SimpleNamespace(id="hour", duration=SECONDS, track=lambda: rgb, flow=flow), time.perf_counter()
    grounder.ground(video, Request(("the dog sits after it jumps",)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds = time.perf_counter() - started
    with table("mllc-memory", "Video", "Seconds", "Peak memory of the process, MB") as row:
        row("1 hour", seconds, round(peak / 1e6))


if __name__ == "__main__":
    main()
