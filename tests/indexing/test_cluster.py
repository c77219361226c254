"""`--ray`, on two nodes on loopback."""

import json
import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import numpy as np
import pytest
from filming import WHITE, film, plain
from huggingface_hub.constants import HF_HOME
from mock_captioner import describing
from mock_server import chatting

from whenabouts import VideoError
from whenabouts.core.cluster import spread
from whenabouts.encoders.cache import cache_folder
from whenabouts.store.track_file import read_track


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # without it, the head asks cloud metadata addresses
    settings = {
        "WHENABOUTS_CACHE": cache_folder(),
        "HF_HOME": HF_HOME,
        "HOME": home,
        "RAY_USAGE_STATS_ENABLED": 0,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": 0,  # loopback only
    }
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as short_folder:
        for name, value in (settings | {"RAY_TMPDIR": short_folder}).items():
            patch.setenv(name, str(value))
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100_000_000}
        nodes = Cluster(True, head_node_args=node | {"include_dashboard": False})
        nodes.add_node(**node)
        yield nodes.address
        nodes.shutdown()


@pytest.fixture
def labels(video, tmp_path):
    film(tmp_path / "white.mp4", lambda time: plain(WHITE), range(60))
    (tmp_path / "broken.mp4").write_bytes(video.read_bytes()[:2000])
    spans = {"b.mp4": [12, 15], "broken.mp4": [0, 1], "white.mp4": [0, 2]}
    rows = [{"video": name, "query": "a screen glows", "spans": [span]} for name, span in spans.items()]
    (path := tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


def test_index_and_eval_give_what_one_process_does_and_lose_only_the_corrupt_video(cluster, run, labels, monkeypatch):
    monkeypatch.chdir(labels.parent)
    tracks, saved = [], []
    for index, options in (("one", ()), ("many", ("--ray", cluster))):
        result = run("index", ".", "--index", index, *options)
        assert (result.status, result.out) == (2, "Indexed 2 new videos (0:22.0); 1 failed.\n")
        assert result.err.count("error: ") == 1 and "broken.mp4: unreadable" in result.err
        tracks.append(np.concatenate([read_track(file).vectors for file in sorted(Path(index).glob("tracks/*"))]))
        run("eval", "labels.jsonl", "--index", index, "--save", f"{index}.jsonl", *options)
        saved.append(
            [row["spans"] for row in map(json.loads, Path(f"{index}.jsonl").read_text().splitlines()) if "spans" in row]
        )
    assert np.array_equal(*tracks)
    assert saved[0] == saved[1] and sum(map(bool, saved[0])) == 2

    shutil.move("broken.mp4", "broken.txt")
    assert run("index", ".", "--index", "many", "--ray", cluster).out == "Indexed 0 new videos; 2 already indexed.\n"


def test_label_gives_what_one_process_does(cluster, run, labels):
    outs = labels.with_name("one.jsonl"), labels.with_name("many.jsonl")
    with chatting(describing) as server:
        for out, options in zip(outs, ((), ("--ray", cluster)), strict=True):
            result = run("label", labels, "--out", out, "--captioner", server.name, "--verifier", server.name, *options)
            assert "broken.mp4" in result.err
    assert outs[0].read_text() == outs[1].read_text() and "red screen glows" in outs[0].read_text()


def test_a_killed_worker_loses_nothing_and_a_video_that_always_kills_it_loses_only_itself(cluster, tmp_path):
    def start():
        def work(name):
            if name == "fatal" or (name == "once" and not (tmp_path / "killed").exists()):
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return name.upper()

        return work

    results = dict(spread(cluster, start, {name: name for name in ("once", "a", "fatal", "b", "c")}))
    assert isinstance(results.pop("fatal"), VideoError)
    assert results == {"once": "ONCE", "a": "A", "b": "B", "c": "C"}


def test_a_wrong_address_is_refused_at_once(run, video):
    assert "HOST:PORT" in run("index", video, "--ray", "ray://head:10001").err
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "no Ray cluster answers" in run("index", video, "--ray", f"127.0.0.1:{unheard.getsockname()[1]}").err
