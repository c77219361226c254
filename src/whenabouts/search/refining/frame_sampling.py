"""Shows a stretch of video to a vision language model."""

from whenabouts.core.protocols import Video
from whenabouts.core.times import even_times
from whenabouts.core.types import Clip, Span

SIDE = 512  # pixels; at 256, a small model's yes and no are near chance
IS_SHOWN = 'Does this show "{query}"?'


def sample_clip(video: Video, span: Span, frames: int) -> Clip:
    return Clip(tuple(video.frames(even_times(span, frames), SIDE)))
