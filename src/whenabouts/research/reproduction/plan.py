"""What a table needs: the files to get, the labels to make, and the runs to train, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from whenabouts.encoders.originals import is_downloaded
from whenabouts.research.datasets.reading import find_companion
from whenabouts.research.labelling import Kind
from whenabouts.research.models.vlm import SERVED_NAME
from whenabouts.research.reproduction.feature_split import DESCRIPTIONS
from whenabouts.research.reproduction.owners import offered_at
from whenabouts.research.reproduction.papers import Made, Paper, Run, Table, Test, read_paper
from whenabouts.research.runs.labelling_settings import Labelling
from whenabouts.research.training.recipe import Recipe, Source
from whenabouts.research.training.recipe_files import read_recipe

_COMPANIONS = {
    "htstep": ("taxonomy.csv",),
    "nextgqa": ("gsub_test.json",),
    "queryd": ("times_captions_combined_filtered.pkl",),
}


@dataclass(frozen=True)
class Missing:
    path: Path
    offered_at: str


class Plan:
    """The data's folder is only read. Labels that it lacks are made under `out`."""

    def __init__(self, paper: Paper, table: Table, data: Path, out: Path, overrides: Sequence[str] = ()) -> None:
        self.paper, self.table, self.data, self.out = paper, table, data.resolve(), out.resolve()
        self._overrides = overrides
        self._needed: dict[Path, None] = {}  # under `data`
        self.labels: dict[Path, Made] = {}  # each after those that it is made from
        self.runs: dict[str, Recipe] = {}  # each after the one that it starts from
        for name in filter(None, (row.run for row in table.rows)):
            self._add_run(name, paper.runs[name])
        self.tests = {row.test: self._test(paper.tests[row.test]) for row in table.rows}

    def checkpoint(self, run: str) -> Path:
        return self.out / "runs" / run

    def missing(self) -> list[Missing]:
        absent = (path for path in self._needed if not _is_there(self.data / path))
        return [Missing(self.data / path, offered_at(path)) for path in absent]

    @property
    def needs_captioner(self) -> bool:
        return any(isinstance(made.kind, Kind) for made in self.labels.values())

    def models_to_download(self, labelling: Labelling) -> list[str]:
        names = [labelling.captioner, labelling.writer, labelling.verifier] * self.needs_captioner
        for recipe in self.runs.values():
            names += [
                *recipe.model.pretrained_parts,
                recipe.encoder,
                None if recipe.start_from else recipe.model.first_weights,
            ]
        on_hub = (name for name in dict.fromkeys(names) if name and not SERVED_NAME.fullmatch(name))
        return [name for name in on_hub if not is_downloaded(name)]

    def _add_run(self, name: str, run: Run) -> None:
        if name in self.runs:
            return
        own = ["start_from=null", *run.settings]
        recipe = read_recipe(run.recipe, [*own, *self._overrides])
        if run.after and not recipe.start_from:
            self._add_run(run.after, self.paper.runs[run.after])
            recipe = recipe.model_copy(update={"start_from": str(self.checkpoint(run.after))})
        enriches = getattr(recipe.model, "enrichment", "none") != "none"
        data = {
            key: self._placed(source if enriches else source.model_copy(update={"enriched": None}))
            for key, source in recipe.data.items()
            if source
        }
        self._needed |= dict.fromkeys(recipe.model.files_read)
        validation = recipe.validation and self._placed(recipe.validation)
        self.runs[name] = recipe.model_copy(update={"root": self.data, "data": data, "validation": validation})

    def _test(self, test: Test) -> Test:
        prior = test.prior and self._path(test.prior)
        return test.model_copy(update={"source": self._placed(test.source), "prior": prior})

    def _placed(self, source: Source) -> Source:
        """With whole paths."""
        named = {key: getattr(source, key) for key in ("labels", "videos", "features", "flow")}
        placed = source.model_copy(update={key: self._path(path) for key, path in named.items() if path})
        self._needed |= dict.fromkeys(source.labels.with_name(one) for one in _COMPANIONS.get(source.format or "", ()))
        if not source.enriched:
            return placed
        made = self.paper.made.get(source.enriched, Made())
        plain = source.model_copy(update={"enriched": None})
        return placed.model_copy(update={"enriched": self._path(source.enriched, Made(kind=made.kind, source=plain))})

    def _path(self, path: Path, made: Made | None = None) -> Path:
        made = made or self.paper.made.get(path)
        if not (made and made.source) or _is_there(self.data / path):
            self._needed[path] = None
            return _as_stored(self.data / path)
        target = self.out / "labels" / Path(*path.parts[-2:])
        if not target.exists():
            self.labels.setdefault(target, Made(kind=made.kind, source=self._placed(made.source)))
            if not isinstance(made.kind, Kind):
                self._needed[made.source.labels.with_name(DESCRIPTIONS)] = None
        return target


def plan_table(
    paper: str, table: str, only: Sequence[str], data: Path, out: Path | None, overrides: Sequence[str]
) -> Plan:
    known = read_paper(paper)
    return Plan(known, known.table(table, only), data, out or Path("reproduced", paper.lower()), overrides)


def _as_stored(path: Path) -> Path:
    """Labels may be gzipped."""
    return path if path.exists() else find_companion(path, path.name) or path


def _is_there(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else _as_stored(path).exists()
