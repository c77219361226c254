"""A whole run of a recipe, from its labels to the held-out results of the checkpoint that was kept."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from accelerate import Accelerator

from whenabouts import loading
from whenabouts.core import wording
from whenabouts.core.errors import InputError, ModelError
from whenabouts.core.files import short_hash
from whenabouts.core.progress import Counting, uncounted
from whenabouts.core.protocols import Grounder
from whenabouts.indexing.library import Library
from whenabouts.research.evaluation.evaluation import Evaluation
from whenabouts.research.evaluation.predictions import Predictions
from whenabouts.research.evaluation.results import Results, evaluate
from whenabouts.research.models import weights
from whenabouts.research.models.checkpoint import WEIGHTS
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.trainable import Trainable
from whenabouts.research.training import validation
from whenabouts.research.training.builder import Builder
from whenabouts.research.training.corpus import Corpus, hold_out_of_all, read_corpus, readable
from whenabouts.research.training.loop import Loop
from whenabouts.research.training.model_card import model_card
from whenabouts.research.training.outcome import Outcome
from whenabouts.research.training.processes import joined
from whenabouts.research.training.recipe import Recipe, TrainingSettings
from whenabouts.research.training.run_folder import RunFolder, RunState
from whenabouts.research.training.stream import Stream
from whenabouts.research.training.trackers import check_trackers
from whenabouts.store.store import Store

log = logging.getLogger(__name__)


def train(
    recipe: Recipe, out: Path, restart: bool, index: Path | None, progress: Counting, recipe_files: Sequence[Path] = ()
) -> Outcome | None:
    """None in all processes but the main one. `recipe_files` are those that the recipe was read from."""
    if not any(recipe.data.values()):
        raise InputError("the recipe has no data; add labels=FILE")
    if recipe.start_from and not loading.may_be_checkpoint(recipe.start_from):
        raise InputError(
            f"start_from={recipe.start_from} is no checkpoint. Give start_from=FOLDER, such as one that"
            " `train pretrain` wrote, or start_from=null to train without one"
        )
    check_trackers(recipe.training.trackers)
    start = Path(recipe.start_from, WEIGHTS) if recipe.start_from else None
    RunFolder(out, False, recipe_files).check(restart, inputs=[start])
    with joined(recipe.training) as (accelerator, compute):
        shown = progress if accelerator.is_main_process else uncounted
        try:
            return _Run(recipe, index, accelerator, compute, shown).train(out, restart, recipe_files)
        except torch.OutOfMemoryError as error:
            raise ModelError(
                "the GPU is out of memory; lower training.micro_batch, or set training.gradient_checkpointing=true"
            ) from error


def _with_sure_gain(settings: TrainingSettings, held_out: Sequence[Corpus]) -> TrainingSettings:
    """Among few held-out queries, one that flips by luck would pass for a gain."""
    count = sum(bool(row.target.spans) for corpus in held_out for row in corpus.dataset.rows)
    if not (settings.min_gain and count):
        return settings
    return settings.model_copy(update={"min_gain": max(settings.min_gain, 100 / count)})


class _Run:
    def __init__(
        self, recipe: Recipe, index: Path | None, accelerator: Accelerator, compute: Compute, progress: Counting
    ) -> None:
        self._recipe, self._accelerator, self._progress = recipe, accelerator, progress
        self._builder = Builder(recipe, compute)
        store = Store(index)  # opened now, since it may know where a labelled video has gone
        self._library = cache(lambda: Library(store, self._builder.encoder()))

    def train(self, out: Path, restart: bool, recipe_files: Sequence[Path]) -> Outcome | None:
        recipe, accelerator, builder = self._recipe, self._accelerator, self._builder
        corpora, validation_set = self._read_labels()
        queries = wording.count(sum(len(one.dataset.rows) for one in corpora), "label")
        log.info("Read %s. Loading the model, for %s.", queries, accelerator.device.type.upper())
        # Built first if it can be, so that a wrong name is told before hours of indexing.
        model = None if recipe.model.is_shaped_by_features else builder.initial(config := builder.config(corpora))
        corpora, held_out = self._split([self._readable(one) for one in corpora], validation_set)
        model = model or builder.initial(config := builder.config(corpora))
        stream = Stream(model, corpora, recipe.foreign_queries, recipe.training.seed, recipe.training.group)

        folder = RunFolder(out, accelerator.is_main_process, recipe_files)
        run = short_hash(recipe.identity + stream.id)
        state = (None if restart else folder.unfinished(run)) or RunState(run)

        validated: dict[float | None, list[Predictions]] = {}  # by their score, so the kept step is not asked again

        def validate() -> float | None:
            model.calibrate(lambda: self._examples(model, held_out or corpora))
            if not held_out:
                return None
            judge = model
            if accelerator.is_fsdp2:  # sharded layers need all processes in step, which generation is not
                judge = builder.loaded(config, weights.trained_weights(model.network), out)
            predictions = self._predict(held_out, judge.grounder(), "Validating")
            validated[score := validation.score(held_out, predictions)] = predictions
            return score

        loop = Loop(model, config, _with_sure_gain(recipe.training, held_out), accelerator, folder, validate)
        accelerator.wait_for_everyone()
        if not state.step:
            loop.save(state)  # first, since it marks the folder as an unfinished run
        folder.describe(recipe)
        folder.write_card(model_card(recipe, config, corpora, None))
        with self._progress("Training", "steps") as on_progress:
            loop.run(stream, state, on_progress)

        loop.save(state)
        accelerator.wait_for_everyone()
        if held_out and state.best_score not in validated:  # the run was resumed since
            kept = builder.loaded(config, weights.read_weights(out / WEIGHTS), out)
            validated[state.best_score] = self._predict(held_out, kept.grounder(), "Scoring")
        results = self._results(held_out, validated.get(state.best_score, []), str(out))
        outcome = Outcome(out, state.step, state.best_step, {name: Evaluation(one) for name, one in results.items()})
        folder.write_card(model_card(recipe, config, corpora, outcome))
        folder.finish()
        return outcome if accelerator.is_main_process else None

    def _read_labels(self) -> tuple[list[Corpus], Corpus | None]:
        recipe, where = self._recipe, (self._recipe, self._builder.encoder_name, self._library)
        sources = {name: source for name, source in recipe.data.items() if source}
        has_features = any(source.features for source in sources.values())
        if has_features and self._builder.reads_vectors and not (recipe.encoder or recipe.start_from):
            raise InputError("features= needs encoder=, to name the model that made them")
        corpora = [read_corpus(name, source, *where, training=True) for name, source in sources.items()]
        if recipe.validation is None:
            return corpora, None
        return corpora, read_corpus("validation", recipe.validation, *where, training=False)

    def _readable(self, corpus: Corpus) -> Corpus:
        with self._progress(f"Reading {corpus.dataset.path.name}", "videos") as on_progress:
            return readable(corpus, self._recipe.model.uses_track, on_progress)

    def _split(self, corpora: list[Corpus], validation_set: Corpus | None) -> tuple[list[Corpus], list[Corpus]]:
        if validation_set:
            return corpora, [self._readable(validation_set)]
        if not self._recipe.held_out:
            return corpora, []
        return hold_out_of_all(corpora, self._recipe)

    def _examples(self, model: Trainable, corpora: Sequence[Corpus]) -> list[object]:
        if not any(row.target.spans for corpus in corpora for row in corpus.dataset.rows):
            return []
        stream = Stream(model, corpora, 0, self._recipe.training.seed)
        return list(stream.examples(range(min(stream.epoch_length, self._recipe.validation_queries // 2 + 1))))

    def _predict(self, corpora: Sequence[Corpus], grounder: Grounder, title: str) -> list[Predictions]:
        with self._progress(title, "videos") as on_progress:
            return [validation.predict_shared(one, grounder, self._accelerator, on_progress) for one in corpora]

    def _results(self, held_out: Sequence[Corpus], predictions: list[Predictions], name: str) -> dict[str, Results]:
        runs = {name: predictions}
        if held_out and self._recipe.compare_with_default and self._builder.reads_vectors:
            default = loading.load_grounder(None, self._builder.encoder)
            runs["default grounder"] = self._predict(held_out, default, "Scoring the default grounder")
        return {
            corpus.name: evaluate(corpus.dataset, {title: run[at] for title, run in runs.items()}, only_predicted=True)
            for at, corpus in enumerate(held_out)
        }
