"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
