"""The page says what is wrong, and can be used on a phone."""

import os
import re
import shutil
import threading
from pathlib import Path

import pytest
from browsing import PHONE, opened, tab
from filming import film, plain, remux
from playwright.sync_api import expect
from serving import eventually, serving, wait_until_indexed

from whenabouts.indexing import resuming
from whenabouts.media import cutting

LONG = "a very long name that says where and when it was, and who was there " * 2


@pytest.fixture(scope="module")
def server(tmp_path_factory, sample, base, encoder):
    folder = tmp_path_factory.mktemp("served")
    for name, source in {"day1/GOPR0001": sample, "day2/GOPR0001": base, f"{LONG}1": base, f"{LONG}2": base}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(source, folder / f"{name}.mp4")
    cut_off = remux(base, folder / "cut off.mp4", options={"movflags": "faststart"})
    os.truncate(cut_off, cut_off.stat().st_size - 3000)
    film(folder / "upright.mp4", lambda time: plain((0, 255, 0), (180, 320)), range(30))
    (folder / "broken.mp4").write_text("no video")
    with serving([folder], folder, encoder) as client:
        client.folder, client.videos = folder, wait_until_indexed(client)
        yield client


@pytest.fixture
def page(browser, server):
    with opened(browser, str(server.base_url), server.folder) as page:
        yield page


def collect(server, *names):
    moments = [{"video": server.videos[name]["id"], "query": name, "start": 1, "end": 19} for name in names]
    server.post("/api/collection", json={"moments": moments}).raise_for_status()


def test_the_chapters_are_of_the_video_that_was_asked_for_last(page):
    held = []
    page.route("**/api/align*", lambda route: route.continue_() if held else held.append(route))
    page.goto("/?view=chapters")
    page.get_by_label("Steps").fill("a red screen\na rocket")
    for name in ("day1", "day2"):
        page.locator("#steps-video").select_option(label=f"{name}/GOPR0001.mp4")
        page.get_by_role("button", name="Find chapters").click()
    expect(page.locator("#chapters")).to_contain_text("day2")
    with page.expect_request_finished(lambda request: "align" in request.url):
        held[0].continue_()
    page.wait_for_timeout(200)
    expect(page.locator("#chapters .item")).to_contain_text(["day2", "Not shown"])


def test_what_the_terminal_would_say_is_on_the_page(page, server):
    page.goto("/?q=a+cat+after+children+play+football")
    expect(page.locator("#moments-notes")).to_contain_text('"children play football" was not found')
    expect(page.locator("#indexing")).to_contain_text("2 of 7 videos could not be read in full")
    tab(page, "videos")
    expect(page.locator("#videos .card", has_text="cut off.mp4")).to_contain_text("the readable part ends")
    expect(page.locator("#videos .card", has_text="broken.mp4")).to_have_css("opacity", "1")
    expect(page.locator("#videos .card", has_text="upright").locator("img")).to_have_css("object-fit", "contain")

    collect(server, "day1/GOPR0001.mp4")
    (server.folder / "labels.jsonl").write_text("{broken")
    page.goto("/?view=collection")
    page.get_by_label("Format").select_option("txt")
    page.locator("#download").click()
    expect(page.locator("#export-notes")).to_contain_text("YouTube needs at least 3 chapters")
    tab(page, "labels")
    expect(page.locator("#labels")).to_contain_text("labels.jsonl, line 1")


def test_a_search_that_cannot_succeed_gives_the_true_reason(browser, video, sample, tmp_path, encoder, monkeypatch):
    may_finish, real, folder = threading.Event(), resuming.build_track, tmp_path / "videos"
    monkeypatch.setattr(
        resuming, "build_track", lambda path, *rest: (path.stem != "sample" or may_finish.wait()) and real(path, *rest)
    )
    folder.mkdir()
    (folder / "broken.mp4").write_text("no video")
    with serving([folder], tmp_path, encoder) as client, opened(browser, str(client.base_url), tmp_path) as page:
        try:
            page.goto("/?q=a+cup+of+coffee")
            expect(page.locator("#moments")).to_contain_text("No video could be read")
            shutil.copy(video, folder)
            shutil.copy(sample, folder)
            expect(page.locator("#moments")).to_contain_text("Indexing is not finished")
        finally:
            may_finish.set()
        expect(page.locator("#moments .card")).to_contain_text(["sample.mp4"])


