"""Finds the files that hold one recording: the same bytes, or the same streams in another container."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

from whenabouts.store.indexed_video import IndexedVideo

_SAME_LENGTH = 1.0  # seconds: containers differ in where the first frame lies


def copies_among(videos: Sequence[IndexedVideo]) -> list[list[IndexedVideo]]:
    """Each group of two or more."""
    alike = (group for group in _grouped(videos, lambda video: video.opening or video.id) if len(group) > 1)
    candidates = (one for group in alike for one in _by_named_time(group) if len(one) > 1)
    return [group for one in candidates for group in _by_content(one) if len(group) > 1]


def _grouped(videos: Iterable[IndexedVideo], key: Callable[[IndexedVideo], Hashable]) -> list[list[IndexedVideo]]:
    groups: dict[Hashable, list[IndexedVideo]] = {}
    for video in videos:
        groups.setdefault(key(video), []).append(video)
    return list(groups.values())


def _by_named_time(videos: Sequence[IndexedVideo]) -> Iterator[list[IndexedVideo]]:
    """A camera that shows nothing writes the same bytes each time, and only the names tell those apart."""
    named = _grouped((video for video in videos if video.capture.named_time), lambda video: video.capture.named_time)
    yield [*(named[0] if named else ()), *(video for video in videos if not video.capture.named_time)]
    yield from named[1:]


def _by_content(videos: Sequence[IndexedVideo]) -> list[list[IndexedVideo]]:
    groups: list[list[IndexedVideo]] = []
    for identical in _grouped(videos, lambda video: video.id):
        if same := next((group for group in groups if all(_is_remux(one, identical[0]) for one in group)), None):
            same += identical
        else:
            groups.append(identical)
    return groups


def _is_remux(one: IndexedVideo, other: IndexedVideo) -> bool:
    return abs(one.duration - other.duration) <= _SAME_LENGTH and _same_streams(one.hashes(), other.hashes())


def _same_streams(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    """A remux may drop the sound or convert it. Other sound in the same codec is another recording, such as a dub."""
    if not (one and other and one["picture"] == other["picture"]):
        return False
    return one["sound"] == other["sound"] or one["sound_codecs"] != other["sound_codecs"]
