"""Drives the page in real browsers."""

import json
import os
import re
import shutil
from collections.abc import Callable
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Each new window would start processes for these, which is a third of a test's work.
UNSEEN_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess"
DESKTOP, PHONE = {"width": 1360, "height": 860}, {"width": 390, "height": 720}

_disabled_by_playwright = []  # Chromium heeds only the last list, and Playwright's keeps it off the network


def _program(variable, *names):
    return os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    """With no program, the one from `playwright install`."""
    with sync_playwright() as playwright:
        launch = partial(playwright.chromium.launch, executable_path=_program("CHROMIUM", "chromium", "google-chrome"))
        if not _disabled_by_playwright:
            with launch(args=QUIET) as first:
                line = first.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
            _disabled_by_playwright.extend(re.findall(r"--disable-features=([\w,]+)", line))
            assert _disabled_by_playwright, line
        yield launch(args=[*QUIET, f"--disable-features={','.join([*_disabled_by_playwright, UNSEEN_FEATURES])}"])


class Tab(NamedTuple):
    """What the playback tests need of any browser."""

    goto: Callable
    click: Callable
    evaluate: Callable


@contextmanager
def chromium_tab(folder):
    with chromium() as browser, browser.new_page(viewport=DESKTOP) as page:
        yield Tab(page.goto, page.click, page.evaluate)


@contextmanager
def firefox_tab(folder):
    """Through Mozilla's own driver, since Playwright needs a Firefox of its own making."""
    program = _program("FIREFOX", "firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox")
    assert program, "install Firefox, or name its program in FIREFOX"
    settings = {"headless": True, "gecko_log": str(folder / "gecko.log"), "prefs": {"media.autoplay.default": 0}}
    driver = Marionette(app="fxdesktop", bin=program, port=0, workspace=str(folder), **settings)
    try:
        driver.start_session()
        yield Tab(
            driver.navigate,
            lambda selector: driver.find_element("css selector", selector).click(),
            lambda expression: driver.execute_script(f"return {expression}", sandbox=None),
        )
    finally:
        driver.cleanup()


@contextmanager
def opened(browser, address, folder, **settings):
    """A page with nothing saved. A script's error, or a request to anywhere else, fails the test."""
    for name in ("labels.jsonl", "index/collection.jsonl", "index/chapters.jsonl"):
        (folder / name).unlink(missing_ok=True)
    expect.set_options(timeout=30_000)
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


def show_cats(page, query="a cat"):
    page.goto(f"/?q={query}&sort=time")
    expect(page.locator("#curve")).to_have_attribute("d", re.compile("M"))
    return page


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(button).click()
    return Path(download.value.path()).read_text()


@contextmanager
def held(page, pattern):
    """Changes sent to these routes wait until the block ends."""
    waiting, is_over = [], False
    page.route(pattern, lambda one: one.continue_() if is_over or one.request.method == "GET" else waiting.append(one))
    yield waiting
    is_over = True
    for route in waiting:
        route.continue_()


def saved_spans(folder):
    return [[pytest.approx(span, abs=0.1) for span in row["spans"]] for row in saved_labels(folder)]


def saved_labels(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
