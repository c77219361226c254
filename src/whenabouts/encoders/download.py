"""Downloads a model from the hub into a folder of ours, and goes on where an earlier try stopped.

The hub's own client begins a large file anew in each run, and shows no progress that suits a log.
"""

import re
import shutil
import sys
import time
from pathlib import Path
from typing import Any, Self

from huggingface_hub import HfApi, RepoFile, hf_hub_url
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from whenabouts.core.errors import ModelError
from whenabouts.core.times import format_time_left
from whenabouts.core.wording import format_bytes
from whenabouts.encoders.originals import asking_hub, is_model_file, is_weights, no_weights_error, sha256

_LEAST_SECONDS, _MOST_SECONDS, _SHARE = 3, 30, 0.1  # between two lines of progress
_IF_BROKEN_OFF = "The download broke off. Run this again, and it goes on from there."


class Download:
    def __init__(self, name: str, downloads: Path) -> None:
        """`name` may end in `@revision`. `downloads` is for this model alone."""
        self._repository, _, revision = name.partition("@")
        with asking_hub(self._repository, downloads):
            self._commit = str(HfApi().model_info(self._repository, revision=revision or None).sha)
            if not re.fullmatch("[0-9a-f]{40}", self._commit):
                raise ValueError("the hub names no commit")
            listed = HfApi().list_repo_tree(self._repository, revision=self._commit)
            self._files = [one for one in listed if isinstance(one, RepoFile) and is_model_file(one.path)]
            self.folder = downloads / self._commit
            self.folder.mkdir(parents=True, exist_ok=True)
        for outdated in set(downloads.iterdir()) - {self.folder}:
            shutil.rmtree(outdated, ignore_errors=True)
        self.size = sum(one.size for one in self._files)

    @property
    def bytes_left(self) -> int:
        return self.size - sum(map(self._bytes_here, self._files))

    def check_has_weights(self) -> None:
        if not any(is_weights(one.path) for one in self._files):
            raise no_weights_error(self._repository)

    def fetch_config(self) -> None:
        for file in self._files:
            if file.path == "config.json":
                self._fetch(file, _Progress(self.size, self.size))

    def fetch_all(self) -> None:
        left, what = self.bytes_left, f"Downloading {self._repository} ({format_bytes(self.size)})"
        if left > 0.99 * self.size:
            _say(f"{what}. Only a smaller, converted copy is kept.")
        elif left:
            _say(f"{what}, of which {format_bytes(self.size - left)} is here from an earlier try.")
        progress = _Progress(self.size - left, self.size)
        for file in self._files:
            self._fetch(file, progress)

    def _fetch(self, file: RepoFile, progress: "_Progress") -> None:
        path, url = self.folder / file.path, hf_hub_url(self._repository, file.path, revision=self._commit)
        for _ in range(2):  # what an earlier try left may be damaged
            here = self._bytes_here(file)
            with asking_hub(self._repository, path, _IF_BROKEN_OFF), path.open("ab") as writing:
                writing.truncate(here)
                bar: Any = progress
                http_get(
                    url, writing, resume_size=here, headers=build_hf_headers(), expected_size=file.size, tqdm_class=bar
                )
            if not file.lfs or sha256(path) == file.lfs.sha256:
                return
            path.unlink()
            progress.update(-file.size)
        raise ModelError(f"cannot download the model {self._repository}: {file.path} came damaged twice")

    def _bytes_here(self, file: RepoFile) -> int:
        """Only a large file has a hash, which shows whether what was resumed is whole."""
        path = self.folder / file.path
        return size if file.lfs and path.exists() and (size := path.stat().st_size) <= file.size else 0


class _Progress:
    """Stands in for the client's bar, for all the files together."""

    def __init__(self, done: int, size: int) -> None:
        self._done, self._size = done, size
        self._first = self._shown = time.monotonic(), done

    def __call__(self, **_: Any) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, more: int) -> None:
        self._done, now = self._done + more, time.monotonic()
        seconds, share = now - self._shown[0], (self._done - self._shown[1]) / self._size
        is_due = seconds > _MOST_SECONDS or (seconds > _LEAST_SECONDS and share > _SHARE)
        if is_due and self._first[1] < self._done < self._size:
            left = (self._size - self._done) * (now - self._first[0]) / (self._done - self._first[1])
            _say(f"Downloaded {format_bytes(self._done)} of {format_bytes(self._size)}, {format_time_left(left)}")
            self._shown = now, self._done


def _say(line: str) -> None:
    """Not through the log, which a program that calls us seldom shows."""
    print(line, file=sys.stderr, flush=True)
