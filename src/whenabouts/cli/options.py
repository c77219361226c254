"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from whenabouts.cli.help_page import FILTERS, INDEX, LABELS, MODELS, OUTPUT, SOURCES
from whenabouts.core.types import Task
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.runtimes import Runtime
from whenabouts.research.models.vlm import DEFAULT_VLM

DEFAULT_LABELS = Path("whenabouts-labels.jsonl")

IndexOption = Annotated[
    Path | None,
    typer.Option(
        "--index", metavar="DIR", help="Where the index is kept. Also WHENABOUTS_INDEX.", rich_help_panel=INDEX
    ),
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="MODEL",
        help="A CLIP or SigLIP model: a hub name or a folder. Also WHENABOUTS_ENCODER.",
        show_default=DEFAULT_ENCODER,
        rich_help_panel=INDEX,
    ),
]
RuntimeOption = Annotated[
    Runtime | None,
    typer.Option(
        "--runtime",
        metavar="NAME",
        help=f"What encodes the frames: {', '.join(Runtime)}. Also WHENABOUTS_RUNTIME.",
        show_default="auto",
        rich_help_panel=INDEX,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.", rich_help_panel=OUTPUT)]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="A checkpoint, a video language model, MODEL@URL, or module:Class.",
        rich_help_panel=MODELS,
    ),
]
EnrichOption = Annotated[
    bool,
    typer.Option(
        "--enrich",
        help="Check the best candidates with a vision language model, and describe them.",
        rich_help_panel=MODELS,
    ),
]
EnricherOption = Annotated[
    str | None,
    typer.Option(
        "--enricher",
        metavar="MODEL",
        help="The model for --enrich, which it implies.",
        show_default=DEFAULT_VLM,
        rich_help_panel=MODELS,
    ),
]
SourcesOption = Annotated[
    str | None,
    typer.Option(
        "--in",
        metavar="SOURCES",
        help="Any of seen, said, written and heard.",
        show_default="all",
        rich_help_panel=SOURCES,
    ),
]
PhotosOption = Annotated[
    bool | None,
    typer.Option(
        "--photos/--no-photos",
        help="Search photos and motion photos too.",
        show_default="where indexed",
        rich_help_panel=SOURCES,
    ),
]
VideoArgument = Annotated[Path, typer.Argument(metavar="VIDEO", readable=False, help="One video file.")]
RayOption = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Share the videos out over this Ray cluster.")
]
RegionOption = Annotated[
    str | None,
    typer.Option(
        "--region",
        metavar="X,Y,W,H",
        help="Only this part of a fixed camera's picture, in fractions of it.",
        rich_help_panel=FILTERS,
    ),
]
SinceOption = Annotated[
    str | None,
    typer.Option(
        "--since", metavar="WHEN", help='Only what was recorded from then on: "yesterday 2am".', rich_help_panel=FILTERS
    ),
]
UntilOption = Annotated[
    str | None,
    typer.Option("--until", metavar="WHEN", help="Only what was recorded until then.", rich_help_panel=FILTERS),
]
CameraOption = Annotated[
    list[str] | None,
    typer.Option("--camera", metavar="NAME", help="Only this camera's videos. Repeatable.", rich_help_panel=FILTERS),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that are already there.", rich_help_panel=OUTPUT)
]
VideosOption = Annotated[
    Path | None,
    typer.Option(
        "--videos", metavar="DIR", exists=True, file_okay=False, help="Where the videos are.", rich_help_panel=LABELS
    ),
]
PathsArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="PATH", readable=False, help="Videos and folders; with none, all that is indexed."),
]
LabelsArgument = Annotated[
    Path, typer.Argument(metavar="LABELS", readable=False, help="Your JSON Lines or CSV, or a data set's own file.")
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME", help="A published data set's name, such as charades_sta.", rich_help_panel=LABELS
    ),
]
TaskOption = Annotated[
    Task | None,
    typer.Option(
        "--task",
        metavar="TASK",
        help=f"How the queries are asked: {', '.join(Task)}.",
        show_default="the set's",
        rich_help_panel=LABELS,
    ),
]
SplitOption = Annotated[
    str | None,
    typer.Option(
        "--split",
        metavar="NAME",
        help="One split of a file with several, or all.",
        show_default="held out",
        rich_help_panel=LABELS,
    ),
]
CaptionerOption = Annotated[
    str, typer.Option(metavar="MODEL", help="Rewrites the queries: a hub name, a folder or MODEL@URL.")
]
WriterOption = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="Writes questions, paraphrases and negatives.", show_default="the captioner"),
]
VerifierOption = Annotated[str, typer.Option(metavar="MODEL", help="Answers the questions.")]
ConcurrencyOption = Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Calls at once to a server.")]
