"""The page keeps up with what changes under it: the index, the files and the server."""

import shutil
import threading
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from browsing import opened, saved_labels, show_cats, tab
from filming import film, plain, remux, retake
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

from whenabouts.core.jpeg import as_jpeg
from whenabouts.indexing import resuming
from whenabouts.media.stills import read_stills


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "videos").mkdir()
    return tmp_path / "videos"


@pytest.fixture(autouse=True)
def _pages_poll_quickly(monkeypatch, browser):
    real = browser.new_context

    def new_context(**settings):
        context = real(**settings)
        context.add_init_script(
            "{ const real = setTimeout; setTimeout = (run, ms) => real(run, run.name === 'followLibrary' ? 300 : ms) }"
        )
        return context

    monkeypatch.setattr(browser, "new_context", new_context)


def test_a_moment_that_the_full_pass_withdraws_stays_and_is_marked(
    browser, folder, base, sample, tmp_path, encoder, monkeypatch
):
    may_finish, real = threading.Event(), resuming.build_track

    def build_track(path, encoder, report, earlier, quick, save):
        """The quick pass sees cats, and the full pass none."""
        if quick:
            return replace(real(sample, encoder, report, [], False, save), is_quick=True, resume=None)
        may_finish.wait()
        return real(path, encoder, report, [], False, save)

    monkeypatch.setattr(resuming, "build_track", build_track)
    shutil.copy(base, folder)
    with serving([folder], tmp_path, encoder) as client, opened(browser, str(client.base_url), tmp_path) as page:
        try:
            old_curve = show_cats(page).locator("#curve").get_attribute("d")
            span = page.locator("#span").text_content()
        finally:
            may_finish.set()
        expect(page.locator("#stage-news")).to_have_text("This moment is no longer among the results.")
        expect(page.locator("#span")).to_have_text(span)
        expect(page.locator("#curve")).not_to_have_attribute("d", old_curve)


@pytest.mark.parametrize("is_clicked", [False, True])
def test_the_moment_and_its_label_follow_a_moved_video(is_clicked, browser, folder, base, tmp_path, encoder):
    shutil.copy(base, folder / "a.mp4")
    retake(folder / "b.mp4", 20)
    with serving([folder], tmp_path, encoder) as client, opened(browser, str(client.base_url), tmp_path) as page:
        wait_until_indexed(client)
        show_cats(page, "a red screen")
        if is_clicked:
            page.locator("#moments .card").first.click()
        page.keyboard.press("a")
        expect(page.locator("#stage-name")).to_have_text("a.mp4")
        expect(page.locator("#accept")).to_contain_text("Accepted")
        (folder / "a.mp4").rename(tmp_path / "away.mp4")
        expect(page.locator("#unavailable")).to_contain_text("a.mp4 has been moved or deleted")
        expect(page.locator("#moments .card")).to_have_count(1)
        assert page.locator("#stage").is_hidden()
        (tmp_path / "away.mp4").rename(folder / "z.mp4")
        expect(page.locator("#stage-news")).to_have_text("Its video has been moved, and is now z.mp4.")
        expect(page.locator("#moments [aria-current=true]")).to_contain_text("z.mp4")
        expect(page.locator("#accept")).to_contain_text("Accepted")


