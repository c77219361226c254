"""The player, in Chromium and in Firefox."""

import re
import shutil

import av
import browsing
import pytest
from filming import BLUE, RED, add_picture_stream, encode, film, plain, remux
from serving import eventually, serving, wait_until_indexed

from whenabouts.core.errors import VideoError
from whenabouts.web.routes import videos


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, server, tmp_path_factory):
    with getattr(browsing, f"{request.param}_tab")(tmp_path_factory.mktemp("browser")) as tab:
        yield tab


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
    shutil.copy(remux(base, folder / "stream.ts", format="mpegts"), folder / "in no cache.ts")
    lossless = {"x265-params": "lossless=1:log-level=none"}
    film(folder / "hevc.mkv", numbers=range(100), rate=5, codec="libx265", options=lossless)
    two_streams(folder / "two.mp4")
    film(folder / "hall_20260301_020000.mp4", lambda time: plain(RED if time >= 9 else BLUE), range(50), rate=5)
    film(folder / "hall_20260301_020010.mp4", lambda time: plain(RED if time < 2 else BLUE), range(50), rate=5)
    with serving([folder], folder, encoder) as client:
        client.folder, client.videos = folder, wait_until_indexed(client)
        yield client


IS_RED = """(() => {
    const [pen, video] = [document.createElement("canvas").getContext("2d"), document.querySelector("video")];
    if (video.readyState >= video.HAVE_CURRENT_DATA) pen.drawImage(video, 0, 0, 1, 1);
    const [red, , blue] = pen.getImageData(0, 0, 1, 1).data;
    return red > 200 && blue < 50;
})()"""


def wait_for(tab, selector, pattern):
    eventually(lambda: re.search(pattern, tab.evaluate(f"document.querySelector('{selector}')?.textContent ?? ''")))


def search_red(tab, server, name):
    tab.goto(f"{server.base_url}/?q=a+red+screen&min_score=0&within={server.videos[name]['id']}")
    wait_for(tab, "#moments .card", ".")


def play_red(tab, server, name):
    search_red(tab, server, name)
    tab.click("#moments .card")


@pytest.mark.parametrize(("name", "route"), [("plain.mp4", "file"), ("stream.ts", "preview"), ("hevc.mkv", "preview")])
def test_a_moment_is_played_whatever_its_format(tab, server, name, route):
    play_red(tab, server, name)
    wait_for(tab, "#clock", r"^0:1(2\.[5-9]|3|4)")
    assert eventually(lambda: tab.evaluate(IS_RED))
    assert f"/{route}?" in tab.evaluate("document.querySelector('video').src")


def test_of_two_picture_streams_the_one_that_was_searched_is_played(tab, server):
    search_red(tab, server, "two.mp4")
    assert eventually(lambda: tab.evaluate(IS_RED))


def test_a_preview_that_fails_is_tried_again(tab, server, monkeypatch):
    failures, real = [VideoError("the share is busy")] * 2, videos.FileResponse

    def respond(*arguments, **options):
        if failures:
            raise failures.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(videos, "FileResponse", respond)
    search_red(tab, server, "in no cache.ts")
    assert eventually(lambda: tab.evaluate(IS_RED)) and not failures


def test_a_moment_plays_on_into_the_camera_s_next_file(tab, server):
    (server.folder / "labels.jsonl").unlink(missing_ok=True)
    play_red(tab, server, "hall_20260301_020000.mp4")
    wait_for(tab, "#stage-name", "and the next file")
    wait_for(tab, "#clock", r"^0:1(1\.9|2\.\d) / 0:20")
    wait_for(tab, "#play", "▶")
    assert server.videos["hall_20260301_020010.mp4"]["id"] in tab.evaluate("document.querySelector('video').src")
    tab.click("#accept")
    wait_for(tab, "#accept", "Accepted")
    first, second = (row["spans"] for row in browsing.saved_labels(server.folder))
    assert first + second == [pytest.approx([9, 10], abs=0.2), pytest.approx([0, 2], abs=0.2)]


def test_the_full_screen_has_the_controls(tab, server):
    search_red(tab, server, "plain.mp4")
    tab.click("#fullscreen")
    assert (
        eventually(lambda: tab.evaluate("document.fullscreenElement?.querySelectorAll('#play, #detail').length")) == 2
    )
