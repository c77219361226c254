"""An owner's questions, the report and the unusual, on real footage with dates."""

import re
import shutil
from datetime import date, datetime, timedelta
from statistics import fmean

import anyio
import pytest
from browsing import opened
from filming import film
from mcp import Client
from playwright.sync_api import expect
from serving import serving, wait_until_indexed
from support.camera_labels import camera_scores, read_rows

import whenabouts
from whenabouts.labels.label_store import LabelStore
from whenabouts.loading import load_pipeline
from whenabouts.media.stills import read_stills
from whenabouts.store.store import Store
from whenabouts.web.mcp import create_server
from whenabouts.web.searches import Searches
from whenabouts.web.served_videos import ServedVideos

DAYS = [date.today() - timedelta(days=back) for back in (4, 3, 2)]


@pytest.fixture(scope="module")
def made(shared, tmp_path_factory):
    """The hall has two visits each day at 09:00 and at 15:00, and one night at 02:00. A car passes the yard once."""
    folder, room = tmp_path_factory.mktemp("home"), shared / "footage/room.mp4"
    pictures = read_stills(room, [at / 5 for at in range(235)], 384)
    cars = read_stills(shared / "footage/cars.mp4", [at / 5 for at in range(60)], 384)
    visits = film(folder / "visits.mp4", lambda time: pictures[round(5 * time)], range(235), rate=5)
    empty = film(folder / "empty.mp4", lambda time: pictures[round(5 * time) % 20], range(60), rate=5)
    car = film(folder / "car.mp4", lambda time: cars[round(5 * time)], range(60), rate=5)
    files = [("hall", day, hour, visits) for day in DAYS for hour in ("09", "15")] + [("yard", DAYS[1], "15", car)]
    for camera, day, hour, source in files + [("hall", day, "02", visits if day == DAYS[2] else empty) for day in DAYS]:
        (folder / "home" / camera).mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / "home" / camera / f"{camera}_{day:%Y%m%d}_{hour}0000.mp4")
    whenabouts.index([folder / "home", room, shared / "footage/cars.mp4"], index_dir=folder / "index")
    return folder


@pytest.fixture
def home(made, index_dir):
    shutil.copytree(made / "index", index_dir, dirs_exist_ok=True)
    return made / "home"


def test_the_owner_s_questions_reach_their_figures(home, shared):
    rows = [row for row in read_rows(shared / "footage/questions.jsonl") if not re.search(r"\d:\d|pm", row["query"])]
    found = [(row, whenabouts.find(row["query"], row["path"], top=None if "count" in row else 30)) for row in rows]
    scores = camera_scores(found)
    assert min(fmean(scores[kind]) for kind in ("present", "tally", "absent")) > 0.9


@pytest.mark.parametrize(
    ("question", "answer", "number"),
    [
        ("how many customers came in?", r"14 people\. Searched .* with 8 gaps", 14),
        ("how many cars went past?", r"1 car\.", 1),
        ("when was the last time someone was here?", rf"Last at 15:00:2\d on {DAYS[2]}, for 2\d s\.", 1),
        ("who was the third person to come in?", rf"Third at 15:00:0\d on {DAYS[0]}\.", 1),
        ("when did the second car come in?", "There is no second: it happened only once", 0),
        ("was anyone here between 1 and 3am?", r"Yes, twice, first at 02:00:0\d and last at 02:00:2", 2),
        (f"how long was someone in the hall on {DAYS[0]}?", r"1 min \d+ s in all: 4 times of", 4),
        ("which day was busiest?", f"Busiest on \\w+, {DAYS[2]}, with 6 people", 6),
        ("which camera had the fewest people?", "Quietest at yard, with 0", 0),
        (
            f"was there a dog on {DAYS[0]}?",
            r"No\. Searched 1 min 46 s of 1 camera, with 4 gaps.* Nothing is from yard",
            0,
        ),
        ("did anyone leave to the left?", 'No. But "a person" is in view', 0),
        (f"did anyone come in after 10pm on {DAYS[1]}?", r"Yes, twice, first at 02:00", 2),
        (f"did anyone come in after 10pm on {DAYS[2]}?", "Cannot tell: nothing was recorded", 0),
        ("was the hall ever empty for more than 10 seconds?", "Yes, twice, first at 02:00:00", 2),
        ("did anyone come in today?", "Cannot tell: nothing was recorded today", 0),
        ("did a dog bark?", "Cannot tell: 10 of 10 videos have no sounds indexed", 0),
        ("did Dave come in?", 'Cannot answer "Dave".* ask "did someone come in\\?"', 0),
        ("did anyone come on 03/04/2026?", 'Cannot answer "on 03/04/2026".* may be', 0),
        ("was anyone in the vineyard?", 'Cannot answer "in the vineyard": no camera', 0),
        ("who came in within a minute of a car going past?", r"2 people\.", 2),
        ("who came in after a bus arrived?", 'Cannot tell: "a bus arrived" was not found', 0),
        ("anything unusual?", r"2 unusual events\.", 2),
    ],
)
def test_a_question_is_answered_in_words(home, question, answer, number):
    reply = whenabouts.ask(question, home)
    assert re.match(answer, reply.text) and len(reply.matches) == number
    assert reply.is_answered != reply.text.startswith("Cannot")


