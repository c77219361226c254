"""Takes the combing out of interlaced frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, groupby

from av.filter import Graph
from av.video.frame import VideoFrame

from whenabouts.media.decode.frames import TimedFrame

_SMALLEST_SIDE = 4  # bwdif refuses less

Shape = tuple[int, int, str]  # width, height and pixel format


def deinterlaced(frames: Iterable[TimedFrame], start: float) -> Iterator[TimedFrame]:
    """A frame for each frame. Those that are progressive, or end before `start`, pass as they are."""

    def interlaced_shape(timed: TimedFrame) -> Shape | None:
        frame = timed.frame
        is_needed = frame.interlaced_frame and timed.end >= start and min(frame.width, frame.height) >= _SMALLEST_SIDE
        return (frame.width, frame.height, frame.format.name) if is_needed else None

    for shape, run in groupby(frames, interlaced_shape):
        yield from _filtered(run, *shape) if shape else run  # noqa: B031 (it is read once)


def _filtered(frames: Iterable[TimedFrame], width: int, height: int, pixel_format: str) -> Iterator[TimedFrame]:
    graph = Graph()
    source = graph.add_buffer(width=width, height=height, format=pixel_format, time_base=Fraction(1, 90_000))
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    waiting: deque[TimedFrame] = deque()  # the filter holds a frame until it has seen the next
    for timed in chain(frames, [None]):
        graph.vpush(timed.frame if timed else None)
        waiting.extend([timed] if timed else [])
        while frame := _pull(graph):
            yield replace(waiting.popleft(), frame=frame)


def _pull(graph: Graph) -> VideoFrame | None:
    try:
        return graph.vpull()
    except (BlockingIOError, EOFError):
        return None
