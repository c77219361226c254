from whenabouts.cli import terminal
from whenabouts.cli.options import EncoderOption
from whenabouts.encoders.cache import cache_folder
from whenabouts.loading import load_encoder


def run(encoder: EncoderOption = None) -> None:
    """Download and convert the model now, or check and repair it. After this, nothing needs the network."""
    model = load_encoder(encoder)
    model.repair()
    terminal.out.print(terminal.printable(f"{model.name} is ready in {cache_folder()}"))
