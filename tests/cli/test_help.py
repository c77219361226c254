"""`--help` speaks the user's words, and not Python's."""

import re
import shlex

import pytest
import typer
from typer.testing import CliRunner

from whenabouts import cli
from whenabouts.cli.help_page import EXAMPLES

APP = cli.create_app()
COMMANDS = typer.main.get_command(APP).commands


def help_of(*command):
    result = CliRunner().invoke(APP, [*command, "--help"], prog_name="whenabouts")
    assert result.exit_code == 0
    return result.output


def sections(text):
    return dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE))


@pytest.mark.parametrize("name", COMMANDS)
def test_each_parameter_is_shown_with_its_help_and_no_type(name):
    shown = help_of(name)
    assert not re.search(r"<[a-zA-Z]|[{}]|default: \(", shown)
    rows = "".join(rows for title, rows in sections(shown).items() if title != "Examples")
    for one in COMMANDS[name].params:
        assert one.help and (one.metavar or one.is_flag)
        assert f"\n  {one.metavar if one.param_type_name == 'argument' else one.opts[0]}" in f"\n{rows}"


def test_the_options_of_find_are_grouped():
    shown = sections(help_of("find"))
    assert "--since WHEN" in shown["Where and when to look"] and "--sounds" in shown["Speech, text, sounds and photos"]
    assert "[default: score]" in shown["Options"]
    assert all(rows.count("\n  --") < 8 for rows in shown.values())
    assert shown["Examples"].splitlines() == [f"  whenabouts {one}" for one in EXAMPLES["find"]]


def test_the_list_of_commands_cuts_no_sentence_short():
    assert "..." not in sections(help_of())["Commands"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_are_accepted(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for steps in ("recipe.txt", "shots.txt"):
        (tmp_path / steps).touch()
    for example in EXAMPLES[name]:
        first, *arguments = shlex.split(example)
        assert first == name
        COMMANDS[name].make_context(name, arguments)
