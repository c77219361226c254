"""`python -m whenabouts.encoders.conversion SOURCE TARGET ROLE [WEIGHTS...]`, where the role `frames` adds only those.

A process of its own keeps the memory that this takes out of the one that searches.
"""

import sys
from pathlib import Path

from whenabouts.encoders.manifest import FrameWeights, Role


def convert(source: Path, target: Path, role: str, wanted: list[FrameWeights]) -> None:
    if role == Role.WHISPER:
        from whenabouts.encoders.conversion.whisper import convert_whisper

        return convert_whisper(source, target)
    if role == Role.DETECTOR:
        from whenabouts.encoders.conversion.detr import convert_detector

        return convert_detector(source, target)
    from whenabouts.encoders.conversion.encoder import convert_encoder, convert_frames

    return (convert_frames if role == "frames" else convert_encoder)(source, target, wanted)


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], list(map(FrameWeights, sys.argv[4:])))
    except Exception as error:  # the parent process shows this last line
        sys.exit("\n" + " ".join(str(error).split())[:400])
