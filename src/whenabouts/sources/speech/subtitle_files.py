"""The subtitle files beside a video that its transcript may come from, and whether a stored one still has its own."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from whenabouts.core.files import fingerprint, lies_in
from whenabouts.media.subtitles.sidecars import Sidecar, find_sidecars, is_list_of_moments
from whenabouts.sources.speech.transcript_file import Transcript
from whenabouts.store.exported import was_exported


@dataclass(frozen=True)
class SubtitleFiles:
    usable: list[Sidecar]
    prints: dict[str, str]  # their fingerprints, by name
    names: set[str]  # of those that are not usable too
    leading_out: set[str]  # the names of links that may not be followed

    @classmethod
    def beside(cls, video: Path, served: Collection[Path] | None) -> "SubtitleFiles | None":
        """None if its folder cannot be listed. A server follows links only there, and in its `served` folders."""
        try:
            found = find_sidecars(video)
        except OSError:
            return None
        inside = [one for one in found if served is None or lies_in(one.path, [video.parent, *served])]
        prints = {one.path.name: own for one in inside if not was_exported(own := _fingerprint(one.path))}
        names = {one.path.name for one in found}
        usable = [one for one in inside if one.path.name in prints]
        return cls(usable, prints, names, names - {one.path.name for one in inside})

    def bars(self, stored: Transcript) -> bool:
        """Whether it came through one of the links that lead out."""
        return stored.source not in self.prints.values() and bool(self._names_of(stored) & self.leading_out)

    def lacks(self, stored: Transcript) -> bool:
        """Whether its file is not here. One that was only changed, or cannot be read just now, is."""
        return stored.source not in self.prints.values() and not self._names_of(stored) & self.names

    def _names_of(self, stored: Transcript) -> set[str]:
        """All names, if it does not tell."""
        known = stored.choice.sidecars if stored.choice else {}
        return {name for name, own in known.items() if own == stored.source} or self.names


def is_from_export(stored: Transcript) -> bool:
    return was_exported(stored.source) or is_list_of_moments(stored.lines)


def _fingerprint(sidecar: Path) -> str:
    try:
        return fingerprint(sidecar)
    except OSError:  # reading it reports that
        return ""
