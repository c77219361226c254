"""Verdicts, examples, names, photos and shot lists on the page."""

import shutil

import pytest
from browsing import downloaded, opened, saved_labels, show_cats, tab
from PIL import Image
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

from whenabouts.media.stills import read_stills


@pytest.fixture(scope="module")
def server(tmp_path_factory, sample, base, encoder):
    (media := (folder := tmp_path_factory.mktemp("served")) / "media").mkdir()
    for video in (sample, base):
        shutil.copy(video, media)
    Image.fromarray(read_stills(sample, [10])[0]).save(media / "crew.jpg")
    with serving([media], folder, encoder, photos=True) as client:
        client.folder, client.videos = folder, wait_until_indexed(client)
        yield client


@pytest.fixture
def page(browser, server):
    with opened(browser, str(server.base_url), server.folder) as page:
        yield show_cats(page)


def test_a_wrong_moment_is_saved_and_stays_away(page, server):
    page.keyboard.press("w")
    expect(page.locator("#doubts")).to_be_visible()
    assert [pytest.approx(row["wrong"], abs=0.1) for row in saved_labels(server.folder)] == [[0, 3.9]]
    page.goto("/?q=a cat")
    expect(page.locator("#doubts")).to_be_visible()
    expect(page.locator("#moments")).not_to_contain_text("0:00.0")


def test_drawing_a_box_searches_by_it(page):
    page.locator("#draw-example").click()
    x, y, width, height = page.locator("video").bounding_box().values()
    page.mouse.move(x + 0.2 * width, y + 0.1 * height)
    page.mouse.down()
    page.mouse.move(x + 0.8 * width, y + 0.9 * height, steps=3)
    page.mouse.up()
    expect(page.locator("#examples .example")).to_have_count(1)
    expect(page.locator("#moments .card").filter(has_text="0:11.9")).to_have_count(1)


def test_naming_stays_text_and_can_be_corrected_and_forgotten(page):
    page.locator("#name-it").click()
    page.locator("#naming-name").fill("Tiggy")
    page.locator("#naming-sort").fill("a <b>cat</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#names-count")).to_have_text("1")
    tab(page, "names")
    expect(page.get_by_label("What it is").first).to_have_value("a <b>cat</b>")
    page.get_by_label("What it is").first.fill("a cat")
    page.locator("#names").get_by_text("Save").click()
    page.get_by_label("Find Tiggy").click()
    expect(page.locator("#moments .card")).to_have_count(2)
    tab(page, "names")
    expect(page.locator("#names img")).not_to_have_js_property("naturalWidth", 0)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Forget Tiggy").click()
    expect(page.locator("#names")).to_contain_text("Nothing has a name yet")


def test_photos_are_shown_among_the_moments(page):
    page.goto("/?q=an astronaut")
    (card := page.locator("#moments .card").filter(has_text="Photo")).click()
    expect(card.locator("img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("video")).not_to_have_js_property("videoWidth", 0)


def test_lines_of_a_shot_list_have_takes_and_are_exported_in_order(page):
    tab(page, "chapters")
    page.locator("#steps").fill("a red screen\na cat\na giraffe")
    page.locator("#steps-video").select_option(label="All videos, as a shot list")
    page.locator("#align button").first.click()
    expect(page.locator("#chapters")).to_contain_text("a giraffe")
    page.locator("#cut-format").select_option("edl")
    edit_list = downloaded(page, "#download-chapters")
    assert edit_list.index("b.mp4") < edit_list.index("sample.mp4")
