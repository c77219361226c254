"""Matches the video names in labels with files, whose names each data set spells its own way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

from whenabouts.core.errors import VideoError
from whenabouts.media.discovery.video_files import VIDEO_SUFFIXES, all_files


class Finder:
    """`names` are what is there, as relative POSIX paths. `videos` are all that will be asked for."""

    def __init__(self, names: Iterable[str], videos: Collection[str], own_suffixes: Collection[str] = ()) -> None:
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        for name in names:
            bare = _without(name, own_suffixes)
            for key in {key for form in (name, bare) for key in (form, PurePosixPath(form).name)}:
                self._names[key].append(name)
            for form in {_core(bare), _core(PurePosixPath(bare).name)}:
                self._names["~" + form].append(name)
        # Two videos in different folders may share a name, and then the name alone finds neither.
        places = {(path.parent, _core(path.name)) for path in map(_posix, videos)}
        self._shared = {name for name, count in Counter(name for _, name in places).items() if count > 1}

    def find(self, video: str) -> str | None:
        path = _posix(video)
        keys = [str(path), "~" + _core(str(path))]
        if _core(path.name) not in self._shared:
            keys += [path.name, "~" + _core(path.name)]
        found = next((self._names[key] for key in keys if key in self._names), [])
        if len(found) > 1:
            raise VideoError(f"{video}: both {found[0]} and {found[1]} could be it; keep one")
        return found[0] if found else None


def files_under(folder: Path, suffixes: Collection[str]) -> Iterator[str]:
    for path in all_files(folder):
        if path.suffix.lower() in suffixes or path.name.endswith("."):
            yield path.relative_to(folder).as_posix()


def _posix(video: str) -> PurePosixPath:
    return PurePosixPath(video.replace("\\", "/"))


def _without(name: str, suffixes: Collection[str]) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if dot and dot + suffix.lower() in suffixes else name


def _core(name: str) -> str:
    """Without a container's suffix, DiDeMo's bare dot, TACoS's camera, or ActivityNet's and QuerYD's prefixes."""
    name = _without(_without(name, VIDEO_SUFFIXES), VIDEO_SUFFIXES).rstrip(".").removesuffix("-cam-002")
    return next((name[len(prefix) :] for prefix in ("v_", "video-") if _has_youtube_id(name, prefix)), name)


def _has_youtube_id(name: str, prefix: str) -> bool:
    return name.startswith(prefix) and len(name) == len(prefix) + 11
