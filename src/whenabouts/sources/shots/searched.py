"""What is searched, as far as it changes a score: the more scenes, the more of them fit a query by luck."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Searched:
    scenes: float  # of the videos that do not look alike, up to a limit
    mean: Floats  # of the videos' mean vectors
    seconds: float

    @property
    def crowding(self) -> float:
        """From 0 to 1. It stays small for the few dozen scenes of one video."""
        return float(np.log(self.scenes) / np.log(constants.MOST_SEARCHED_SCENES)) ** 3

    @classmethod
    def alone(cls, video: Timeline) -> "Searched":
        seconds = float(video.lengths.sum())
        return cls(min(_scenes_in(video.scenes, seconds), constants.MOST_SEARCHED_SCENES), video.mean_frame, seconds)

    @classmethod
    def of(cls, means: Floats, scenes: Iterable[int], durations: Sequence[float]) -> "Searched":
        """From each video's own. `scenes` is read only until the limit is reached.

        The means keep their lengths: as directions, those of any two long and varied videos are alike.
        """
        unlike, count, total = np.zeros((constants.MOST_SEARCHED_SCENES, means.shape[1]), np.float32), 0, 0.0
        for mean, own, duration in zip(means, scenes, durations, strict=True):
            if (unlike[:count] @ mean).max(initial=0) < constants.SAME_VIDEO_COSINE:
                unlike[count], count, total = mean, count + 1, total + _scenes_in(own, duration)
            if total >= constants.MOST_SEARCHED_SCENES:
                break
        return cls(min(total, constants.MOST_SEARCHED_SCENES), means.mean(axis=0), sum(durations))


def _scenes_in(counted: int, duration: float) -> float:
    """A video's are counted only up to a limit. Past that, they are taken to go on at the usual rate."""
    return counted if counted < constants.MOST_SCENES else max(counted, duration / constants.SECONDS_A_SCENE)
