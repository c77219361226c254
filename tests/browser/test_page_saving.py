"""The page loses nothing: no label, no collected moment, and not the place where the user was."""

import json
import shutil
from pathlib import Path

import pytest
from browsing import PHONE, downloaded, drag_end, held, opened, saved_labels, saved_spans, show_cats, tab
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


def write_labels(server, *rows):
    lines = (json.dumps({"video": "sample.mp4"} | row) + "\n" for row in rows)
    (server.folder / "labels.jsonl").write_text("".join(lines))


def test_two_occurrences_that_are_marked_in_one_player_are_both_kept(page, server):
    for number in (1, 2):
        page.keyboard.press("a")
        page.keyboard.press("c")
        expect(page.locator("#labels-count, #collection-count")).to_have_text([str(number)] * 2)
        if number == 1:
            drag_end(page, "end", 12)
            drag_end(page, "start", 12)
    assert saved_spans(server.folder) == [[[0, 3.9], [12, 15.9]]]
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
    assert (saved_spans(server.folder), row["context"], row["note"]) == ([[[12, 15]]], [8, 12], "mine")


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
    assert saved_spans(server.folder) == [[[0, 1.9]]]

    expect(show_cats(page).locator("#span")).to_contain_text("0:01.9")  # the search gives it as it was accepted
    drag_end(page, "end", 2)
    page.locator("#accept", has_text="correction").click()
    expect(page.locator("#accept")).to_contain_text("Accepted")
    assert saved_spans(server.folder) == [[[0, 3.9]]]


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
    expect(page.locator("#labels .item")).to_have_count(1)
    expect(page.locator("#labels .item")).to_contain_text(["0:13.0"])
    assert saved_spans(server.folder) == [[[13, 14]]]


def test_the_collection_that_a_browser_holds_moves_to_the_server(page, server, browser):
    old = [
        {"video": one, "query": "old", "start": 1, "end": 2, "score": 1} for one in (server.videos["b.mp4"]["id"], "x")
    ]
    page.evaluate("(held) => localStorage.setItem('whenabouts-collection-1', held)", json.dumps(old))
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


def find_chapters(page, steps="a cup of coffee\na rocket"):
    page.locator("#steps-video").select_option(label="sample.mp4")
    page.get_by_label("Steps").fill(steps)
    page.get_by_role("button", name="Find chapters").click()


def collected_spans(server):
    return [[round(one["start"]), round(one["end"])] for one in server.get("/api/collection").json()["moments"]]


def test_the_search_s_moment_is_not_on_the_stage_while_chapters_are_looked_for(page):
    tab(page, "chapters")
    with held(page, "**/api/align*"):
        find_chapters(page)
        expect(page.locator("#chapters-note")).to_contain_text("Looking")
        assert page.locator("#stage").is_hidden()
    expect(page.locator("#stage-query")).to_have_text("a cup of coffee")
    assert downloaded(page, "#download-chapters") == "0:00 Start\n0:04 a cup of coffee\n0:16 a rocket\n"


def test_on_a_phone_next_follows_accept(browser, server):
    with opened(browser, str(server.base_url), server.folder, viewport=PHONE, has_touch=True) as page:
        show_cats(page).locator("#moments .card").first.tap()
        page.locator("#accept").tap()
        expect(page.locator("#toast")).to_be_visible()
        under_the_middle = """(all) => all.filter((one) => one.offsetParent).filter((one) => {
            const { x, y, width, height } = one.getBoundingClientRect();
            return document.elementFromPoint(x + width / 2, y + height / 2)?.closest("#toast");
        }).length"""
        assert page.locator("#stage button").evaluate_all(under_the_middle) == 0
        box = page.locator("#next").bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator("#span")).to_have_text(SECOND_CAT)
        assert saved_spans(server.folder) == [[[0, 3.9]]]
        page.locator("#stage-undo").tap()
        expect(page.locator("#labels-count")).to_have_text("")


@pytest.mark.parametrize("steps", ["a cup of coffee\na rocket", ""])
def test_a_chapter_s_moved_end_is_kept_and_undone_alone(steps, page, server, browser):
    page.keyboard.press("a")
    tab(page, "chapters")
    find_chapters(page, steps)
    first = page.locator("#chapters .item").first
    first.click()
    found = first.locator(".name").text_content()
    drag_end(page, "start", 2)
    expect(page.locator("#toast")).to_contain_text("Moved the chapter")
    moved = first.locator(".name").text_content()
    page.go_back()
    find_chapters(page, steps and f"{steps}\na cat")
    expect(first.locator(".name")).to_have_text(moved)
    with browser.new_page() as elsewhere:
        elsewhere.goto(f"{server.base_url}/?view=chapters")
        elsewhere.locator("#kept-chapters button").click()
        expect(elsewhere.locator("#chapters .item").first).to_contain_text(moved)

    first.get_by_label("Put it back").click()
    expect(first.locator(".name")).to_have_text(found)
    for expected in (moved, found):
        page.locator("#undo").click()
        expect(first.locator(".name")).to_have_text(expected)
    assert moved != found and saved_spans(server.folder) == [[[0, 3.9]]]


