"""Taking a sentence literally, by each way in."""

import json
import threading

import anyio
import pytest
from browsing import opened
from mcp import Client
from playwright.sync_api import expect
from serving import serving, wait_until_indexed

import whenabouts
from whenabouts import Answer, Moment, Request, Span
from whenabouts.labels.label_store import LabelStore
from whenabouts.loading import load_pipeline
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.refining import enriching
from whenabouts.store.store import Store
from whenabouts.web.mcp import create_server
from whenabouts.web.searches import Searches
from whenabouts.web.served_videos import ServedVideos

ORDERED, COUNTED = "a red screen after a blue screen", "how many times is there a red screen"


@pytest.fixture(scope="module")
def served(tmp_path_factory, base, encoder):
    folder = tmp_path_factory.mktemp("served")
    with serving([base], folder, encoder) as client:
        (video,) = wait_until_indexed(client).values()
        yield client, folder, video["id"]


def test_python_finds_and_watches(video):
    assert whenabouts.find(ORDERED, video, min_score=0)[0].context
    assert not whenabouts.find(ORDERED, video, min_score=0, literal=True)[0].context
    assert not next(whenabouts.watch(ORDERED, video, min_score=0, literal=True, stop=threading.Event())).context


def test_the_command_neither_splits_nor_counts(run, video):
    found = run("find", ORDERED, video, "--json", "--min-score", 0, "--literal")
    assert json.loads(found.out.splitlines()[0])["context"] is None
    assert "1 time." in run("find", COUNTED, video).out
    assert "time." not in run("find", COUNTED, video, "--literal").out


def test_the_command_watches(run, video, monkeypatch):
    asked = {}
    monkeypatch.setattr("whenabouts.api.watch", lambda *_, **settings: asked.update(settings) or ())
    run("find", COUNTED, video.parent, "--watch", "--literal")
    assert asked["literal"]


def test_what_is_left_out_is_literal_too():
    read, taken = (Narrowing.of(None, "rebel without a car", literal=literal).without[0] for literal in (False, True))
    assert read.exclusion and not taken.exclusion


@pytest.mark.parametrize("literal", [False, True])
def test_only_a_literal_order_is_enriched_and_its_rewrite_is_literal(literal, monkeypatch):
    rewrite, requests = f"{ORDERED} in a dark room", []

    class Both:
        def ground(self, video, request):
            requests.append(request.literal)
            return [Answer((Moment(Span(1, 2), 0.9),))]

        def ask(self, *_):
            return rewrite

        def agree(self, *_):
            return 0.9

    monkeypatch.setattr(enriching, "sample_clip", lambda *_, **__: None)
    (answer,) = enriching.EnrichingGrounder(Both(), Both()).ground(None, Request((ORDERED,), literal=literal))
    assert (answer.moments[0].enriched, requests) == ((rewrite, [True, True]) if literal else (None, [False]))


def test_the_api_searches_and_draws_its_curve(served):
    client, _, video = served

    def both(path, q):
        return [client.get(f"/api/{path}", params={"q": q, "literal": literal}).json() for literal in (False, True)]

    assert [found["count"] for found in both("search", COUNTED)] == [1, None]
    read, taken = both(f"videos/{video}/curve", ORDERED)
    assert read == both(f"videos/{video}/curve", "a red screen")[0] != taken


def test_an_assistant(video, tmp_path, encoder):
    store = Store(tmp_path / "index")
    searches = Searches(
        ServedVideos([video], store, encoder, {}),
        {"default": load_pipeline(store, lambda: encoder)},
        LabelStore(store.folder / "labels.jsonl"),
    )

    async def contexts():
        async with Client(create_server(searches, tmp_path)) as client:
            asked = [{"query": ORDERED, "min_score": 0, "literal": literal} for literal in (False, True)]
            replies = [(await client.call_tool("search", one)).structured_content for one in asked]
            return [bool(reply["moments"][0].get("context")) for reply in replies]

    assert anyio.run(contexts) == [True, False]


def test_the_page_keeps_it_in_the_address(browser, served):
    client, folder, _ = served
    with opened(browser, str(client.base_url), folder) as page:
        page.goto(f"/?q={ORDERED}&min_score=0")
        expect(page.locator("#bands .context").first).to_be_visible()
        with page.expect_request(lambda request: "/curve?" in request.url and "literal=true" in request.url):
            page.get_by_label("Literal words").check()
        expect(page.locator("#bands .context")).to_have_count(0)
        assert "literal=true" in page.url
        page.reload()
        expect(page.get_by_label("Literal words")).to_be_checked()
        page.get_by_role("button", name="Reset").click()
        expect(page.get_by_label("Literal words")).not_to_be_checked()
        expect(page.locator("#bands .context").first).to_be_visible()
