"""The examples in the README and in the Python manual run as they are written, and find what is there."""

import re
import shlex
import shutil
from datetime import datetime
from pathlib import Path

import pytest
import uvicorn
from filming import film
from lecture import film_lecture

from whenabouts.media.stills import read_stills

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/**/*.md"))]
COMMANDS = re.findall(r"(?:^    |&& )whenabouts (.*)", PAGES[0].read_text(), re.MULTILINE)
FIRST_MOMENTS = {
    "a cat": [(0, 4), (12, 16)],
    "a cat after a cup of coffee": [(12, 16)],
    "happy birthday": [(5, 7)],
    "mitochondria": [(0, 11)],
    "a rocket": [(16, 20)],
    "who came in?": [(6, 8), (6, 9)],
    "was there a cat today?": [(0, 4), (12, 16)],
}
SHOWN = {
    "index": "Only a quick pass was made",
    "serve": "http://127.0.0.1",
    "align": "0:20.0",
    "activity": "a person",
    "report": "1 person",
    "chapters": "Plate tectonics",
    "mcp": "stdio",
    "eval": "mIoU",
    "train": "my-model",
    "teach": "Rex is a cat",
    "reproduce": "7-small",
}


@pytest.fixture
def home(tmp_path, sample, monkeypatch):
    """Holds the files that the examples name."""
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    for name in ("holiday/a.mp4", "cooking.mp4", "sample.mp4", f"door/{datetime.now():%Y%m%d_%H%M%S}.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(sample, tmp_path / name)
    (tmp_path / "holiday/a.srt").write_text("1\n00:00:05,000 --> 00:00:07,000\nHappy birthday to you!\n")
    shutil.copy(PROJECT / "examples/steps.txt", tmp_path / "recipe.txt")
    shutil.copy(PROJECT / "examples/labels.csv", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.partition("  ")[0])
def test_a_readme_command_does_what_it_says(command, home, run, monkeypatch, request):
    if "porch.mp4" in command:
        room = request.getfixturevalue("shared") / "footage/room.mp4"
        pictures = read_stills(room, [at / 5 for at in range(60)], 384)
        film(Path("porch.mp4"), lambda time: pictures[round(5 * time)], range(60), rate=5)
    if "lecture.mp4" in command:
        film_lecture(Path("lecture.mp4"))
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, sockets: None)  # or it would never end
    monkeypatch.setattr("mcp.server.mcpserver.MCPServer.run", lambda server: print("stdio"))
    name, *arguments = shlex.split(command, comments=True)
    more = {"train": ["training.steps=1", "model.layers=1", "model.video.frames=2"], "find": ["--json"]}
    result = run(name, *arguments, *more.get(name, []))
    assert result.status == 0, result.err
    if name == "find":
        assert (round(result.rows[0]["start"]), round(result.rows[0]["end"])) in FIRST_MOMENTS[arguments[0]]
    else:
        assert SHOWN[name] in result.out + result.err
    for option in {"--export", "--out", "--picture"} & set(arguments):
        assert Path(arguments[arguments.index(option) + 1]).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_the_python_example_runs(home, capsys):
    exec(re.search(r"```python\n(.*?)```", (PROJECT / "docs/reference/python.md").read_text(), re.DOTALL)[1])
    assert "children play football not shown" in capsys.readouterr().out
