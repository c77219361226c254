"""The folders in which systems and programs keep deleted files, snapshots and previews. Hidden ones are not listed."""

import os
import re
from pathlib import PurePath

_NAMES = re.compile(
    r"""
      # Synology, QNAP, Asustor, TerraMaster, Buffalo, NetApp, Samba and Nextcloud
      [@\#] (?: recycle (?:\.?bin)? | (?:recently-)? snapshots? | sharesnap | eadir | _*thumb (?:nail)? s? | transcode
              | tmp | sharebin | syno\w+ )
    | ~snapshot | @gmt-[\d.-]+ | (?:network\ )? recycle\ ?bin (?:\ \d+)? | trashbox | files_(?:trashbin|versions)
      # Windows, macOS and Linux
    | \$recycle\.bin | (?-i: RECYCLE[RD] ) | system\ volume\ information | found\.\d{3}
    | __macosx | network\ trash\ folder | temporary\ items | backups\.backupdb | lost\+found | lost\.dir
      # Editors and media servers
    | adobe\ premiere\ pro\ video\ previews | cacheclip | plex\ versions
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Names that are ordinary elsewhere, by the library that they lie in.
_IN_LIBRARIES = {
    ".photoslibrary": {"resources", "previews", "thumbnails"},
    ".fcpbundle": {"render files", "transcoded media", "__trash"},
    ".imovielibrary": {"render files", "transcoded media", "__trash"},
}


def is_system_folder(parent: str, name: str) -> bool:
    return bool(_NAMES.fullmatch(name)) or any(
        name.lower() in names and suffix + os.sep in parent.lower() + os.sep for suffix, names in _IN_LIBRARIES.items()
    )


def system_folder_at(folder: str) -> PurePath | None:
    """The outermost system folder that this one is, or lies in."""
    path = PurePath(folder)
    return next((one for one in [*reversed(path.parents), path] if is_system_folder(str(one.parent), one.name)), None)
