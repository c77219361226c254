"""`scripts/test --quick` runs what `quick.txt` lists, and every run starts with the slowest files."""

from pathlib import Path

TESTS = Path(__file__).parents[1]
LISTED = [line.partition("::") for line in (TESTS / "quick.txt").read_text().splitlines()]


def test_all_that_it_lists_is_there():
    for name, _, test in LISTED:
        assert (path := TESTS.parent / name).exists()
        assert not test or f"def {test}(" in path.read_text(encoding="utf-8")


def test_the_slowest_files_are_there():
    names = (TESTS / "support/slowest_first.txt").read_text().split()
    assert [name for name in names if not (TESTS / name).is_file()] == []


def test_it_has_some_of_each_folder():
    assert {Path(name).parts[1] for name, *_ in LISTED} == {path.parent.name for path in TESTS.glob("*/test_*.py")}
