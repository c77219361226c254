"""The page, in a real Chromium."""

import json
import re
from pathlib import Path

import pytest
from browsing import drag_end, opened, saved_labels, tab
from filming import remux, retake
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

from whenabouts import Answer, Moment, Span
from whenabouts.core.jpeg import as_jpeg
from whenabouts.media.stills import read_stills

MARKUP = "<img src=x onerror=document.title=1>"


class Enriching:
    def ground(self, video, request):
        return [Answer((Moment(Span(1, 2), 0.9, enriched=MARKUP),))]


@pytest.fixture(scope="module")
def server(tmp_path_factory, sample, base, encoder):
    folder = tmp_path_factory.mktemp("served")
    mkv = remux(
        retake(folder / "take.mp4", 0), folder / "other.mkv", metadata={"creation_time": "2026-03-01T02:00:00Z"}
    )
    (folder / "broken.mp4").write_text("no video")
    videos = [sample, remux(base, folder / f"{MARKUP}.ts", format="mpegts"), mkv, folder / "broken.mp4"]
    with serving(videos, folder, encoder, {"mine": Enriching()}) as client:
        wait_until_indexed(client)
        yield str(client.base_url), folder


@pytest.fixture
def page(browser, server):
    with opened(browser, *server) as page:
        yield page


def search(page, query):
    page.goto("/")
    page.get_by_label("Grounder").select_option("default")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


def test_a_search_has_an_address_and_the_player_jumps_to_its_moment(page):
    search(page, "a cat after an astronaut")
    expect(page.locator("#moments .card").first).to_contain_text("0:11.9 \u2013 0:15.9")
    expect(page.locator("#moments img").first).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#bands .context")).to_be_visible()
    expect(page.locator("#curve")).not_to_have_attribute("d", "")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("a cat after an astronaut")
    expect(page.locator("#clock")).to_contain_text("0:12.1")

    page.keyboard.press("m")
    expect(page.locator("#moments .card").first).to_contain_text("0:00.0 \u2013 0:03.9")
    page.go_back()
    expect(page.locator("#span")).to_contain_text("0:11.9")


def test_ends_are_dragged_and_two_tabs_save_labels(page, server):
    other = page.context.new_page()
    search(other, "a rocket")
    search(page, "a cat")
    page.locator("#moments .card", has_text="0:11.9").click()
    drag_end(page, "end", -1)
    page.keyboard.press("a")
    expect(page.locator("#accept")).to_contain_text("Accepted")
    other.get_by_role("button", name="Not in this video").click()
    expect(other.locator("#labels-count")).to_have_text("2")
    cat, rocket = saved_labels(server[1])
    assert cat["spans"] == [pytest.approx([11.9, 14.9], abs=0.1)] and (rocket["query"], rocket["spans"]) == (
        "a rocket",
        [],
    )


def test_moments_are_collected_by_keys_and_downloaded(page):
    search(page, "a cat")
    expect(page.locator("#stage")).to_be_visible()
    for key in "cjc":
        page.keyboard.press(key)
    expect(page.locator("#collection-count")).to_have_text("2")
    page.reload()
    page.get_by_role("button", name="Collection 2").click()
    page.get_by_label("Format").select_option("edl")
    with page.expect_download() as download:
        page.locator("#export").get_by_role("button", name="Download").click()
    assert Path(download.value.path()).read_text().count("FROM CLIP NAME:  sample.mp4") == 2


def test_moments_are_sorted_by_time(page):
    search(page, "a red screen")
    page.get_by_label("Order").select_option("time")
    expect(page.locator("#moments .card")).to_contain_text(["other.mkv", ".ts"])
    page.goto("/?q=a+cat&sort=time&model=default")
    expect(page.locator("#moments .card")).to_contain_text(["0:00.0", "0:11.9"])
    for key in "jckc":
        page.keyboard.press(key)
    page.get_by_role("button", name="Collection 2").click()
    expect(page.locator("#collection .item")).to_contain_text(["0:11.9", "0:00.0"])
    page.get_by_role("button", name="Sort by time").click()
    expect(page.locator("#collection .item")).to_contain_text(["0:00.0", "0:11.9"])


def test_of_many_labels_the_newest_are_drawn(page, server, sample):
    rows = ({"video": str(sample), "query": f"event {number}", "spans": []} for number in range(150))
    (server[1] / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    page.goto("/")
    page.get_by_role("button", name="Labels 150").click()
    expect(page.locator("#labels .item")).to_have_count(100)
    expect(page.locator("#labels .item").first).to_contain_text("event 149")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#labels .item")).to_have_count(150)


def test_a_pasted_list_gives_chapters(page):
    page.goto("/")
    page.get_by_label("Grounder").select_option("default")
    tab(page, "chapters")
    page.get_by_label("Steps").fill(
        "Ingredients:\n- beans\n\n1. a cup of coffee\n2. children play football\n3. a rocket"
    )
    page.get_by_role("button", name="Find chapters").click()
    expect(page.locator("#chapters .item")).to_contain_text(["0:03.9", "Not shown", "0:15.9"])
    expect(page.locator("#skipped li")).to_have_text(["Ingredients:", "- beans"])


def test_without_a_list_the_video_gives_its_own_chapters(page):
    page.goto("/")
    tab(page, "chapters")
    page.get_by_role("button", name="Find chapters").click()
    expect(page.locator("#chapters .item").first).to_contain_text("Part 1")
    expect(page.locator("#chapters-note")).to_contain_text("YouTube needs at least 3 chapters")
    page.get_by_role("button", name="Words").click()
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator("#transcript-note")).to_contain_text("--speech makes one")


