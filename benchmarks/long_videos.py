"""Memory, index size and search time on long and large videos, made by joining the reels. Needs ffmpeg.

python benchmarks/long_videos.py SETS
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from common import WHENABOUTS, run
from results import table

from whenabouts.encoders import DEFAULT_ENCODER

FFMPEG = ["ffmpeg", "-v", "error"]
LOAD = f"from transformers import AutoModel; AutoModel.from_pretrained({DEFAULT_ENCODER!r}, local_files_only=True)"
QUERIES = ("a man is cooking", "a man is cooking after a car drives on a road")


def make_videos(sets: Path, folder: Path) -> list[Path]:
    reels = sorted(sets.absolute().glob("reels*/**/*.mp4"))
    (folder / "list").write_text("".join(f"file '{reel}'\n" for reel in reels))
    lengths = {"5 minutes": 300, "1 hour": 3600, "2 hours": 7200}
    for name, seconds in lengths.items():
        joined = ["-f", "concat", "-safe", 0, "-i", folder / "list"]
        run(*FFMPEG, *joined, "-t", seconds, "-c", "copy", folder / f"{name}.mp4")
    run(*FFMPEG, "-f", "lavfi", "-i", "testsrc2=s=3840x2160:d=60", "-preset", "ultrafast", folder / "4K, 1 minute.mp4")
    return [folder / f"{name}.mp4" for name in (*lengths, "4K, 1 minute")]


def main(sets: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        videos, index = make_videos(sets, Path(scratch)), Path(scratch, "index")
        run(*WHENABOUTS, "download")
        with table(
            "long-videos", "Video", "Indexing, s", "Peak memory, MB", "Track, MB", "A search, s", 'With "after", s'
        ) as row:
            for video in videos:
                indexing = run(*WHENABOUTS, "index", video, "--index", index / video.stem)
                size = sum(file.stat().st_size for file in (index / video.stem).glob("tracks/*")) / 1e6
                search = [*WHENABOUTS, "find", "--index", index / video.stem, "--min-score", 0]
                searches = [f"{median(run(*search, query).seconds for _ in range(5)):.1f}" for query in QUERIES]
                row(video.stem, round(indexing.seconds), round(indexing.megabytes), f"{size:.2f}", *searches)
    loading = median(run(sys.executable, "-c", LOAD).seconds for _ in range(5))
    print(f"\nImporting transformers and loading the model: {loading:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
