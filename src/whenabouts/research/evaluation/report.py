"""One HTML page about a run, which needs no other file and no network."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.jpeg import stills_for_page
from whenabouts.core.pages import is_page, write_page
from whenabouts.core.protocols import Video
from whenabouts.core.types import Moment, Span
from whenabouts.outputs import Output
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.evaluation.metrics.scorecard import best_iou
from whenabouts.research.evaluation.papers import paper_figures
from whenabouts.research.evaluation.results import Results, System
from whenabouts.research.evaluation.table import TableRow, columns, notes, table_rows

_LENGTH_EDGES = (0, 2, 5, 10, 20, 40, 80, np.inf)
_POSITION_EDGES = (0, 20, 40, 60, 80, np.inf)
_MISSES, _MISSES_PER_VIDEO, _HITS, _ENRICHMENTS = 12, 2, 4, 20


@dataclass(frozen=True)
class _Bin:
    title: str
    queries: int
    mious: list[float]  # one for each system


@dataclass(frozen=True)
class _Lane:
    """A span on a case's timeline."""

    kind: str
    title: str
    spans: Sequence[Span]
    stills: list[str]


@dataclass(frozen=True)
class _Case:
    row: Row
    moment: Moment | None
    iou: float
    length: float
    lanes: list[_Lane]


def report_output(path: Path) -> Output:
    return Output(path, lambda file: is_page(file, '<div class="scroll">'))


def write_report(path: Path, results: Results, open_video: Callable[[str], Video] | None) -> None:
    names, rows = columns(results), results.rows
    papers = [
        TableRow(
            f"from the paper: {system}", [f"{figures[name]:.1f}" if name in figures else "" for name in names], "paper"
        )
        for system, figures in paper_figures(results).items()
    ]
    strongest_blind = sorted(results.baselines, key=lambda system: _ious(system, rows).sum())[-1:]
    systems = [system for system in (results.model, results.other, *strongest_blind) if system]
    plots = {
        "By the moment's length, in seconds": _bins(systems, rows, _length, _LENGTH_EDGES),
        "By where its middle lies, in percent of the video": _bins(systems, rows, _position, _POSITION_EDGES),
    }
    write_page(
        path,
        "report.html",
        title=results.dataset.path.name,
        columns=names,
        table=[*table_rows(results), *papers],
        notes=list(notes(results)),
        settings={name: value for name, value in results.settings.items() if value is not None},
        legend=[f"blind: {system.name}" if system in strongest_blind else system.name for system in systems],
        plots={title: bins for title, bins in plots.items() if bins},
        misses=list(_worst_misses(results.model, rows, open_video)) if results.model else [],
        hits=list(_with_contexts(results.model, rows, open_video)) if results.model else [],
        enrichments=list(_enrichments(results.model, rows, open_video)) if results.model else [],
        has_stills=open_video is not None,
    )


def _ious(system: System, rows: list[Row]) -> np.ndarray:
    return np.array([best_iou(answer, row.target.spans) for row, answer in zip(rows, system.answers, strict=True)])


def _length(row: Row) -> float:
    return row.target.spans[0].length


def _position(row: Row) -> float:
    return 100 * row.target.spans[0].middle / (_duration(row) or np.nan)


def _duration(row: Row) -> float:
    return row.duration or max((span.end for span in row.candidates), default=0)


def _bins(
    systems: list[System], rows: list[Row], measure: Callable[[Row], float], edges: Sequence[float]
) -> list[_Bin]:
    values = np.array([measure(row) if row.target.spans else np.nan for row in rows])
    ious = np.array([_ious(system, rows) for system in systems]).reshape(-1, len(rows))
    bins = []
    for low, high in pairwise(edges):
        if (inside := (values >= low) & (values < high)).any():
            title = f"{low}+" if high == np.inf else f"{low}\N{EN DASH}{high}"
            bins.append(_Bin(title, int(inside.sum()), (100 * ious[:, inside].mean(axis=1)).tolist()))
    return bins


def _worst_misses(system: System, rows: list[Row], open_video: Callable[[str], Video] | None) -> Iterator[_Case]:
    """The lowest overlaps, and among equals the most confident."""
    ious = _ious(system, rows)
    moments = [answer.moments[0] if answer and answer.moments else None for answer in system.answers]
    scores = [moment.score if moment else -np.inf for moment in moments]
    shown: list[str] = []
    for at in np.lexsort((np.negative(scores), ious)):
        row, moment = rows[at], moments[at]
        if len(shown) == _MISSES or ious[at] >= 0.5:
            return
        if not row.target.spans or shown.count(row.video) == _MISSES_PER_VIDEO:
            continue
        shown.append(row.video)
        yield _case(row, moment, float(ious[at]), open_video)


def _with_contexts(system: System, rows: list[Row], open_video: Callable[[str], Video] | None) -> Iterator[_Case]:
    """Hits whose sentence has a context, from different videos, as in the MLLC paper's figure 4."""
    shown: set[str] = set()
    for row, answer, iou in zip(rows, system.answers, _ious(system, rows), strict=True):
        is_new = len(shown) < _HITS and row.video not in shown
        if is_new and iou >= 0.5 and row.target.context and answer and answer.moments[0].context:
            shown.add(row.video)
            yield _case(row, answer.moments[0], float(iou), open_video)


def _enrichments(system: System, rows: list[Row], open_video: Callable[[str], Video] | None) -> Iterator[_Case]:
    """Picked at random, whether right or wrong."""
    ious, moments = _ious(system, rows), [one.moments[0] if one and one.moments else None for one in system.answers]
    enriched = [at for at, moment in enumerate(moments) if moment and moment.enriched and rows[at].target.spans]
    for at in np.random.default_rng(0).permutation(enriched)[:_ENRICHMENTS]:
        yield _case(rows[at], moments[at], float(ious[at]), open_video)


def _case(row: Row, moment: Moment | None, iou: float, open_video: Callable[[str], Video] | None) -> _Case:
    lanes = [
        _Lane(kind, title, spans, _stills(open_video, row.video, spans[0]))
        for kind, title, spans in (
            ("truth", "Labelled", row.target.spans),
            ("guess", "Predicted", [moment.span] if moment else []),
            ("truth context", "Labelled context", [row.target.context] if row.target.context else []),
            ("guess context", "Predicted context", [moment.context] if moment and moment.context else []),
        )
        if spans
    ]
    length = max(_duration(row), *(span.end for lane in lanes for span in lane.spans), 1e-3)
    return _Case(row, moment, iou, length, lanes)


def _stills(open_video: Callable[[str], Video] | None, video: str, span: Span) -> list[str]:
    if open_video:
        with suppress(VideoError):  # the table already counts missing videos
            return stills_for_page(open_video(video), span)
    return []
