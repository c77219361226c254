from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whenabouts.cli import options, terminal
from whenabouts.cli.columns import print_results
from whenabouts.core.errors import InputError
from whenabouts.core.extras import require_extra

if TYPE_CHECKING:
    from whenabouts.research.evaluation.results import Results
    from whenabouts.research.training.outcome import Outcome
    from whenabouts.research.training.recipe import Recipe


def run(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A YAML file, or a name that `recipes` lists.")],
    overrides: Annotated[
        list[str] | None, typer.Argument(metavar="KEY=VALUE", help="Such as labels=my.jsonl training.epochs=5.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where the checkpoint goes.", file_okay=False)] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Replace the run that is in that folder.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the whole recipe and the model's size, and stop.")
    ] = False,
    as_json: options.JsonOption = False,
    index: options.IndexOption = None,
) -> None:
    """Train a model. After an interruption, the same command goes on."""
    require_extra("train", "training")
    from whenabouts.research.datasets.reading import noting_files
    from whenabouts.research.training.recipe_files import read_recipe

    with noting_files() as recipe_files:
        settings = read_recipe(recipe, overrides or ())
    if dry_run:
        return _describe(settings)
    if out is None:
        raise InputError("give --out DIR, the folder for the checkpoint")

    from whenabouts.research.training.runner import train

    if outcome := train(settings, out, restart, index, terminal.counting_progress, recipe_files):
        _show(outcome, out, as_json)
    return None


def _describe(recipe: "Recipe") -> None:
    from whenabouts.research.training.parameter_count import count_parameters
    from whenabouts.research.training.run_folder import as_yaml

    print(as_yaml(recipe), flush=True)
    for part, (trained, whole) in count_parameters(recipe).items():
        print(f"# {part}: {trained:,} of {whole:,} parameters train")


def _show(outcome: "Outcome", out: Path, as_json: bool) -> None:
    if as_json:
        return terminal.print_json(outcome.to_json())
    held_out = {name: one.results for name, one in outcome.held_out.items()}
    for name, results in held_out.items():
        terminal.out.print(
            terminal.printable(f"Held out from {name if held_out.keys() - {name} else results.dataset.path}:")
        )
        print_results(results)
    if held_out:
        terminal.note("These queries also chose which step to keep, so they flatter the model a little.")
    if outcome.steps and not outcome.kept_step:
        terminal.note("Training did not clearly beat the untrained model. More labels may help.")
    terminal.note(f"Kept step {outcome.kept_step:,} of {outcome.steps:,}. Use it with --model {out}")
    for results in held_out.values():
        if losses := _losses_to_default(results):
            terminal.note(
                f"On {results.dataset.path.name} this model is worse than the default grounder: {losses}."
                " Leave out --model to search with the default."
            )
    return None


def _losses_to_default(results: "Results") -> str:
    if not (results.model and results.other):
        return ""
    ours, default = (system.to_json()["metrics"] for system in (results.model, results.other))
    return "; ".join(
        f"{name.replace('_', ' ')} {ours[name]:.1f} against {default[name]:.1f}"
        for name in ("mIoU", "present_found", "absent_rejected")
        if name in ours and round(ours[name] or 0, 1) < round(default[name] or 0, 1)
    )
