from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.text import Text

from whenabouts.cli import terminal
from whenabouts.cli.options import IndexOption, JsonOption
from whenabouts.core.times import format_time
from whenabouts.core.wording import count, format_bytes
from whenabouts.encoders.disk_use import disk_use
from whenabouts.store.maintenance import Entry, list_entries
from whenabouts.store.store import Store


def run(
    as_json: JsonOption = False,
    index: IndexOption = None,
    disk: Annotated[bool, typer.Option("--disk", help="Show only what the models take on disk.")] = False,
) -> None:
    """List the indexed videos, and what the models take on disk."""
    if not disk:
        _show_videos(as_json, index)
    if not as_json:
        _show_disk_use(is_alone=disk)
    elif disk:
        for one in disk_use():
            terminal.print_json(asdict(one))


def _show_disk_use(is_alone: bool) -> None:
    if rows := [[format_bytes(one.bytes), one.what, "" if one.kind == "model" else one.path] for one in disk_use()]:
        terminal.out.print("On disk:" if is_alone else "\nAlso on disk:")
        terminal.print_columns(rows, right=(0,))
    elif is_alone:
        terminal.out.print("No model has been downloaded yet.")


def _show_videos(as_json: bool, index: Path | None) -> None:
    store = Store(index)
    entries = list_entries(store)
    if as_json:
        for entry in entries:
            terminal.print_json(_as_record(entry))
        return
    terminal.print_columns(list(map(_as_row, entries)), right=(1,))
    length = format_time(sum(entry.duration or 0 for entry in entries))
    megabytes = sum(file.stat().st_size for files in store.tracks().values() for file in files) / 1e6
    videos = count(len(entries), "video")
    terminal.out.print(terminal.printable(f"{videos} ({length}), {megabytes:.1f} MB in {store.folder}"))
    if older := sum(entry.lacks_regions for entry in entries):
        terminal.out.print(
            f"{count(older, 'video')} may be from a fixed camera, and would then gain from having its objects followed."
            ' "whenabouts index --force PATH" does that.'
        )
    if quick := sum(entry.is_quick for entry in entries):
        terminal.out.print(
            f'Only a quick pass was made over {count(quick, "video")}. "whenabouts index PATH" completes it.'
        )


def _as_record(entry: Entry) -> dict[str, Any]:
    capture, time = entry.capture, entry.capture.at(0)
    return {name: value for name, value in vars(entry).items() if name != "capture"} | {
        "recorded_at": time and time.isoformat(),
        "recorded_from": capture.time_source,
        "zone": capture.zone,
        "zone_is_guessed": capture.zone_is_guessed,
        "time_conflict": capture.dispute,
        "speed": capture.speed,
        "camera": capture.camera,
        "camera_from": capture.camera_source,
    }


def _as_row(entry: Entry) -> list[Text | str]:
    advice = Text("quick pass only" if entry.is_quick else "index again for objects" * entry.lacks_regions, "yellow")
    length = format_time(entry.duration or 0)
    return [entry.state, length, entry.video, entry.capture.describe(), ", ".join(entry.encoders), advice]