def test_each_part_can_be_taken_out(home):
    reply = whenabouts.ask("who stayed the longest in the hall after 2pm?", home)
    assert [(one.kind, one.without) for one in reply.understood] == [
        ("asks", "someone in the hall after 2pm"),
        ("which", "who stayed in the hall after 2pm?"),
        ("event", None),
        ("period", "who stayed the longest in the hall?"),
        ("camera", "who stayed the longest after 2pm?"),
    ]
    assert whenabouts.ask("a person", home) == whenabouts.Reply(
        None, tuple(whenabouts.find("a person", home)), more=True
    )


def test_the_command_answers_first_and_shows_who(home, run, monkeypatch, tmp_path):
    monkeypatch.setattr("whenabouts.cli.find.cache_folder", lambda: tmp_path)
    result = run("find", f"who came in on {DAYS[0]}?", home)
    assert result.out.startswith("4 people.") and len(result.out.splitlines()) == 5
    assert f"Read as: who · a person comes into view · on {DAYS[0]}" in result.err and (tmp_path / "who.png").exists()
    assert len(run("find", f"who came in on {DAYS[0]}?", home, "--json").rows) == 4


def test_the_report_has_the_visits_the_hours_the_gaps_and_the_unusual(home, run, tmp_path):
    out = tmp_path / "day.html"
    result = run("report", home, "--since", DAYS[2], "--until", DAYS[2], "--out", out)
    page = out.read_text()
    assert result.out.startswith("6 people, of which 2 unusual.") and page.count("data:image/jpeg") == 6 + 2
    assert "None came near that hour on 2 other days" in page and f"From 02:00 to 09:00 on {DAYS[2]}" in page
    assert re.findall(r'title="(\d\d):00: 2 ', page) == ["02", "09", "15"]
    assert run("report", home, "--out", out).status == 0  # an earlier report is replaced
    out.write_text("my notes")
    assert run("report", home, "--out", out).status == 2 and out.read_text() == "my notes"


def test_a_file_s_name_stays_text_in_the_report(home, tmp_path):
    video = shutil.copy(next(home.glob("yard/*")), tmp_path / "<img src=x>.mp4")
    assert whenabouts.report(video, out=tmp_path / "a.html").text.startswith("1 vehicle")
    assert "<img src=x" not in (tmp_path / "a.html").read_text()


def test_an_assistant_gets_the_answer_and_a_report(home, encoder, index_dir, tmp_path):
    store = Store(index_dir)
    searches = Searches(
        ServedVideos([home], store, encoder, {}),
        {"default": load_pipeline(store, lambda: encoder)},
        LabelStore(store.folder / "labels.jsonl"),
    )

    async def talk():
        async with Client(create_server(searches, tmp_path)) as client:
            found = await client.call_tool("search", {"query": "who left last?"})
            return found.structured_content, (await client.call_tool("report", {"camera": "hall"})).structured_content

    found, report = anyio.run(talk)
    assert found["answer"].startswith("Last at 15:00:4") and found["understood"][1]["meaning"] == "the last"
    assert datetime.fromisoformat(report["unusual"][0]["recorded_at"]).hour == 2 and report["path"].endswith(".html")


@pytest.mark.parametrize(
    ("query", "starts"),
    [
        ("the second time a cat", [12]),
        ("a cat for the first time", [0]),
        ("a cat after a cup of coffee, before a rocket", [12]),
        ("a cat before a cup of coffee, after a rocket", []),
        ("a cup of coffee before the second time a cat", [4]),
        ("a cat is shown between a cup of coffee and a rocket", [12]),
        ("a cat within two seconds of a rocket", [12]),
        ("a cat more than 8 seconds before a rocket", [0]),
        ("was there a cat within a minute of a giraffe?", []),
    ],
)
def test_chains_in_edited_video(sample, query, starts):
    assert [round(one.start) for one in whenabouts.find(query, sample)] == starts


def test_what_the_first_shot_shows_appears_with_it(sample):
    assert whenabouts.ask("when does the cat first appear?", sample).matches[0].start == 0
    assert whenabouts.ask("how many times does a cat appear?", sample).count == 2


def test_too_long_a_chain_is_refused(sample):
    with pytest.raises(whenabouts.InputError, match="at most 8 events"):
        whenabouts.find(" after ".join(["a cat jumps"] * 9), sample)


def test_the_page_shows_the_answer_its_chips_and_the_report(made, encoder, browser, tmp_path):
    shutil.copytree(made / "index", tmp_path / "index")
    with serving([made / "home"], tmp_path, encoder) as client:
        wait_until_indexed(client)
        found = client.get("/api/search", params={"q": "how long was a car there?"}).json()
        assert found["asks"] == "how long" and 2 < found["seconds"] < 6 and found["understood"][0]["kind"] == "asks"
        with opened(browser, str(client.base_url), tmp_path) as page:
            page.goto("/")
            page.get_by_role("searchbox").fill(f"did Dave come in on {DAYS[0]}?")
            page.keyboard.press("Enter")
            expect(page.locator("#answer")).to_contain_text('Cannot answer "Dave"')
            page.locator(".chip.unanswered button").click()
            expect(page.locator("#answer")).to_contain_text("Yes, 4 times")
            page.get_by_role("button", name=f"Ask without: on {DAYS[0]}").click()
            expect(page.locator("#answer")).to_contain_text("Yes, 14 times")
            page.get_by_role("button", name="Report").click()
            expect(page.frame_locator("#report").locator("#overview")).to_contain_text("14 people and 1 vehicle")
