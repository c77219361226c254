"""`--export` and `--clips`, for `find` and `align`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from whenabouts import export
from whenabouts.cli import terminal
from whenabouts.cli.help_page import OUTPUT
from whenabouts.core.types import Match
from whenabouts.core.wording import count
from whenabouts.export.saving import check_exports, save, save_clips

ExportOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--export",
        metavar="FILE",
        dir_okay=False,
        help=f"Write one of {' '.join(export.FORMATS)}. Repeatable.",
        rich_help_panel=OUTPUT,
    ),
]
ClipsOption = Annotated[
    Path | None,
    typer.Option(
        "--clips", metavar="DIR", file_okay=False, help="Cut each moment into an MP4 here.", rich_help_panel=OUTPUT
    ),
]
PaddingOption = Annotated[
    float,
    typer.Option(
        "--padding",
        "--handles",
        metavar="SECONDS",
        help="Extra on each side, in clips and edit lists.",
        rich_help_panel=OUTPUT,
    ),
]


@dataclass(frozen=True)
class Exports:
    files: Sequence[Path]
    clips: Path | None
    padding: float
    overwrite: bool
    inputs: Callable[[], Iterable[Path]]

    def check(self) -> None:
        """Before the search, which may be long."""
        export.check_padding(self.padding)
        for path in self.files:
            export.check_format(path)
        check_exports(self.files, self.inputs(), self.overwrite)

    def write(self, matches: Sequence[Match]) -> None:
        if not matches:
            return terminal.note("Nothing was exported.") if self.files or self.clips else None
        if self.clips:  # their names are known only now
            from whenabouts.export.clips import clip_paths  # loads PyAV

            check_exports([*self.files, *clip_paths(self.clips, matches)], self.inputs(), self.overwrite)
        for path in self.files:
            save(matches, path, padding=self.padding, overwrite=self.overwrite)
            terminal.note(f"Wrote {path}")
        if self.clips:
            with terminal.counting_progress("Cutting", "clips") as show:
                save_clips(matches, self.clips, padding=self.padding, overwrite=self.overwrite, on_progress=show)
            terminal.note(f"Wrote {count(len(matches), 'clip')} to {self.clips}")
        return None
