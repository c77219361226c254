"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from whenabouts.core.types import Task
from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.runtimes import Runtime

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
    typer.Option("--model", metavar="M", help="A checkpoint's folder or hub name, or module:Class for your own."),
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
