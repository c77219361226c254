from typing import Annotated

import typer

from whenabouts.cli import terminal
from whenabouts.cli.options import EncoderOption, RuntimeOption, WhisperOption
from whenabouts.encoders.cache import cache_folder
from whenabouts.loading import load_encoder, load_sentence_model
from whenabouts.speech import Speech, sentence_model_name


def run(
    encoder: EncoderOption = None,
    runtime: RuntimeOption = None,
    speech: Annotated[bool, typer.Option("--speech", help="Also the models for speech.")] = False,
    whisper: WhisperOption = None,
) -> None:
    """Download and convert the models now, or check and repair them. After this, they need no network."""
    model = load_encoder(encoder, runtime)
    model.repair()
    terminal.out.print(terminal.printable(f"{model.name} is ready in {cache_folder()}"))
    if speech or whisper:
        from whenabouts.encoders.whisper_runtime import checked_whisper

        checked_whisper(name := Speech(whisper).whisper_name)
        load_sentence_model(sentence_model_name()).encode_text(["ready"])
        terminal.out.print(terminal.printable(f"{name} and {sentence_model_name()} are ready"))
