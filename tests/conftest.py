import gc
import json
import os
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from filming import film
from hypothesis import settings
from known_vectors import each_encoded_once

from whenabouts import cli
from whenabouts.loading import load_encoder

PROJECT = Path(__file__).parents[1]
SLOWEST_FIRST = [PROJECT / "tests" / name for name in (PROJECT / "tests/support/slowest_first.txt").read_text().split()]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # by default, going through PyTorch's and transformers' objects takes a sixth of their import


def pytest_xdist_setupnodes():
    """A core for each worker. It is set before they start, since NumPy reads it as it is imported."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """The workers take a file at a time. With the short ones last, they finish together."""
    places = {path: place for place, path in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


def pytest_collection_finish():
    gc.freeze()  # what was imported stays


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def index_dir(tmp_path_factory, monkeypatch):
    """Every test has an index of its own. Converted models are shared, in the user's cache."""
    folder = tmp_path_factory.mktemp("index")
    monkeypatch.setenv("WHENABOUTS_INDEX", str(folder))
    monkeypatch.setattr("whenabouts.store.catalog.cache_folder", tmp_path_factory.getbasetemp)
    monkeypatch.setattr("whenabouts.store.store._opened", set())
    for name in ("WHENABOUTS_ENCODER", "WHENABOUTS_RUNTIME", "WHENABOUTS_SOUND_MODEL", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_folder_for_hypothesis(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(tmp_path_factory.mktemp("hypothesis")))
        yield


@pytest.fixture(scope="session")
def encoder():
    return load_encoder("google/siglip2-base-patch16-224", "auto")


@pytest.fixture(scope="session", autouse=True)
def _each_picture_and_sentence_is_encoded_once(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    of_this_run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with each_encoded_once(of_this_run / "vectors.sqlite"):
        yield


@pytest.fixture
def run(encoder, capsys, monkeypatch):
    """Runs the command in this process, where the model is already loaded."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["whenabouts", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main()
        result = Result(stop.value.code or 0, *capsys.readouterr())
        assert "Traceback" not in result.err, result.err
        return result

    return run


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """20 s of blue, red from 12 to 15 s, with keyframes at 0 and 10 s and no sound."""
    return film(tmp_path_factory.mktemp("base") / "b.mp4")


@pytest.fixture
def video(base, tmp_path):
    """A copy of `base` that a test may move or change."""
    return Path(shutil.copy(base, tmp_path / "b.mp4"))


@pytest.fixture
def in_berlin():
    """A zone that is not UTC, and has summer time."""
    if not hasattr(time, "tzset"):
        pytest.skip("this system cannot change a process's time zone")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(scope="module")
def browser():
    from browsing import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def sample():
    return PROJECT / "examples/sample.mp4"


@pytest.fixture(scope="session")
def shared():
    folder = PROJECT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared, whose files may not be passed on with the project")
    return folder


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The folder of a small generated world. Its recipe is `world.yaml`."""
    from world.build import build
    from world_parts import FOLDER

    folder = shutil.copytree(FOLDER, tmp_path_factory.mktemp("world"), dirs_exist_ok=True)
    return build(folder, training_videos=150, test_videos=15).parent


@pytest.fixture(scope="session", autouse=True)
def _files_settle_quickly():
    """The tests serve files that they have only just written."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("whenabouts.indexing.folder_watcher.SETTLE_SECONDS", 0.3)
        yield
