"""Generated bad input: damaged files, and requests made from the API's own schema."""

import subprocess
import sys
from pathlib import Path

import pytest
from filming import BLUE, film, plain
from serving import serving, wait_until_indexed

PROJECT = Path(__file__).parents[2]


def test_damaged_videos_labels_and_index_files_give_no_crash_hang_or_traceback(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHMARK_RESULTS", str(tmp_path))
    command = [sys.executable, PROJECT / "benchmarks/run.py", "damage", "40"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "| Index | 0 | 10 |" in result.stdout


def test_the_api_keeps_to_its_schema(video, tmp_path, encoder):
    with serving([video], tmp_path, encoder) as client:
        id_ = wait_until_indexed(client)["b.mp4"]["id"]
        (tmp_path / "schemathesis.toml").write_text(f'[parameters]\nvideo = "{id_}"\n"body.video" = "{id_}"\n')
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        options = f"--checks={checks} --phases=fuzzing --max-examples=8 --generation-deterministic".split()
        program = Path(sys.executable).with_name("schemathesis")
        command = [program, "run", f"{client.base_url}/openapi.json", *options]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("size", [(16400, 16), (16, 16400)])
def test_a_picture_past_the_size_limit_is_refused(size, tmp_path, run):
    path = film(tmp_path / "huge.mkv", lambda time: plain(BLUE, size), range(2), codec="ffv1", options={"g": "1"})
    result = run("index", path)
    assert result.status == 2 and "limit of 16,384" in result.err
