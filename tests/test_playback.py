"""The player, in Chromium and in Firefox."""

import re
import shutil

import av
import browsing
import pytest
from filming import BLUE, RED, add_picture_stream, encode, film, plain, remux
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

from whenabouts.core.errors import VideoError
from whenabouts.web import video_routes


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with getattr(browsing, request.param)() as browser:
        yield browser


def two_streams(path):
    """A small blue picture comes first. The large red one is the one that is searched."""
    with av.open(str(path), "w") as container:
        streams = {
            colour: add_picture_stream(container, size) for colour, size in [(BLUE, (64, 48)), (RED, (640, 480))]
        }
        streams[RED].disposition = av.stream.Disposition.default
        for number in range(60):
            for colour, stream in streams.items():
                encode(container, stream, number, plain(colour, (stream.width, stream.height)))
        for stream in streams.values():
            container.mux(stream.encode())


@pytest.fixture(scope="module")
def server(tmp_path_factory, base, encoder):
    folder = tmp_path_factory.mktemp("served")
    shutil.copy(base, folder / "plain.mp4")
    remux(base, folder / "stream.ts", format="mpegts")
    lossless = {"x265-params": "lossless=1:log-level=none"}
    film(folder / "hevc.mkv", numbers=range(100), rate=5, codec="libx265", options=lossless)
    two_streams(folder / "two.mp4")
    film(folder / "hall_20260301_020000.mp4", lambda time: plain(RED if time >= 9 else BLUE), range(50), rate=5)
    film(folder / "hall_20260301_020010.mp4", lambda time: plain(RED if time < 2 else BLUE), range(50), rate=5)
    with serving([folder], folder, encoder) as client:
        client.folder, client.videos = folder, wait_until_indexed(client)
        yield client


@pytest.fixture
def page(browser, server):
    with browsing.opened(browser, str(server.base_url), server.folder) as page:
        yield page


def play_red(page, server, name):
    page.goto(f"/?q=a+red+screen&min_score=0&within={server.videos[name]['id']}")
    page.locator("#moments .card").first.click()


def expect_red(page):
    page.wait_for_function("""() => {
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(document.querySelector("video"), 0, 0, 1, 1);
        const [red, , blue] = pen.getImageData(0, 0, 1, 1).data;
        return red > 200 && blue < 50;
    }""")


@pytest.mark.parametrize("name", ["plain.mp4", "stream.ts", "hevc.mkv"])
def test_a_moment_is_played_whatever_its_format(page, server, name):
    play_red(page, server, name)
    expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:1(2\.[5-9]|3|4)"))
    expect_red(page)


def test_of_two_picture_streams_the_one_that_was_searched_is_played(page, server):
    assert not server.get(f"/api/videos/{server.videos['two.mp4']['id']}/playback").json()["plays"]
    play_red(page, server, "two.mp4")
    expect_red(page)


def test_a_preview_that_fails_is_tried_again(page, server, monkeypatch):
    failures, real = [VideoError("the share is busy")] * 2, video_routes.FileResponse

    def respond(*arguments, **options):
        if failures:
            raise failures.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(video_routes, "FileResponse", respond)
    page.goto(f"/?q=a+red+screen&within={server.videos['stream.ts']['id']}")
    expect_red(page)
    assert not failures


def test_a_moment_plays_on_into_the_camera_s_next_file(page, server):
    play_red(page, server, "hall_20260301_020000.mp4")
    expect(page.locator("#stage-name")).to_contain_text("and the next file")
    expect(page.locator("#clock")).to_contain_text(re.compile(r"^0:1(1\.9|2\.\d) / 0:20"))
    expect(page.locator("#play")).to_have_text("▶")
    assert server.videos["hall_20260301_020010.mp4"]["id"] in page.locator("video").get_attribute("src")
    page.keyboard.press("a")
    expect(page.locator("#accept")).to_contain_text("Accepted")
    first, second = (row["spans"] for row in browsing.saved_labels(server.folder))
    assert first + second == [pytest.approx([9, 10], abs=0.2), pytest.approx([0, 2], abs=0.2)]


def test_the_full_screen_has_the_controls(page, server):
    play_red(page, server, "plain.mp4")
    page.get_by_label("Full screen").click()
    page.wait_for_function("() => document.fullscreenElement?.querySelector('#play, #detail')")
    expect(page.locator("#detail")).to_be_in_viewport()
