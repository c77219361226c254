from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts.cli import options, terminal
from whenabouts.core import wording
from whenabouts.core.errors import InputError
from whenabouts.core.extras import require_extra
from whenabouts.research.labelling import DEFAULT_VERIFIER
from whenabouts.research.models.vlm import DEFAULT_CONCURRENCY, DEFAULT_VLM
from whenabouts.research.reproduction import PAPERS
from whenabouts.research.runs.labelling_settings import Labelling

if TYPE_CHECKING:
    from whenabouts.research.reproduction.plan import Missing, Plan

_HOURS_IN = {"years": 8766, "days": 24, "hours": 1, "minutes": 1 / 60}


def run(
    paper: Annotated[str, typer.Argument(metavar="PAPER", help=f"{' or '.join(PAPERS)}.")],
    table: Annotated[str | None, typer.Argument(metavar="TABLE", help="Such as 7. With none, they are listed.")] = None,
    overrides: Annotated[
        list[str] | None, typer.Argument(metavar="KEY=VALUE", help="As in `train`, for every run.")
    ] = None,
    data: Annotated[Path, typer.Option(metavar="DIR", help="The data sets, which are only read.")] = Path("data"),
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the work is kept.", show_default="reproduced/PAPER", file_okay=False),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Only the runs with this in their name. Repeat it for more."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="List what is missing, estimate the work, and stop.")] = False,
    captioner: options.CaptionerOption = DEFAULT_VLM,
    writer: options.WriterOption = None,
    verifier: options.VerifierOption = DEFAULT_VERIFIER,
    concurrency: options.ConcurrencyOption = DEFAULT_CONCURRENCY,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
) -> None:
    """Run a table of a paper, from its data to its figures. After an interruption, the same command goes on."""
    from whenabouts.research.reproduction.papers import read_paper

    if table is None:
        return terminal.print_columns([[name, one.title] for name, one in read_paper(paper).tables.items()])
    require_extra("train", "training")
    from whenabouts.research.reproduction.plan import plan_table

    plan = plan_table(paper, table, only or (), data, out, overrides or ())
    labelling, missing = Labelling(captioner, writer, verifier, concurrency=concurrency), plan.missing()
    if check:
        _show_check(plan, missing, labelling, as_json)
    elif missing:
        _show_missing(missing)
    if missing:
        raise InputError(f"the data lacks {wording.count(len(missing), 'part')}")
    if check:
        return None

    from whenabouts.research.reproduction.steps import carry_out

    if comparison := carry_out(plan, labelling, index, terminal.counting_progress):
        terminal.print_json(comparison.to_json()) if as_json else terminal.out.print(str(comparison))
    return None


def _show_missing(missing: list["Missing"]) -> None:
    terminal.out.print("Missing, and where it is offered:")
    terminal.print_columns([[f"  {one.path}", one.offered_at or " "] for one in missing])


def _show_check(plan: "Plan", missing: list["Missing"], labelling: Labelling, as_json: bool) -> None:
    from whenabouts.research.reproduction.estimating import estimates

    (machine, runs), models = estimates(plan), plan.models_to_download(labelling)
    if as_json:
        lacking = [{"path": str(one.path), "offered_at": one.offered_at} for one in missing]
        to_make = {"models": models, "labels": list(map(str, plan.labels))}
        return terminal.print_json(
            {"missing": lacking, **to_make, "machine": asdict(machine), "runs": list(map(asdict, runs))}
        )
    _show_missing(missing) if missing else terminal.out.print("No data is missing.")
    if models:
        terminal.out.print("To be downloaded from the hub, where a gated model needs its licence accepted:")
        terminal.print_columns([[f"  {name}"] for name in models])
    if plan.labels:
        terminal.out.print(
            "To be made" + f", with {labelling.captioner.partition('@')[0]}" * plan.needs_captioner + ":"
        )
        terminal.print_columns([[f"  {path}"] for path in plan.labels])
    terminal.out.print(
        f"Training on {machine.devices} x {machine.name}, of {machine.gigabytes:.0f} GB, would take about:"
    )
    lines = [["  run", "steps", "memory", "cache on disk", "time"]]
    for one in runs:
        memory = f"{one.gigabytes:.0f} GB" + ", too much" * (one.gigabytes > machine.gigabytes)
        time = "finished" if one.is_finished else _time(one.hours)
        lines.append([f"  {one.run}", f"{one.steps:,}", memory, f"{one.cache_gigabytes:.0f} GB", time])
    lines.append(["  all", " ", " ", " ", _time(sum(one.hours for one in runs if not one.is_finished))])
    terminal.print_columns(lines, right=range(1, 5))
    return terminal.out.print("These are rough, for the recipes' own models. Labelling and evaluation come on top.")


def _time(hours: float) -> str:
    unit = next((unit for unit, length in _HOURS_IN.items() if hours >= 2 * length), "minutes")
    return f"{hours / _HOURS_IN[unit]:,.0f} {unit}"
