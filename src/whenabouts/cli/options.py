"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from whenabouts.core.types import Task
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.runtimes import Runtime
from whenabouts.research.models.vlm import DEFAULT_VLM

IndexOption = Annotated[
    Path | None,
    typer.Option("--index", metavar="DIR", help="Where the index is kept. Also WHENABOUTS_INDEX."),
]
EncoderOption = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="MODEL",
        help="A CLIP or SigLIP model: a hub name or a folder. Also WHENABOUTS_ENCODER.",
        show_default=DEFAULT_ENCODER,
    ),
]
RuntimeOption = Annotated[
    Runtime | None,
    typer.Option("--runtime", help="What encodes the frames. Also WHENABOUTS_RUNTIME.", show_default="auto"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="M", help="A checkpoint, a video language model, MODEL@URL, or module:Class."),
]
EnrichOption = Annotated[
    bool, typer.Option("--enrich", help="Check the best candidates with a vision language model, and describe them.")
]
EnricherOption = Annotated[
    str | None,
    typer.Option("--enricher", metavar="M", help="The model for --enrich, which it implies.", show_default=DEFAULT_VLM),
]
SourcesOption = Annotated[
    str | None,
    typer.Option("--in", metavar="SOURCES", help="Any of seen, said, written and heard.", show_default="all"),
]
VideoArgument = Annotated[Path, typer.Argument(metavar="VIDEO", readable=False)]
RayOption = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Share the videos out over this Ray cluster.")
]
RegionOption = Annotated[
    str | None,
    typer.Option("--region", metavar="X,Y,W,H", help="Only this part of a fixed camera's picture, in fractions of it."),
]
SinceOption = Annotated[
    str | None, typer.Option("--since", metavar="WHEN", help='Only what was recorded from then on: "yesterday 2am".')
]
UntilOption = Annotated[str | None, typer.Option("--until", metavar="WHEN", help="Only what was recorded until then.")]
CameraOption = Annotated[
    list[str] | None, typer.Option("--camera", metavar="NAME", help="Only this camera's videos. Repeatable.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace files that are already there.")]
VideosOption = Annotated[
    Path | None, typer.Option("--videos", metavar="DIR", exists=True, file_okay=False, help="Where the videos are.")
]
PathsArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="PATH", readable=False, help="Videos and folders; with none, all that is indexed."),
]
LabelsArgument = Annotated[
    Path, typer.Argument(metavar="LABELS", readable=False, help="Your JSON Lines or CSV, or a data set's own file.")
]
FormatOption = Annotated[
    str | None, typer.Option("--format", metavar="F", help="A published data set's name, such as charades_sta.")
]
TaskOption = Annotated[Task | None, typer.Option("--task", help="How the queries are asked.", show_default="the set's")]
SplitOption = Annotated[
    str | None,
    typer.Option("--split", metavar="S", help="One split of a file with several, or all.", show_default="held out"),
]
