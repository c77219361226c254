"""The docs show the figures that the benchmarks saved."""

import json
import re
import sys
from importlib import import_module

import pytest
import run as runner
from support import render, results


@pytest.mark.parametrize("page", render.PAGES, ids=lambda page: page.name)
def test_a_page_agrees_with_the_results(page):
    text = page.read_text(encoding="utf-8")
    assert text == render.rendered(text), "run `python benchmarks/run.py render`"


def test_each_result_stands_once_in_the_docs_and_names_its_benchmark():
    docs = "".join(page.read_text(encoding="utf-8") for page in render.PAGES if page.name != "README.md")
    files = sorted(results.FOLDER.glob("*.json"))
    shown = [found["choice"].partition(" | ")[0] for found in render.MARKED.finditer(docs)]
    assert sorted(shown) == sorted(file.stem for file in files)
    for file in files:
        result = json.loads(file.read_text(encoding="utf-8"))
        assert result["command"].split()[1] == "benchmarks/run.py"
        assert result["command"].split()[2] in runner.BENCHMARKS and result["processor"]
        assert {len(row) for row in result["rows"]} == {len(result["columns"])}


def test_a_run_reaches_the_page_without_the_paths_of_its_machine(tmp_path, monkeypatch):
    (tmp_path / "reels").mkdir()
    monkeypatch.setattr(
        sys, "argv", ["/home/me/quick_pass.py", str(tmp_path), str(tmp_path / "scratch"), "--jobs", "2"]
    )
    monkeypatch.setattr(results, "FOLDER", tmp_path)
    monkeypatch.setattr(render, "FOLDER", tmp_path)
    with results.table("speed", "Video", "Frames", "Seconds") as row:
        row("a.mp4", 3, 1.26)
    page = render.rendered("<!-- results: speed | Video | Seconds -->\n| a.mp4 | 9.9 |\n<!-- end -->")
    assert "| Video | Seconds |\n|---|---|\n| a.mp4 | 1.3 |\n" in page and "9.9" not in page
    assert re.search(r"From `python benchmarks/run.py quick-pass SETS FOLDER --jobs 2`, on \d+ cores of \w", page)


@pytest.mark.parametrize("name", runner.BENCHMARKS)
def test_a_benchmark_imports_and_says_how_to_run_it(name, capsys):
    file = runner.BENCHMARKS[name]
    assert import_module(f"{file.parent.name}.{file.stem}")
    assert runner.main(name, "--help") == 0
    assert f"python benchmarks/run.py {name} " in capsys.readouterr().out


def test_the_runner_lists_the_benchmarks_and_refuses_a_wrong_call(capsys):
    assert runner.main() == 0
    listed = capsys.readouterr().out
    assert all(f"  {name} " in listed for name in runner.BENCHMARKS)
    assert runner.main("nothing") == runner.main("sets") == 2
    assert "run.py sets SETS" in capsys.readouterr().err


def test_fitting_finds_the_constants_of_a_group_in_both_modules():
    from fit.fit_constants import combining, constants_in, shots

    assert all(map(constants_in, ("curve", "spans", "boundaries", "uncut", "steps")))
    temporal = constants_in("temporal")
    assert (temporal["NEAR_SECONDS"], temporal["WHILE_MARGIN"]) == (combining, shots)
    assert "JUMP_PRIORS" not in temporal


def test_the_scores_of_counts_and_rankings():
    from accuracy.sets import average_precision, count_agreement

    assert [count_agreement(*pair) for pair in ((0, 0), (2, 0), (3, 4), (4, 3))] == [1, 0, 0.75, 0.75]
    assert average_precision(["a", "b", "c", "d"], ["a", "d"]) == 0.75


def test_the_scores_of_keywords_pass_over_doubtful_clips(tmp_path):
    from accuracy.clip_library import keyword_figures

    rows = ("dog", ["a"], ["d"]), ("cat", ["c"], []), ("giraffe", [], [])
    lines = (json.dumps({"query": query, "videos": right, "doubtful": doubtful}) for query, right, doubtful in rows)
    (tmp_path / "keywords.jsonl").write_text("\n".join(lines))
    shown = {("dog", None): "abcd", ("cat", None): "c", ("cat", "dog"): "c", ("giraffe with no people", None): "b"}
    assert keyword_figures(tmp_path, lambda *asked: shown.get(asked, "")) == [75, 50, 100, 0]
