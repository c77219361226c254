"""The README.md of a checkpoint, as the hub shows it. It names no folder of the machine, since it is for sharing."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import yaml

from whenabouts.research.evaluation.table import as_markdown, notes
from whenabouts.research.models.checkpoint import CheckpointConfig
from whenabouts.research.training.corpus import Corpus
from whenabouts.research.training.outcome import Outcome
from whenabouts.research.training.recipe import Recipe

CARD_OPENING = "---\nlibrary_name: whenabouts\n"


def model_card(recipe: Recipe, config: CheckpointConfig, corpora: Sequence[Corpus], outcome: Outcome | None) -> str:
    """With no `outcome`, the run is not finished."""
    parts = [*config.model.pretrained_parts, *([config.encoder.name] if config.encoder else [])]
    about = {"tags": ["video-temporal-grounding", config.model.kind]}
    about |= {"base_model": on_hub} if (on_hub := [one for one in parts if not Path(one).exists()]) else {}
    state = f"These are the weights of step {outcome.kept_step:,} of {outcome.steps:,}." if outcome else ""
    paragraphs = [
        f"{CARD_OPENING}{yaml.safe_dump(about)}---",
        f"# A video grounding model: {config.model.kind}",
        f"It finds when a sentence happens in a video. Whenabouts {version('whenabouts')} trained it."
        f" {state or 'Its training is not finished.'}",
        '    whenabouts find "a sentence" video.mp4 --model THIS_FOLDER',
        "Only what was trained is here, and `recipe.yaml` has the settings."
        + f" It also loads {', '.join(map(_shown, parts))}, under their own licences." * bool(parts)
        + (f" It went on from {_shown(recipe.start_from)}." if recipe.start_from else ""),
        "## Training data",
        "\n".join(map(_data_line, corpora)),
        *(_accuracy(outcome) if outcome else ()),
        "## Limits",
        "It is measured on nothing else, and may do worse on other footage or wordings."
        " The terms of its training data may limit its use.",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _shown(name: str) -> str:
    return f"`{Path(name).resolve().name if Path(name).exists() else name}`"


def _data_line(corpus: Corpus) -> str:
    rows = corpus.dataset.rows
    kinds = {
        "enriched": sum(bool(row.target.enriched) for row in rows),
        "absent": sum(not row.spans for row in rows),
        "model-labelled": sum("model-labelled" in (row.target.labelled_by or "") for row in rows),
    }
    details = "".join(f", {count:,} {kind}" for kind, count in kinds.items() if count)
    return f"- `{corpus.dataset.path.name}`: {len(corpus.dataset.videos):,} videos, {len(rows):,} queries{details}"


def _accuracy(outcome: Outcome) -> Iterator[str]:
    yield "## Accuracy"
    if not outcome.held_out:
        yield "Nothing was held out, so it was not measured."
    for results in (one.results for one in outcome.held_out.values()):
        yield f"Held out from `{results.dataset.path.name}`. These queries also chose the step, so they flatter it."
        yield as_markdown(results).replace(str(outcome.path), "this model")
        yield next(notes(results))
