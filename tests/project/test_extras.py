"""A plain install does all that someone with footage does, and names the extra for the rest."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import Mock

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from whenabouts.core import extras

PROJECT = Path(__file__).parents[2]
OPTIONAL = sorted({module for modules in extras._MODULES.values() for module in modules})
PLAIN = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL})); from whenabouts.cli import main; main()"


@pytest.fixture
def plain(tmp_path, encoder, sample):
    def plain(*arguments):
        command = [sys.executable, "-c", PLAIN, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text("{}")
    (tmp_path / "features.h5").touch()
    (tmp_path / "labels.jsonl").write_text(json.dumps({"video": str(sample), "query": "a cat", "spans": [[0, 4]]}))
    return plain


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        ("train laptop labels=labels.jsonl --out new", "train"),
        ("find cat SAMPLE --model model", "train"),
        ("find cat SAMPLE --model maker/not-downloaded", "train"),
        ("find cat SAMPLE --enrich", "train"),
        ("serve SAMPLE --model model", "train"),
        ("eval labels.jsonl --features features.h5 --encoder google/siglip2-base-patch16-224", "train"),
        ("label labels.jsonl --out new.jsonl", "train"),
        ("index SAMPLE --runtime cuda", "gpu"),
        ("index SAMPLE --ray auto", "ray"),
    ],
)
def test_a_command_that_needs_an_extra_gives_the_line_at_once(arguments, extra, plain, sample):
    result = plain(*(sample if one == "SAMPLE" else one for one in arguments.split()))
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2 and line.endswith(extras.install_line(extra))


def test_what_needs_no_extra(plain):
    assert "laptop" in plain("recipes").stdout and "mIoU" in plain("eval", "labels.jsonl", "--report", "a.html").stdout


def test_only_the_research_modules_import_an_optional_library():
    modules = [
        ".".join(file.relative_to(PROJECT / "src").with_suffix("").parts).removesuffix(".__init__")
        for file in (PROJECT / "src").rglob("*.py")
    ]
    research = r"__main__|\.training|\.reproduction\.(?!papers)|\.models\.(?!vlm\.served)|\.pytorch\."
    imports = "; ".join(f"import {one}" for one in sorted(modules) if not re.search(research, one))
    subprocess.run([sys.executable, "-c", f"{PLAIN.partition('; from')[0]}; {imports}"], check=True)


GIT = {"url": "https://example.org/w.git", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.mark.skipif(os.name == "nt", reason="Windows quotes otherwise")
@pytest.mark.parametrize(
    ("mark", "installer", "expected"),
    [
        ("pyvenv.cfg", "pip", "'/my tools/python' -m pip install 'whenabouts[train]'"),
        ("pyvenv.cfg", "uv", "uv pip install --python '/my tools/python' 'whenabouts[train]'"),
        ("pipx_metadata.json", "pip", "pipx runpip whenabouts install 'whenabouts[train]'"),
        ("uv-receipt.toml", "uv", "uv tool install 'whenabouts[ray,train] @ git+https://example.org/w.git@v1'"),
    ],
)
def test_the_line_suits_how_it_was_installed(mark, installer, expected, tmp_path, monkeypatch):
    (tmp_path / "whenabouts").mkdir()
    (tmp_path / "whenabouts" / mark).write_text('[tool]\nrequirements = [{ name = "whenabouts", extras = ["ray"] }]')
    monkeypatch.setattr(extras, "sys", Mock(prefix=str(tmp_path / "whenabouts"), executable="/my tools/python"))
    files = {"INSTALLER": f"{installer}\n", "direct_url.json": json.dumps(GIT)}
    monkeypatch.setattr(extras, "distribution", lambda name: Mock(read_text=files.get))
    assert extras.install_line("train") == expected


def test_the_lock_file_meets_every_requirement():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    locked = re.findall(r"^([\w.-]+)==(\S+)", (PROJECT / "requirements.lock").read_text(), re.MULTILINE)
    for line in project["dependencies"] + [one for own in project["optional-dependencies"].values() for one in own]:
        name, wanted = canonicalize_name(Requirement(line).name), Requirement(line).specifier
        versions = [version for one, version in locked if one == name]
        assert name == "whenabouts" or any(map(wanted.contains, versions)), line
