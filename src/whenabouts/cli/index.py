from pathlib import Path
from typing import Annotated

import typer

from whenabouts import api
from whenabouts.cli import options, terminal
from whenabouts.core.photos import is_photo
from whenabouts.core.times import format_time
from whenabouts.core.wording import count
from whenabouts.sources.registry import Options


def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", readable=False, help="Videos and folders.")],
    force: Annotated[bool, typer.Option("--force", help="Index again even what has not changed.")] = False,
    quick: Annotated[
        bool, typer.Option("--quick", help="Look at a frame every eight seconds. A later run completes the videos.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Go on, and index videos as they arrive.")] = False,
    *,
    asked: Options,
    photos: options.PhotosOption = None,
    ray: options.RayOption = None,
    index: options.IndexOption = None,
    encoder: options.EncoderOption = None,
    runtime: options.RuntimeOption = None,
) -> None:
    """Index videos ahead of time, so that searching them is quick."""
    if watch:
        terminal.show_log(once=True)
        terminal.note("Watching for new videos. Ctrl-C stops.")
    for batch in filter(None, api.watch_videos(paths, photos=photos)) if watch else [paths]:
        bad_files = terminal.BadFiles()
        with terminal.indexing_progress() as on_progress:
            videos = api.index(
                batch,
                force=force,
                quick=quick,
                photos=photos,
                ray=ray,
                within=paths,
                index_dir=index,
                encoder=encoder,
                runtime=runtime,
                on_progress=on_progress,
                on_error=bad_files.report,
                **asked,
            )
        _summarise(videos, bad_files)
    bad_files.exit_if_any()


def _summarise(videos: list[api.Indexed], bad_files: terminal.BadFiles) -> None:
    photos = sum(one.is_new and is_photo(one.video) for one in videos)
    new = [video.duration for video in videos if video.is_new and not is_photo(video.video)]
    summary = [f"Indexed {count(len(new), 'new video')}" + (f" ({format_time(sum(new))})" if new else "")]
    summary[0] += f" and {count(photos, 'new photo')}" * bool(photos)
    if old := len(videos) - len(new) - photos:
        summary.append(f"{old:,} already indexed")
    if bad_files.count:
        summary.append(f"{bad_files.count:,} failed")
    terminal.out.print("; ".join(summary) + ".")
    if sparse := sum(video.is_quick for video in videos):
        terminal.out.print(
            f"Only a quick pass was made over {count(sparse, 'video')}. Run this again without --quick to complete it."
        )
