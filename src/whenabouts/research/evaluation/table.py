"""Results as rows of text and a few sentences, for the terminal and the report alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from whenabouts.research.datasets.quirks import count_quirks
from whenabouts.research.evaluation.metrics.scorecard import MAIN, Section
from whenabouts.research.evaluation.results import Results, System
from whenabouts.research.evaluation.statistics import Figure

Kind = Literal["system", "interval", "section", "baseline", "paper"]


@dataclass(frozen=True)
class TableRow:
    title: str
    cells: list[str]
    kind: Kind


def columns(results: Results) -> list[str]:
    systems = filter(None, [results.model, *results.baselines])
    return list(dict.fromkeys(name for system in systems for name in system.figures.get(MAIN, {})))


def table_rows(results: Results) -> Iterator[TableRow]:
    names = columns(results)
    for system in filter(None, [results.model, results.other, results.gain]):
        yield from _rows(system, names, system.name, "system", "+" if system is results.gain else "")
    for system in results.baselines:
        yield from _rows(system, names, f"blind: {system.name}", "baseline", "")


def aligned(names: Sequence[str], rows: Iterable[TableRow]) -> str:
    lines = [["", *(name.replace("_", " ") for name in names)]]
    lines += (["  " * (row.kind in ("interval", "section")) + row.title, *row.cells] for row in rows)
    first, *rest = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([title.ljust(first), *map(str.rjust, cells, rest)]).rstrip() for title, *cells in lines)


def as_markdown(results: Results) -> str:
    names = [name.replace("_", " ") for name in columns(results)]
    lines = [["", *names], ["---"] * (1 + len(names)), *([row.title, *row.cells] for row in table_rows(results))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def notes(results: Results) -> Iterator[str]:
    counts, dataset = results.counts, results.dataset
    split = f" Split: {dataset.split}." if dataset.split else ""
    yield "Queries: {queries:,} ({absent:,} absent). Videos: {videos:,}.".format(**counts) + split
    if counts["skipped_queries"]:
        yield "Missing videos: {skipped_videos:,}. Queries left out: {skipped_queries:,}.".format(**counts)
    if counts["unlabelled_queries"]:
        yield "Queries with no times in the labels, not scored: {unlabelled_queries:,}.".format(**counts)
    if counts["unparsed_answers"]:
        yield "Replies that gave no span, counted as misses: {unparsed_answers:,}.".format(**counts)
    for system in filter(None, [results.model, results.other]):
        if system.missing or system.unknown:
            fate = "left out, as NExT-GQA does" if dataset.format == "nextgqa" else "counted as misses"
            yield f"{system.name}: {system.missing:,} missing predictions, {fate}; {system.unknown:,} unknown, ignored."
    if not results.baselines:
        yield "No blind baselines: neither the labels nor the predictions give every video's length."
    if quirks := count_quirks(dataset):
        yield "Kept as they are in the labels: " + "; ".join(f"{what}: {n:,}" for what, n in quirks.items()) + "."


def _rows(system: System, names: list[str], title: str, kind: Kind, sign: str) -> Iterator[TableRow]:
    for section, figures in system.figures.items():
        is_aside = section[0] == "metrics_ground_truth_clipped" and (kind == "baseline" or sign)
        if is_aside or not figures.keys() <= set(names):
            continue
        values = [_number(figures[name].value, name, sign) if name in figures else "" for name in names]
        yield TableRow(title, values, kind) if section == MAIN else TableRow(_title(section), values, "section")
        if section == MAIN and kind == "system" and any(figure.interval for figure in figures.values()):
            yield TableRow("95% interval", [_interval(figures.get(name), name, sign) for name in names], "interval")


def _title(section: Section) -> str:
    shown = section if "context" in section[0] else section[-1:]
    return ": ".join(shown).removeprefix("metrics_").replace("_", " ")


def _number(value: float, name: str, sign: str, fewer: int = 0) -> str:
    return f"{value:{sign}.{(3 if name == 'AUROC' else 2) - fewer}f}"


def _interval(figure: Figure | None, name: str, sign: str) -> str:
    ends = figure.interval if figure and figure.interval else ()
    return "..".join(_number(end, name, sign, fewer=1) for end in ends)
