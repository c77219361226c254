"""A program written against any release keeps working. Never remove a line from `stored/public-surface.txt`."""

from public_surface import released, surface


def test_nothing_that_was_released_has_gone():
    assert len(released()) > 500
    assert sorted(released() - surface()) == []


def test_help_shows_no_type_beside_a_flag(run):
    for command in ([], ["find"], ["eval"]):
        shown = run(*command, "--help").out
        assert "--help" in shown and "<bool>" not in shown
