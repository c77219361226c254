"""What a detector gives."""

from typing import NamedTuple, Protocol

from whenabouts.core.types import Floats, Pixels


class Detections(NamedTuple):
    """All that a detector considered, however unlikely."""

    boxes: Floats  # (n, 4) as in `Box`
    chances: Floats  # (n, classes)

    @classmethod
    def around(cls, boxes: Floats, chances: Floats) -> "Detections":
        """Of boxes that are given by their middles."""
        boxes = boxes.copy()
        boxes[:, :2] -= boxes[:, 2:] / 2
        return cls(boxes, chances)


class Detector(Protocol):
    @property
    def classes(self) -> tuple[str, ...]: ...

    def detect(self, picture: Pixels) -> Detections: ...
