"""The docs show the figures that the benchmarks saved."""

import json
import re
import sys

import pytest
import render
import results


@pytest.mark.parametrize("page", render.PAGES, ids=lambda page: page.name)
def test_a_page_agrees_with_the_results(page):
    text = page.read_text(encoding="utf-8")
    assert text == render.rendered(text), "run `python benchmarks/render.py`"


def test_each_result_stands_once_in_the_docs_and_names_its_script():
    docs = "".join(page.read_text(encoding="utf-8") for page in render.PAGES if page.name != "README.md")
    files = sorted(results.FOLDER.glob("*.json"))
    assert sorted(found["choice"] for found in render.MARKED.finditer(docs)) == sorted(file.stem for file in files)
    for file in files:
        result = json.loads(file.read_text(encoding="utf-8"))
        assert (render.PROJECT / result["command"].split()[1]).is_file() and result["processor"]
        assert {len(row) for row in result["rows"]} == {len(result["columns"])}


def test_a_run_reaches_the_page_without_the_paths_of_its_machine(tmp_path, monkeypatch):
    (tmp_path / "reels").mkdir()
    monkeypatch.setattr(sys, "argv", ["/home/me/speed.py", str(tmp_path), str(tmp_path / "scratch"), "--jobs", "2"])
    monkeypatch.setattr(results, "FOLDER", tmp_path)
    monkeypatch.setattr(render, "FOLDER", tmp_path)
    with results.table("speed", "Video", "Frames", "Seconds") as row:
        row("a.mp4", 3, 1.26)
    page = render.rendered("<!-- results: speed | Video | Seconds -->\n| a.mp4 | 9.9 |\n<!-- end -->")
    assert "| Video | Seconds |\n| --- | --- |\n| a.mp4 | 1.3 |\n" in page and "9.9" not in page
    assert re.search(r"From `python benchmarks/speed.py SETS FOLDER --jobs 2`, on \d+ cores of \w", page)
