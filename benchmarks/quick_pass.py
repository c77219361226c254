"""`index --quick` against a full `index`, and the full one against the first release.

python benchmarks/quick_pass.py SETS FOLDER [--skip-release]

FOLDER must be empty. It keeps the full index.
"""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import typer
from clip_library import rows_of
from common import PROJECT, WHENABOUTS, run, source_of
from results import table

import whenabouts

FIRST, RELEASE = 5, "12efe8a"


def among_first(videos: Path, index: Path) -> set[int]:
    """The queries whose video is among the first that are listed."""
    right = set()
    for number, row in enumerate(rows_of(videos)):
        if row.get("spans", row["video"]):  # an absent query has no spans, or no video
            matches = whenabouts.find(row["query"], videos, top=100, min_score=0, index_dir=index)
            if row["video"] in list(dict.fromkeys(match.video.name for match in matches))[:FIRST]:
                right.add(number)
    return right


def earlier_seconds(videos: Path, scratch: Path) -> float:
    with patch.dict(os.environ, PYTHONPATH=source_of(RELEASE, scratch)):
        run(*WHENABOUTS, "index", PROJECT / "examples", "--index", scratch / "earlier")  # one-time work
        return run(*WHENABOUTS, "index", videos, "--index", scratch / "earlier").seconds


def main(sets: Path, folder: Path, skip_release: bool = False) -> None:
    columns = "`--quick`, s", "`index`, s", "Ratio", "Among the first five, % of those after `index`", "Blind, %"
    with tempfile.TemporaryDirectory() as name:
        scratch, full = Path(name), {}
        run(*WHENABOUTS, "index", PROJECT / "examples", "--index", scratch / "quick")
        with table("quick-pass", "Set", *columns) as row:
            for videos in (sets / "library", sets / "reels"):
                quick = run(*WHENABOUTS, "index", videos, "--quick", "--index", scratch / "quick").seconds
                seconds = full[videos.name] = run(*WHENABOUTS, "index", videos, "--index", folder).seconds
                early, late = among_first(videos, scratch / "quick"), among_first(videos, folder)
                kept, blind = 100 * len(early & late) / len(late), 100 * FIRST / len(list(videos.glob("*.mp4")))
                row(f"`{videos.name}`", quick, seconds, f"{quick / seconds:.2f}", kept, blind)
        if skip_release:
            return
        with table("against-first-release", "Set", f"`{RELEASE}`, s", "Now, s", "Times as fast") as row:
            before = earlier_seconds(sets / "reels", scratch)
            row("`reels`", before, full["reels"], f"{before / full['reels']:.2f}")


if __name__ == "__main__":
    typer.run(main)