def test_the_page_works_again_when_the_server_comes_back(browser, sample, tmp_path, encoder):
    picture = {"name": "cup.jpg", "mimeType": "image/jpeg", "buffer": as_jpeg(read_stills(sample, [5])[0])}
    with ExitStack() as running, ExitStack() as tabs:
        client = running.enter_context(serving([sample], tmp_path, encoder))
        wait_until_indexed(client)
        page = show_cats(tabs.enter_context(opened(browser, str(client.base_url), tmp_path)))
        page.keyboard.press("a")
        expect(page.locator("#labels-count")).to_have_text("1")
        by_picture, failed = page.context.new_page(), page.context.new_page()
        for other in (by_picture, failed):
            show_cats(other)
        by_picture.locator("#picture-file").set_input_files(picture)
        expect(by_picture.locator("#moments .card").first).to_contain_text("0:03.9 \u2013 0:07.9")

        running.close()
        tab(page, "videos")
        expect(page.locator("#videos span.still")).to_be_visible()
        failed.get_by_role("searchbox").fill("a rocket on its launch pad")
        failed.keyboard.press("Enter")
        expect(failed.locator("#moments")).to_contain_text("The server does not answer")
        by_picture.get_by_role("button", name="Leave out this example").click()
        by_picture.go_back()

        running.enter_context(serving([sample], tmp_path, encoder, port=client.base_url.port))
        expect(page.locator("#videos img")).not_to_have_js_property("naturalWidth", 0)
        expect(failed.locator("#moments .card").first).to_contain_text("0:15.9")
        expect(by_picture.locator("#moments")).to_contain_text("choose it again")
        by_picture.locator("#picture-file").set_input_files(picture)
        expect(by_picture.locator("#moments .card").first).to_contain_text("0:03.9 \u2013 0:07.9")
        page.keyboard.press("u")
        expect(page.locator("#toast")).to_contain_text("Undone")
        assert not saved_labels(tmp_path)


def test_a_drawn_region_is_of_its_own_camera(browser, folder, tmp_path, encoder):
    def scene(time):
        picture = np.kron(np.random.default_rng(0).integers(60, 160, (12, 16, 3), np.uint8), np.ones((20, 20, 1), "u1"))
        if 4 <= time < 10:
            picture[90:170, (left := int(40 * (time - 4))) : left + 60] = plain((255, 0, 0), (60, 80))
        return picture

    for more, name in enumerate(("hall_20260301_020000", "hall_20260302_020000", "yard_20260301_020000")):
        film(folder / f"{name}.mp4", scene, range(70 + more), rate=5)
    with (
        serving([folder], tmp_path, encoder) as client,
        opened(browser, str(client.base_url), tmp_path) as page,
    ):
        wait_until_indexed(client)
        page.goto("/?view=activity")
        cards = page.locator("#activity .card")
        expect(cards).to_have_count(3)
        cards.filter(has_text="hall_20260301").click()
        page.get_by_text("Draw a region").click()
        screen = page.locator("video").bounding_box()
        page.mouse.move(screen["x"] + 0.3 * screen["width"], screen["y"] + 0.2 * screen["height"])
        page.mouse.down()
        page.mouse.move(screen["x"] + 0.7 * screen["width"], screen["y"] + 0.9 * screen["height"])
        page.mouse.up()
        expect(page.locator("#activity-notes")).to_contain_text("drawn on hall")
        expect(cards).to_contain_text(["hall", "hall"])
        expect(cards).to_have_count(2)
        page.locator("#camera").select_option("yard")
        expect(cards).to_contain_text(["yard"])
        expect(page.locator("#region")).to_have_value("")


def test_a_download_says_when_a_moment_s_second_file_is_gone(browser, folder, base, tmp_path, encoder):
    for start in (0, 20):
        remux(base, folder / f"hall_20260301_0200{start:02}.mp4", metadata={"title": str(start)})
    with serving([folder], tmp_path, encoder) as client, opened(browser, str(client.base_url), tmp_path) as page:
        first = wait_until_indexed(client)["hall_20260301_020000.mp4"]["id"]
        client.post("/api/collection", json={"moments": [{"video": first, "query": "é/..", "start": 18, "end": 40}]})
        (folder / "hall_20260301_020020.mp4").unlink()
        for kind in ("mp4", "srt"):
            page.goto("/?view=collection")
            page.get_by_label("Format").select_option(kind)
            with page.expect_download() as download:
                page.locator("#download").click()
            expect(page.locator("#export-notes")).to_contain_text("Only 0:02.0 of the 0:22.0")
            expect(page.locator("#collection")).to_contain_text("The file that it ends in is gone")
            assert download.value.suggested_filename == f"é.{kind}"
