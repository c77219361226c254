"""`index --quick` against a full `index`.

python benchmarks/run.py quick-pass SETS FOLDER

FOLDER must be empty. It keeps the full index.
"""

import tempfile
from pathlib import Path

import typer
from accuracy.clip_library import rows_of
from support.common import PROJECT, WHENABOUTS, run
from support.results import table

import whenabouts

FIRST = 5


def among_first(videos: Path, index: Path) -> set[int]:
    """The queries whose video is among the first that are listed."""
    right = set()
    for number, row in enumerate(rows_of(videos)):
        if row.get("spans", row["video"]):  # an absent query has no spans, or no video
            matches = whenabouts.find(row["query"], videos, top=100, min_score=0, index_dir=index)
            if row["video"] in list(dict.fromkeys(match.video.name for match in matches))[:FIRST]:
                right.add(number)
    return right


def main(sets: Path, folder: Path) -> None:
    columns = "`--quick`, s", "`index`, s", "Ratio", "Among the first five, % of those after `index`", "Blind, %"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(*WHENABOUTS, "index", PROJECT / "examples", "--index", scratch / "quick")
        with table("quick-pass", "Set", *columns) as row:
            for videos in (sets / "library", sets / "reels"):
                quick = run(*WHENABOUTS, "index", videos, "--quick", "--index", scratch / "quick").seconds
                seconds = run(*WHENABOUTS, "index", videos, "--index", folder).seconds
                early, late = among_first(videos, scratch / "quick"), among_first(videos, folder)
                kept, blind = 100 * len(early & late) / len(late), 100 * FIRST / len(list(videos.glob("*.mp4")))
                row(f"`{videos.name}`", quick, seconds, f"{quick / seconds:.2f}", kept, blind)


if __name__ == "__main__":
    typer.run(main)
