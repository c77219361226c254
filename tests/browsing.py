"""Drives the page in real browsers."""

import json
import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
DESKTOP, PHONE = {"width": 1360, "height": 860}, {"width": 390, "height": 720}


def _program(variable, *names):
    """With none, Playwright uses the one from `playwright install`."""
    return os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=_program("CHROMIUM", "chromium", "google-chrome"), args=QUIET)


@contextmanager
def firefox():
    program = _program("FIREFOX", "firefox", "firefox-esr")
    own = {"channel": "moz-firefox", "executable_path": program} if program else {}
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(**own, firefox_user_prefs={"media.autoplay.default": 0})


@contextmanager
def opened(browser, address, folder, **settings):
    """A page with nothing saved. A script's error, or a request to anywhere else, fails the test."""
    for name in ("labels.jsonl", "index/collection.jsonl"):
        (folder / name).unlink(missing_ok=True)
    expect.set_options(timeout=30_000)
    # An installed Firefox cannot emulate these.
    settings = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null") | settings
    with browser.new_context(base_url=address, **{"viewport": DESKTOP} | settings) as context:
        faults = []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: address in request.url or faults.append(request.url))
        yield context.new_page()
    assert not faults


def tab(page, view):
    page.locator(f"[data-view={view}]").click()


def drag_end(page, end, seconds, shown=20):
    """`shown` is how many seconds the timeline covers."""
    grip, line = page.locator(f"#{end}").bounding_box(), page.locator("#detail").bounding_box()
    page.mouse.move(grip["x"] + 5, grip["y"] + 20)
    page.mouse.down()
    page.mouse.move(grip["x"] + 5 + line["width"] * seconds / shown, grip["y"] + 20, steps=3)
    page.mouse.up()


def saved_labels(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