def test_undo_after_dragging_a_result_takes_back_that_drag(page, server):
    page.keyboard.press("a")
    drag_end(page, "end", 2)
    page.keyboard.press("u")
    expect(page.locator("#span")).to_have_text(FIRST_CAT)
    assert saved_spans(server.folder) == [[[0, 3.9]]]


@pytest.mark.parametrize("arrives", [False, True])
def test_an_undo_that_fails_is_the_next_undo_too(arrives, page, server):
    for key in "ac":
        page.keyboard.press(key)
    expect(page.locator("#collection-count")).to_have_text("1")
    page.route("**/api/undo/*", lambda route: (arrives and route.fetch(), route.abort()))
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Not undone")
    page.unroute("**/api/undo/*")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("Undone: Collected")
    assert (collected_spans(server), saved_spans(server.folder)) == ([], [[[0, 3.9]]])


def test_an_undo_that_can_never_succeed_is_passed_over_only_when_asked(page, server):
    for key in "ca":
        page.keyboard.press(key)
    expect(page.locator("#labels-count")).to_have_text("1")
    write_labels(server, {"query": "a cat", "spans": [[1, 2]]})
    for key in "uu":
        page.keyboard.press(key)
    page.wait_for_load_state("networkidle")
    page.get_by_role("button", name="Skip it").click()
    assert collected_spans(server) == [[0, 4]]
    page.keyboard.press("u")
    expect(page.locator("#collection-count")).to_have_text("")


@pytest.mark.parametrize("is_labelled", [True, False])
def test_a_label_from_another_tab_is_a_conflict_even_after_switching_back(is_labelled, page, server):
    if is_labelled:
        page.keyboard.press("a")
        expect(page.locator("#accept")).to_contain_text("Accepted")
    drag_end(page, "start", 0.5)
    write_labels(server, {"query": "a cat", "spans": [[0, 3]]})
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#saved-as")).to_contain_text("0:03.0")
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_have_class("wrong")
    assert saved_spans(server.folder) == [[[0, 3]]]
    page.keyboard.press("a")  # now it is known
    expect(page.locator("#accept")).to_contain_text("Accepted")
    assert saved_spans(server.folder) == [[[0.5, 3.9]]]


def test_a_download_has_what_another_device_changed_and_is_named_for_its_query(page, server):
    page.keyboard.press("c")
    tab(page, "collection")
    page.get_by_label("Format").select_option("json")
    page.wait_for_timeout(200)  # for the list that a change of view reads
    (moment,) = server.get("/api/collection").json()["moments"]
    server.post(f"/api/collection/{moment['id']}/ends", json={"start": 1, "end": 2}).raise_for_status()
    with page.expect_download() as download:
        page.locator("#download").click()
    assert download.value.suggested_filename == "a cat.json"
    assert [(one["start"], one["end"]) for one in json.loads(Path(download.value.path()).read_text())] == [(1, 2)]


def test_what_is_done_while_a_save_is_slow_is_kept(page, server):
    with held(page, "**/api/labels*"):
        for key in "ac":
            page.keyboard.press(key)
        drag_end(page, "end", -2)
        for key in "aj":
            page.keyboard.press(key)
        expect(page.locator("#span")).to_have_text(SECOND_CAT)
    expect(page.locator("#toast")).to_contain_text("Corrected")
    assert (saved_spans(server.folder), collected_spans(server)) == ([[[0, 1.9]]], [[0, 2]])

    tab(page, "collection")
    with held(page, "**/ends*"):
        for end, seconds in (("end", 4), ("start", 1)):
            page.locator("#collection .item").click()
            drag_end(page, end, seconds)
            tab(page, "moments")
            page.locator("#moments .card").last.click()
            tab(page, "collection")
    page.get_by_label("Format").select_option("json")
    assert [(round(one["start"]), round(one["end"])) for one in json.loads(downloaded(page, "#download"))] == [(1, 6)]


def test_the_end_that_was_not_dragged_still_moves_onto_its_cut(page):
    page.keyboard.press("j")
    drag_end(page, "end", -1.5)
    page.keyboard.press("c")
    tab(page, "collection")
    page.get_by_label("Format").select_option("otio")
    used = json.loads(downloaded(page, "#download"))["tracks"]["children"][0]["children"][0]["source_range"]
    start, length = (used[name]["value"] / used[name]["rate"] for name in ("start_time", "duration"))
    assert start == 12 and length == pytest.approx(2.45, abs=0.1)
