from whenabouts.cli import terminal
from whenabouts.cli.options import EncoderOption, RuntimeOption
from whenabouts.encoders.cache import cache_folder
from whenabouts.encoders.detector import detector_name, load_detector
from whenabouts.loading import load_encoder
from whenabouts.sources.registry import Options, registered


def run(encoder: EncoderOption = None, runtime: RuntimeOption = None, *, asked: Options) -> None:
    """Download and convert the models now, or check and repair them. After this, they need no network.

    An option such as --speech adds the models that it needs.
    """
    model = load_encoder(encoder, runtime)
    model.repair()
    terminal.out.print(terminal.printable(f"{model.name} is ready in {cache_folder()}"))
    if load_detector(detector_name(), check=True):
        terminal.out.print(terminal.printable(f"{detector_name()} is ready"))
    for kind in registered():
        if asked[kind.option] and (names := kind.download(asked[kind.option])):
            terminal.out.print(terminal.printable(f"{' and '.join(names)} {'are' if names[1:] else 'is'} ready"))
