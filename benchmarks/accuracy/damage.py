"""Runs commands on truncated and bit-flipped videos, labels and index files, under caps on time and memory.

python benchmarks/run.py damage CASES [VIDEO...]

It fails on a traceback, and on a damaged index that changes a result. A crash or a hang ends it at once. Unix only.
"""

import faulthandler
import io
import os
import random
import resource
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import av
from support.results import table

from whenabouts import cli

EXAMPLES = Path(__file__).parents[2] / "examples"
SECONDS, MEMORY_BYTES = 120, 4_000_000_000  # for each case
PACKETS = 40


def command(*arguments: object) -> tuple[int, str, str]:
    argv = patch.object(sys, "argv", ["whenabouts", *map(str, arguments)])
    with argv, redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code or 0, out.getvalue(), err.getvalue()
    raise AssertionError("the command did not exit")


def openings(video: Path, folder: Path) -> list[Path]:
    """Its first packets, in each container that takes them."""
    paths = [
        folder / f"{video.stem}{suffix}" for suffix in {".webm": [".webm"]}.get(video.suffix, [".mp4", ".mkv", ".ts"])
    ]
    for path in paths:
        options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}  # or any truncation would lose its index
        with av.open(video) as source, av.open(path, "w", options=options) as target:
            stream = target.add_stream_from_template(source.streams.video[0])
            for packet in islice((one for one in source.demux(video=0) if one.size), PACKETS):
                packet.stream = stream
                target.mux(packet)
    return paths


def damaged(content: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.3:
        return content[: rng.randrange(len(content))]
    changed, reach = bytearray(content), rng.choice([1500, len(content)])  # headers matter most
    for _ in range(rng.choice([1, 3, 20])):
        changed[rng.randrange(min(reach, len(content)))] ^= 1 << rng.randrange(8)
    return bytes(changed)


def main(cases: int, sources: list[Path], folder: Path) -> None:
    os.environ["WHENABOUTS_INDEX"] = str(folder / "index")
    examples = Path(shutil.copytree(EXAMPLES, folder / "examples"))
    videos = [one for source in sources for one in openings(source, folder)]
    find = "find", "a cat", videos[0], "--min-score", 0, "--json"
    _, expected, _ = command(*find)
    stored = sorted(folder.glob("index/*/*"))
    kinds = {"video": videos, "labels": sorted(examples.glob("labels.*")), "index": stored}
    command("index", examples)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    tally, faults = Counter(), []
    for case in range(cases):
        faulthandler.dump_traceback_later(SECONDS, exit=True)
        rng, kind = random.Random(case), ("video", "labels", "video", "index")[case % 4]
        whole = (path := rng.choice(kinds[kind])).read_bytes()
        target = path if kind == "index" else path.with_stem("damaged")
        target.write_bytes(damaged(whole, rng))
        sheet = "--min-score", 0, "--export", folder / "sheet.png", "--overwrite"
        arguments = {"video": ("find", "a cat", target, *sheet), "labels": ("eval", target), "index": find}[kind]
        status, out, err = command(*arguments)
        tally[kind, "refused" if status == 2 else "answered"] += 1
        if "Traceback" in err or (status == 2 and "error" not in err) or (kind == "index" and out != expected):
            faults.append(f"case {case}, {path.name}:\n{err}")
        if kind == "index":
            path.write_bytes(whole)
    if faults:
        sys.exit("\n".join(faults))
    with table("damage", "What was damaged", "Refused with a message", "Answered") as row:
        for kind in kinds:
            row(kind.capitalize(), tally[kind, "refused"], tally[kind, "answered"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), list(map(Path, sys.argv[2:])) or [EXAMPLES / "sample.mp4"], Path(scratch))
