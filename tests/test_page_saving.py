"""The page loses nothing: no label, no collected moment, and not the place where the user was."""

import json
import re
import shutil
from pathlib import Path

import pytest
from browsing import drag_end, opened, saved_labels, tab
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

FIRST_CAT, SECOND_CAT = "0:00.0 \u2013 0:03.9", "0:11.9 \u2013 0:15.9"


@pytest.fixture(scope="module")
def server(tmp_path_factory, sample, base, encoder):
    folder = tmp_path_factory.mktemp("served")
    with serving([Path(shutil.copy(one, folder)) for one in (sample, base)], folder, encoder) as client:
        client.folder, client.videos = folder, wait_until_indexed(client)
        yield client


@pytest.fixture
def page(browser, server):
    with opened(browser, str(server.base_url), server.folder) as page:
        yield show_cats(page)


def show_cats(page, query="a cat"):
    page.goto(f"/?q={query}&sort=time")
    expect(page.locator("#curve")).to_have_attribute("d", re.compile("M"))
    return page


def spans(server):
    return [[pytest.approx(span, abs=0.1) for span in row["spans"]] for row in saved_labels(server.folder)]


def write_labels(server, *rows):
    lines = (json.dumps({"video": "sample.mp4"} | row) + "\n" for row in rows)
    (server.folder / "labels.jsonl").write_text("".join(lines))


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(button).click()
    return Path(download.value.path()).read_text()


def test_two_occurrences_that_are_marked_in_one_player_are_both_kept(page, server):
    for number in (1, 2):
        page.keyboard.press("a")
        page.keyboard.press("c")
        expect(page.locator("#labels-count, #collection-count")).to_have_text([str(number)] * 2)
        if number == 1:
            drag_end(page, "end", 12)
            drag_end(page, "start", 12)
    assert spans(server) == [[[0, 3.9], [12, 15.9]]]
    collected = server.get("/api/collection").json()["moments"]
    assert [round(one[end]) for one in collected for end in ("start", "end")] == [0, 4, 12, 16]


@pytest.mark.parametrize(
    ("button", "words"), [("#accept", "Accepted"), ("#collect", "Collected"), ("#sound", "Unmute")]
)
def test_space_plays_after_a_click(page, button, words):
    page.locator(button).click()
    expect(page.locator(button)).to_contain_text(words)
    page.keyboard.press("Space")
    expect(page.locator("video")).to_have_js_property("paused", False)
    expect(page.locator(button)).to_contain_text(words)


def test_a_double_click_is_one_action_and_can_be_undone(page):
    for card in page.locator("#moments .card").all():
        card.click()
        for button in ("#accept", "#collect"):
            page.locator(button).dblclick(delay=60)
            expect(page.locator(button)).to_contain_text("✓")
    for view in ("labels", "collection"):
        tab(page, view)
        rows = page.locator(f"#{view} .item")
        expect(rows).to_have_count(2)
        before = rows.all_text_contents()
        rows.first.get_by_label("Remove").dblclick(delay=100)
        expect(rows).to_have_text(before[1:])
        page.locator("#toast").get_by_role("button", name="Undo").click()
        expect(rows).to_have_text(before)
    page.keyboard.press("Control+z")
    expect(page.locator("#collection .item")).to_have_count(1)


def test_dragged_ends_are_what_is_downloaded(page):
    page.locator("#collect").click()
    expect(page.locator("#collect")).to_contain_text("Collected")
    drag_end(page, "end", -2)
    tab(page, "collection")
    page.get_by_label("Format").select_option("json")
    assert [round(one["end"]) for one in json.loads(downloaded(page, "#download"))] == [2]

    tab(page, "chapters")
    page.locator("#steps-video").select_option(label="sample.mp4")
    page.get_by_label("Steps").fill("a cup of coffee\na rocket")
    page.get_by_role("button", name="Find chapters").click()
    expect(page.locator("#span")).to_contain_text("0:03.9")
    drag_end(page, "start", 2.5)
    page.locator("#chapters .item").last.click()
    page.reload()
    assert "0:06 a cup of coffee" in downloaded(page, "#download-chapters")


