"""A source from another package, which only its entry point names, reaches every way in."""

import sys
from pathlib import Path

import pytest
from filming import BLUE, RED, film, plain
from serving import eventually, serving

import whenabouts
from whenabouts import Span
from whenabouts.sources.registry import registered


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(value):
        (about := tmp_path / "site/brightness-1.0.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text("Name: brightness\nVersion: 1.0\n")
        (about / "entry_points.txt").write_text(f"[whenabouts.sources]\nbrightness = {value}\n")
        monkeypatch.setattr(sys, "path", [*sys.path, str(about.parent), str(Path(__file__).parents[2] / "examples")])
        registered.cache_clear()

    yield install
    registered.cache_clear()


@pytest.fixture
def night(install, tmp_path):
    """Dark from 8 to 10 s, and red from 2 to 5 and from 12 to 15 s."""
    install("brightness_source:Brightness")
    return film(
        tmp_path / "a.mp4", lambda time: plain((0, 0, 0) if 8 <= time < 10 else RED if 2 <= time % 10 < 5 else BLUE)
    )


def test_the_commands(night, run, index_dir):
    assert (
        "a.mp4 has no brightness measured; --brightness adds" in run("find", "darkness", night, "--in", "measured").err
    )
    assert "Measuring a.mp4" in run("index", night, "--brightness").err
    (row,) = run("find", "darkness", night, "--in", "measured", "--json").rows
    assert (row["start"], row["end"], row["sources"], row["details"]) == (8, 10, ["measured"], {"measured": "dark"})
    assert run("status").status == run("prune", night).status == 0 and not list(index_dir.glob("tracks/*"))


def test_python_and_temporal_words(night):
    (found,) = whenabouts.find("a red screen after darkness", night, brightness=True)
    assert found.span.iou(Span(12, 15)) > 0.5 and found.context.iou(Span(8, 10)) > 0.8
    with pytest.raises(TypeError, match="loudness"):
        whenabouts.find("darkness", night, loudness=True)


def test_the_json_api(night, tmp_path, encoder):
    with serving([night], tmp_path, encoder, brightness=True) as client:
        (moment,) = eventually(lambda: client.get("/api/search?q=darkness&in=measured").json()["moments"])
        assert client.get("/api/library").json()["sources"][-1]["title"] == "Brightness"
    assert (moment["start"], moment["end"], moment["sources"]) == (8, 10, ["measured"])


@pytest.mark.parametrize(
    ("value", "cause"),
    [("no_such_module:Brightness", "No module named"), ("whenabouts.sources.text.source:TextSource", "has its name")],
)
def test_a_source_that_cannot_be_registered(value, cause, install, run):
    install(value)
    assert cause in run("status").err