def test_videos_of_one_name_are_told_apart(page):
    page.goto("/?view=videos")
    names = page.locator("#videos .name")
    expect(names).to_have_count(7)
    assert {"day1/GOPR0001.mp4", "day2/GOPR0001.mp4"} < set(names.all_text_contents())
    assert names.evaluate_all("(all) => all.every((one) => one.scrollWidth <= one.clientWidth)")


def test_subtitles_are_exported_for_a_chosen_video(page, server):
    collect(server, "day1/GOPR0001.mp4", "day2/GOPR0001.mp4")
    page.goto("/?view=collection")
    page.get_by_label("Format").select_option("srt")
    page.locator("#export-video").select_option(index=1)
    with page.expect_download() as download:
        page.locator("#download").click()
    assert re.findall(r"day\d", Path(download.value.path()).read_text()) == ["day2"]


def test_an_export_stops_when_its_tab_is_closed(page, server, monkeypatch):
    frames, has_ended, real_add, real_picture = [], threading.Event(), cutting._Reel.add, cutting._Reel._add_picture

    def add(*arguments):
        try:
            real_add(*arguments)
        finally:
            has_ended.set()

    def add_picture(reel, frame):
        frames.append(has_ended.wait(0.05))
        real_picture(reel, frame)

    monkeypatch.setattr(cutting._Reel, "add", add)
    monkeypatch.setattr(cutting._Reel, "_add_picture", add_picture)
    collect(server, "day2/GOPR0001.mp4")
    page.goto("/?view=collection")
    page.locator("#download").click()
    eventually(lambda: page.wait_for_timeout(10) or frames)
    page.close()
    assert has_ended.wait(60) and len(frames) < 18 * 30


def test_on_a_phone_the_results_tabs_and_grips_are_in_reach(browser, server):
    with opened(browser, str(server.base_url), server.folder, viewport=PHONE, has_touch=True) as page:
        page.goto("/?q=a+cat")
        card = page.locator("#moments .card").first
        for part in (card, *page.locator("nav button").all()):
            expect(part).to_be_in_viewport(ratio=0.99)
        card.tap()
        for part in ("video", "#start", "#end", "#accept", "#collect"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        grip = page.locator("#end").bounding_box()
        edges = [[grip["x"] + grip["width"] / 2 + side, grip["y"] + 20] for side in (-21, 21)]
        assert page.evaluate("(all) => all.map((one) => document.elementFromPoint(...one).id)", edges) == ["end"] * 2
        page.go_back()
        expect(card).to_be_in_viewport()
        for view in ("activity", "chapters", "words", "collection", "labels", "videos"):
            tab(page, view)
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_missing_token_gives_a_page_and_two_servers_keep_their_own(browser, video, tmp_path, encoder):
    tokens = "the-token-of-the-first", "the-token-of-the-second"
    with (
        serving([video], tmp_path, encoder, token=tokens[0]) as first,
        serving([video], tmp_path, encoder, token=tokens[1]) as second,
        browser.new_page() as page,
    ):
        page.goto(str(first.base_url))
        expect(page.get_by_role("heading")).to_have_text("This page needs its token")
        expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
        page.get_by_label("Token").fill(tokens[0])
        page.keyboard.press("Enter")
        expect(page.locator("#videos-count")).to_have_text("1")
        for address in (f"{second.base_url}/?token={tokens[1]}", str(first.base_url)):
            page.goto(address)
            expect(page.locator("#videos-count")).to_have_text("1")
