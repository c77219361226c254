from pathlib import Path
from typing import Annotated

import typer

from whenabouts.cli import terminal
from whenabouts.cli.options import IndexOption
from whenabouts.core.wording import count
from whenabouts.library.maintenance import prune
from whenabouts.library.store import Store


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", readable=False, help="Forget these videos and folders instead."),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Also forget videos that cannot be reached.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be forgotten.")] = False,
    index: IndexOption = None,
) -> None:
    """Forget videos that were deleted or changed. The videos themselves are never touched."""
    pruned = prune(Store(index), paths or (), offline, dry_run)
    terminal.print_columns([[video] for video in pruned.videos])
    verb = "Would forget" if dry_run else "Forgot"
    terminal.out.print(f"{verb} {count(len(pruned.videos), 'video')}, freeing {pruned.bytes / 1e6:.1f} MB.")
    for old, new in pruned.moved.items():
        terminal.note(f"Kept {old}, which is now {new}")
    if pruned.kept_offline and not paths:
        terminal.note(f"Kept {count(pruned.kept_offline, 'offline video')}; --offline forgets those too.")
