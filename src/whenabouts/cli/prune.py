from pathlib import Path
from typing import Annotated

import typer

from whenabouts.cli import terminal
from whenabouts.cli.options import IndexOption
from whenabouts.core.wording import count
from whenabouts.store.maintenance import prune
from whenabouts.store.store import Store
from whenabouts.store.trash import KEPT_DAYS


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", readable=False, help="Forget these videos and folders instead."),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Also forget videos that cannot be reached.")] = False,
    now: Annotated[
        bool, typer.Option("--now", help=f"Delete all that was ever pruned, which otherwise waits {KEPT_DAYS} days.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be forgotten.")] = False,
    index: IndexOption = None,
) -> None:
    """Forget videos that were deleted or changed. The videos themselves are never touched."""
    pruned = prune(Store(index), paths or (), offline, dry_run, now)
    terminal.print_columns([[video] for video in pruned.videos])
    verb = "Would forget" if dry_run else "Forgot"
    freed = f", freeing {_megabytes(pruned.freed_bytes)}" if pruned.freed_bytes else ""
    terminal.out.print(f"{verb} {count(len(pruned.videos), 'video')}{freed}.")
    if pruned.waiting_bytes:
        terminal.out.print(
            f"The files of forgotten videos ({_megabytes(pruned.waiting_bytes)}) {'would be' if dry_run else 'are'}"
            f" kept for up to {KEPT_DAYS} days, so that one which is seen again needs no indexing. --now deletes them."
        )
    for old, new in pruned.moved.items():
        terminal.note(f"Kept {old}, which is now {new}")
    if pruned.kept_offline and not paths:
        terminal.note(f"Kept {count(pruned.kept_offline, 'offline video')}; --offline forgets those too.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e5 else "under 0.1 MB"