def test_markup_stays_text(page):
    page.goto(f"/?q={MARKUP}&model=mine")
    page.locator("#moments .card", has_text=MARKUP).click()
    page.keyboard.press("c")
    page.keyboard.press("a")
    expect(page.locator("#labels-count")).to_have_text("1")
    for part in ("#stage-query", "#stage-name", "#enriched", "#labels", "#collection", "#videos"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert not page.locator("img[src=x]").count()


def test_empty_and_failed_states_have_plain_words_in_a_narrow_dark_window(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    search(page, "children playing football")
    expect(page.locator("#indexing")).to_contain_text("1 of 4 videos could not be read")
    page.get_by_role("button", name="Show the best guesses").click()
    expect(page.locator("#stage")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 24)")
    page.get_by_label("Light or dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
    page.route("**/api/search*", lambda route: route.abort())
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page.locator("#moments")).to_contain_text("The server does not answer")


def test_a_camera_s_moments_have_boxes_and_can_be_narrowed(browser, shared, encoder, tmp_path):
    with serving([shared / "footage/cars.mp4"], tmp_path, encoder) as client, browser.new_context() as context:
        wait_until_indexed(client)
        expect.set_options(timeout=30_000)
        page, cards = context.new_page(), "#moments .card"
        page.goto(f"{client.base_url}/?q=how+many+times+was+there+a+car")
        expect(page.locator("#answer")).to_contain_text("4 times")
        expect(page.locator(f"{cards} rect.box")).to_have_count(4)
        page.get_by_placeholder("Without").fill("a red car")
        page.keyboard.press("Enter")
        expect(page.locator(cards)).to_have_count(2)

        tab(page, "activity")
        cards = "#activity .card"
        expect(page.locator("#activity-bars .band")).to_have_count(4)
        expect(page.locator("#activity-summary")).to_contain_text("4 vehicles")
        expect(page.locator(cards, has_text="a vehicle")).to_have_count(4)
        expect(page.locator("video")).to_have_js_property("readyState", 4)
        expect(page.locator("#boxes polyline")).to_be_attached()
        page.locator(cards).first.click()
        box = page.locator("#boxes rect.box")
        expect(box).not_to_have_attribute("y", box.get_attribute("y"))  # it moves with the car
        page.get_by_text("Draw a region").click()
        screen = page.locator("video").bounding_box()
        page.mouse.move(screen["x"] + 0.56 * screen["width"], screen["y"] + 0.3 * screen["height"])
        page.mouse.down()
        page.mouse.move(screen["x"] + 0.66 * screen["width"], screen["y"] + 0.9 * screen["height"])
        page.mouse.up()
        expect(page).to_have_url(re.compile(r"view=activity.*region=0\.5"))
        expect(page.locator("#boxes rect.region")).to_be_visible()
        expect(page.locator(cards, has_text="0:25")).to_have_count(0)


def test_the_filters_narrow_a_search_and_are_in_its_address(page):
    search(page, "a red screen")
    cards = page.locator("#moments .card")
    expect(cards).to_have_count(2)
    page.get_by_label("Recorded since").fill("2026-02-27")
    page.keyboard.press("Enter")
    expect(page.locator("#moments-notes")).to_contain_text("2 videos were left out for having no date")
    page.reload()
    expect(cards).to_have_text([re.compile(r"2026-0.-.. ..:..:1.other.mkv")])
    page.get_by_label("Recorded until").fill("2026-02-27")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Clear the filters").click()
    page.get_by_label("Video or folder").select_option(label=f"{MARKUP}.ts")
    expect(cards).to_have_text([re.compile(r"\.ts$")])


def test_a_dropped_picture_is_looked_for(page, sample):
    page.goto("/")
    expect(page.locator("#videos-count")).to_have_text("4")
    drop = """([bytes, type]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped", { type }));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    page.evaluate(drop, [[1, 2, 3], "text/plain"])
    expect(page.locator("#toast")).to_contain_text("not a picture")
    page.evaluate(drop, [list(as_jpeg(read_stills(sample, [5])[0])), "image/jpeg"])
    expect(page).to_have_url(re.compile("like="))
    page.reload()
    expect(page.locator("#moments .card").first).to_contain_text("0:03.9 \u2013 0:07.9")
    expect(page.locator("#examples img")).not_to_have_js_property("naturalWidth", 0)
