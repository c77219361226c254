"""Two usual ways to ground with an image encoder and no training, for `eval --model`. They read the same vectors."""

import numpy as np

from whenabouts import Answer, Moment, Request, Span, TextEncoder, Video

WINDOW_SECONDS, STEP_SECONDS = 10, 0.5


class _FromCosines:
    def __init__(self, encoder: TextEncoder) -> None:
        self.encoder = encoder

    def ground(self, video: Video, request: Request) -> list[Answer]:
        track = video.track()
        curves = self.encoder.encode_text(request.queries) @ track.vectors.T
        return [Answer((Moment(self.span(track.edges, one), (1 + float(one.max())) / 2),)) for one in curves]

    def span(self, edges: np.ndarray, cosines: np.ndarray) -> Span:
        raise NotImplementedError


class SlidingWindow(_FromCosines):
    """The ten seconds with the highest mean cosine."""

    def span(self, edges: np.ndarray, cosines: np.ndarray) -> Span:
        length, totals = min(WINDOW_SECONDS, edges[-1]), np.append(0, np.cumsum(cosines * np.diff(edges)))
        starts = np.arange(0, edges[-1] - length + 1e-6, STEP_SECONDS)
        start = starts[np.argmax(np.interp(starts + length, edges, totals) - np.interp(starts, edges, totals))]
        return Span(float(start), float(start + length))


class Threshold(_FromCosines):
    """The frames around the best one, for as long as they are nearer to its cosine than to the video's mean."""

    def span(self, edges: np.ndarray, cosines: np.ndarray) -> Span:
        best = cosines.argmax()
        low = np.flatnonzero(cosines < (cosines[best] + np.average(cosines, weights=np.diff(edges))) / 2)
        first, stop = low[low < best].max(initial=-1) + 1, low[low > best].min(initial=len(cosines))
        return Span(float(edges[first]), float(edges[stop]))
