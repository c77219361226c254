"""The public way to export. Nothing is overwritten unasked, and a source video never."""

import os
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from whenabouts import export
from whenabouts.core.types import Match
from whenabouts.export.pieces import padded, pieces_of
from whenabouts.outputs import Output, check_outputs
from whenabouts.store.exported import note_export


def save(
    matches: Iterable[Match | None], path: str | os.PathLike[str], *, padding: float = 0.0, overwrite: bool = False
) -> None:
    """Write the matches in the format that the extension names. `.mp4` joins them into one reel."""
    shown, path = list(filter(None, matches)), Path(path).expanduser()
    export.check_format(path)
    check_exports([path], (piece.video for match in shown for piece in padded(match, padding)), overwrite)
    export.write(path, shown, padding)
    note_export(path)


def save_clips(
    matches: Iterable[Match | None],
    folder: str | os.PathLike[str],
    *,
    padding: float = 0.0,
    overwrite: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, count: None,
) -> list[Path]:
    """Cut each match into an MP4 of its own, and give their paths."""
    from whenabouts.export.clips import clip_paths, write_joined  # loads PyAV
    from whenabouts.export.exact_ends import with_exact_ends

    export.check_padding(padding)
    shown = list(filter(None, matches))
    paths = clip_paths(Path(folder).expanduser(), shown)
    clips = [pieces_of(match, padding) for match in shown]
    pieces = [piece for clip in clips for piece in clip]
    check_exports(paths, (piece.video for piece in pieces), overwrite)
    cuts = iter(pieces if padding else with_exact_ends(pieces))
    for done, (path, clip) in enumerate(zip(paths, clips, strict=True)):
        on_progress(done, len(paths))
        write_joined(path, list(islice(cuts, len(clip))))
    return paths


def check_exports(paths: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> None:
    """An earlier export is not replaced unasked either, since people edit them."""
    check_outputs([Output(path, is_video=path.suffix.lower() == ".mp4") for path in paths], inputs, overwrite)