def test_a_corrected_label_keeps_its_context(page, server):
    write_labels(server, {"query": "a cat after an astronaut", "spans": [[12, 16]], "context": [8, 12], "note": "mine"})
    page.goto("/?view=labels")
    page.locator("#labels .item").click()
    drag_end(page, "end", -1)
    page.get_by_role("button", name="Accept as a correction").click()
    expect(page.locator("#accept")).to_contain_text("Accepted")
    (row,) = saved_labels(server.folder)
    assert (spans(server), row["context"], row["note"]) == ([[[12, 15]]], [8, 12], "mine")


def test_one_label_that_is_corrected_twice_stays_one(page, server):
    page.keyboard.press("a")
    expect(page.locator("#accept")).to_contain_text("Accepted")
    other = show_cats(page.context.new_page())
    expect(other.locator("#accept")).to_contain_text("Accepted")
    drag_end(other, "start", 1)
    drag_end(page, "end", -2)
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Corrected")
    other.keyboard.press("a")
    expect(other.locator("#toast")).to_contain_text("changed or removed from elsewhere")
    assert spans(server) == [[[0, 1.9]]]

    show_cats(page).locator("#accept", has_text="correction").click()
    expect(page.locator("#accept")).to_contain_text("Accepted")
    assert spans(server) == [[[0, 3.9]]]


def test_the_chosen_moment_and_the_chapters_have_an_address(page):
    page.goto("/?q=a+cat&min_score=0&top=2")
    second = page.locator("#moments .card").nth(1)
    second.click()
    chosen = second.locator(".times").text_content()

    def go_back():
        page.get_by_role("button", name="More like this").click()
        expect(page.locator("#summary")).to_contain_text("like")
        page.go_back()

    for leave in (page.reload, go_back, page.get_by_role("button", name="Show more").click):
        leave()
        expect(second).to_have_attribute("aria-current", "true")
        expect(page.locator("#span")).to_have_text(chosen)

    tab(page, "chapters")
    page.get_by_label("Steps").fill("a cup of coffee\na rocket")
    page.reload()
    page.locator("#steps-video").select_option(label="sample.mp4")
    page.get_by_role("button", name="Find chapters").click()
    page.locator("#chapters .item").last.click()
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_label("Steps")).to_have_value("a cup of coffee\na rocket")
    expect(other.locator("#stage-query")).to_have_text("a rocket")


def test_the_lines_of_one_event_are_one_entry(page, server):
    write_labels(server, {"query": "A cat", "spans": [[1, 2]]}, {"query": "a cat", "spans": [[13, 14], [1, 2]]})
    assert [one["spans"] for one in server.get("/api/labels").json()] == [[[1, 2], [13, 14]]]
    show_cats(page, "a CAT").get_by_role("button", name="Not in this video").click()
    expect(page.locator("#toast")).to_contain_text("has a saved moment")
    tab(page, "labels")
    page.locator("#labels .item", has_text="0:01.0").get_by_label("Remove").click()
    expect(page.locator("#labels .item")).to_contain_text(["0:13.0"])
    assert spans(server) == [[[13, 14]]]


def test_the_collection_that_a_browser_holds_moves_to_the_server(page, server, browser):
    held = [
        {"video": one, "query": "old", "start": 1, "end": 2, "score": 1} for one in (server.videos["b.mp4"]["id"], "x")
    ]
    page.evaluate("(held) => localStorage.setItem('whenabouts-collection-1', held)", json.dumps(held))
    page.reload()
    page.wait_for_function("() => JSON.parse(localStorage.getItem('whenabouts-collection-1')).length === 1")
    with browser.new_page() as elsewhere:
        elsewhere.goto(f"{server.base_url}/?view=collection")
        expect(elsewhere.locator("#collection .item")).to_contain_text(["old"])


def test_the_focus_stays_when_a_list_is_drawn_again(page):
    for key in "cjc":
        page.keyboard.press(key)
    tab(page, "collection")
    rows = page.locator("#collection .item")
    expect(rows).to_contain_text([FIRST_CAT, SECOND_CAT])
    rows.last.get_by_label("Move up").press("Enter")
    expect(rows).to_contain_text([SECOND_CAT, FIRST_CAT])
    expect(rows.first.get_by_label("Move up")).to_be_focused()
    rows.first.get_by_label("Remove").press("Enter")
    expect(rows).to_have_count(1)
    expect(rows.first.get_by_label("Remove")).to_be_focused()
