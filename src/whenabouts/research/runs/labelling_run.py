"""From labels and videos to a new file of labels, with a sheet to check them on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from whenabouts import loading
from whenabouts.core.errors import InputError
from whenabouts.core.files import short_hash
from whenabouts.core.journal import Journal
from whenabouts.core.progress import Counting
from whenabouts.core.team import ALONE, Team
from whenabouts.outputs import Output, check_outputs
from whenabouts.research.datasets import labels as labels_file
from whenabouts.research.datasets.dataset import Dataset
from whenabouts.research.evaluation.video_folder import VideoFolder, dataset_files
from whenabouts.research.labelling import DEFAULT_VERIFIER, DEFAULT_VERIFIERS_MARK, PASS_MARK, Kind, results
from whenabouts.research.labelling.attempts import LabellingModels, Outcome
from whenabouts.research.labelling.running import Labeller, collect, jobs, on_cluster
from whenabouts.research.labelling.sheet import sheet_output, write_sheet
from whenabouts.research.runs.labelling_settings import Labelling


@dataclass(frozen=True)
class Labelled:
    count: int
    sheet: Path
    made_by: str
    tally: results.Tally


@dataclass(frozen=True)
class LabellingRun:
    dataset: Dataset
    videos: Path | None
    kind: Kind
    settings: Labelling
    progress: Counting
    limit: int | None = None
    ray: str | None = None
    team: Team = ALONE

    def write(self, out: Path, restart: bool = False, overwrite: bool = False) -> Labelled:
        """It goes on from where an interrupted run of as many processes stopped."""
        settings, kind, team = self.settings, self.kind, self.team
        sheet = out.with_name(out.name + ".html")
        outputs = [Output(out), sheet_output(sheet)]
        files_read = chain(dataset_files(self.dataset, self.videos), loading.model_files(*self._models))
        check_outputs(outputs, files_read, restart or overwrite, "--overwrite or --restart")
        dataset = replace(self.dataset, rows=self.dataset.rows[: self.limit])
        folder = VideoFolder(dataset, self.videos)
        if kind is not Kind.PARAPHRASE and not any(map(folder.find, dataset.videos)):
            raise InputError(
                f"no video of {dataset.path} was found, such as {dataset.videos[0]}; say where they are with --videos"
            )

        captioner, writer, verifier = map(loading.vlm_name, self._models)
        usual_mark = DEFAULT_VERIFIERS_MARK if verifier == DEFAULT_VERIFIER else PASS_MARK
        pass_mark = usual_mark if settings.pass_mark is None else settings.pass_mark
        load = self._loader(folder, pass_mark)
        label = load().outcomes if self.ray is None else partial(on_cluster, self.ray, load)
        made_by = results.credit(captioner, writer, verifier, kind)
        own = dataset.of_videos(team.share(dataset.videos))
        asked = [(row.video, row.query, row.target) for row in own.rows]
        key = short_hash(repr((made_by, settings.frames, settings.tries, pass_mark, asked)))
        journal = Journal(out.with_name(f"{out.name}.{key[:12]}.unfinished"), Outcome)
        if restart:
            journal.discard()

        with self.progress("Labelling", "videos" if kind is Kind.NEGATIVES else "labels") as on_progress:
            shares = team.gather(collect(jobs(own, kind), label, journal, on_progress))
        outcomes = {name: outcome for share in shares for name, outcome in share.items()}
        rows = tuple(results.labelled_rows(dataset, outcomes, kind, made_by))
        if team.is_main:
            check_outputs(outputs, (), restart or overwrite)  # a file may have come during a long run
            write_sheet(sheet, dataset, outcomes, kind, made_by, folder.open)
            labels_file.write(out, replace(dataset, rows=rows), folder.find)
        team.wait()
        journal.discard()
        return Labelled(len(rows), sheet, made_by, results.tally(outcomes, kind))

    @property
    def _models(self) -> tuple[str, str, str]:
        """The captioner, the writer and the verifier. One that this kind has no use for is not loaded."""
        captioner, verifier = self.settings.captioner, self.settings.verifier
        writer = self.settings.writer or captioner
        used = {Kind.PARAPHRASE: (writer, writer, writer), Kind.NEGATIVES: (writer, writer, verifier)}
        return used.get(self.kind, (captioner, writer, verifier))

    def _loader(self, folder: VideoFolder, pass_mark: float) -> Callable[[], Labeller]:
        names, settings, kind = self._models, self.settings, self.kind  # so that Ray is sent no more

        def load() -> Labeller:
            loaded = {name: loading.load_vlm(name, settings.concurrency) for name in dict.fromkeys(names)}
            captioner, writer, verifier = (loaded[name] for name in names)
            models = LabellingModels(captioner, writer, verifier, settings.frames, settings.tries, pass_mark)
            return Labeller(models, kind, folder.open)

        return load
