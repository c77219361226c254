"""`whenabouts mcp`, through the official SDK's client."""

import base64
import io
import os
import shutil
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from filming import remux, retake
from mcp import Client, StdioServerParameters
from PIL import Image

from whenabouts.indexing import resuming
from whenabouts.labels.label_store import LabelStore
from whenabouts.loading import load_pipeline
from whenabouts.media.stills import read_duration
from whenabouts.store.store import Store
from whenabouts.web import exporting
from whenabouts.web import mcp as mcp_server
from whenabouts.web.searches import Searches
from whenabouts.web.served_videos import ServedVideos


def test_an_assistant_searches_looks_reads_and_exports_only_what_it_was_given(base, sample, tmp_path, run):
    (folder := tmp_path / "given").mkdir()
    video, private = Path(shutil.copy(base, folder / "hall_20260301_020000.mp4")), shutil.copy(sample, tmp_path)
    video.with_suffix(".srt").write_text("1\n00:00:05,000 --> 00:00:07,000\nHappy birthday to you!\n")
    run("index", video, private)
    run("index", video, "--speech")
    (folder / "link.mp4").symlink_to(private)
    arguments = ["-m", "whenabouts", "mcp", str(folder), "--exports", str(tmp_path / "out")]

    async def session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else result.structured_content or result.content[0]

            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert len(tools) == 12
            assert [name for name, reads in tools.items() if not reads] == ["judge", "teach", "report", "export"]
            (moment,) = (await call("search", query="a red screen", camera="hall", since="2026-03-01"))["moments"]
            assert (moment["video"], round(moment["start"])) == (str(video), 12)
            assert not (await call("search", query="a cat", sources=["seen"], min_score=0.8))["moments"]
            assert [one["path"] for one in (await call("list_videos"))["videos"]] == [str(video)]

            still = await call("still", video=video.name, time=13)
            assert Image.open(io.BytesIO(base64.b64decode(still.data))).getpixel((5, 5))[0] > 200
            assert [one["text"] for one in (await call("transcript", video=str(video)))["lines"]] == [
                "Happy birthday to you!"
            ]
            assert (await call("chapters", video=str(video)))["chapters"][0]["start"] == 0
            assert "fixed camera" in str(await call("activity"))

            paths = [(await call("export", moments=[moment], format="mp4", name="red"))["path"] for _ in range(2)]
            assert paths == [str(tmp_path / "out" / name) for name in ("red.mp4", "red-2.mp4")]
            assert read_duration(Path(paths[0])) == pytest.approx(3, abs=0.2)

            for outside in (private, str(folder / "link.mp4"), str(folder / "../sample.mp4")):
                assert "was not given" in await call("still", video=outside, time=1)
                assert "was not given" in await call("export", moments=[moment | {"video": outside}], format="csv")
            assert "only letters" in await call("export", moments=[moment], format="csv", name="../red")
            assert "cannot read the time" in await call("search", query="a cat", since="banana")

    anyio.run(session)


@asynccontextmanager
async def assistant(folder, tmp_path, encoder):
    """Gives a function that calls a tool of a server in this process."""
    store = Store(tmp_path / "index")
    pipeline = load_pipeline(store, lambda: encoder)
    searches = Searches(
        ServedVideos([folder], store, encoder, {}),
        {"default": pipeline},
        LabelStore(store.folder.parent / "verdicts.jsonl"),
    )
    async with Client(mcp_server.create_server(searches, store.folder / "exports")) as client:

        async def call(tool, **given):
            result = await client.call_tool(tool, given)
            assert not result.is_error, result.content[0].text
            return result.structured_content

        yield call


def test_exports_at_once_get_a_file_each_even_from_two_servers(video, tmp_path, encoder, monkeypatch):
    together, real, replies = threading.Barrier(3, timeout=60), exporting.save, {}
    monkeypatch.setattr(exporting, "save", lambda *given, **more: (together.wait(), real(*given, **more)))

    async def export(call, start):
        moment = {"video": video.name, "query": "a red screen", "start": start, "end": 9}
        replies[start] = Path((await call("export", moments=[moment], format="srt"))["path"])

    async def session():
        async with (
            assistant(video, tmp_path, encoder) as one,
            assistant(video, tmp_path, encoder) as other,
            anyio.create_task_group() as calls,
        ):
            for start, call in enumerate([one, one, other]):
                calls.start_soon(export, call, start)

    anyio.run(session)
    assert all(f"00:00:0{start},000 -->" in replies[start].read_text() for start in range(3))
    assert {one.name for one in replies[0].parent.iterdir()} == {f"a red screen{end}.srt" for end in ("", "-2", "-3")}


def test_a_path_that_is_given_works_when_given_back(tmp_path, encoder):
    names = ["a b/x.mp4", "a  b/x.mp4", "a\xa0b/ y\t.mp4", os.fsdecode(b"c/caf\xe9.mp4")]
    for number, name in enumerate(names):
        (path := tmp_path / "given" / name).parent.mkdir(parents=True)
        retake(tmp_path / "made.mp4", number).rename(path)

    async def session():
        async with assistant(tmp_path / "given", tmp_path, encoder) as call:
            found = {one["video"] for one in (await call("search", query="a red screen"))["moments"]}
            assert found == {one["path"] for one in (await call("list_videos"))["videos"]}
            assert len(found) == 4 and {str(tmp_path / "given" / name) for name in names[:3]} < found
            for path in found:
                for where in ({"video": path}, {"folder": str(Path(path).parent)}):
                    moments = (await call("search", query="a red screen", **where))["moments"]
                    assert {one["video"] for one in moments} == {path}

    anyio.run(session)


def test_the_long_wait_does_not_come_back_after_a_still(base, tmp_path, encoder, monkeypatch):
    has_begun, may_finish, real, waits = threading.Event(), threading.Event(), resuming.build_track, []
    (folder := tmp_path / "given").mkdir()
    shutil.copy(base, folder / "a.mp4")

    def build_track(path, *rest):
        if path.stem == "slow":
            has_begun.set()
            may_finish.wait()
        return real(path, *rest)

    monkeypatch.setattr(resuming, "build_track", build_track)

    async def session():
        async with assistant(folder, tmp_path, encoder) as call:
            try:
                await call("chapters", video="a.mp4")
                remux(base, folder / "slow.mkv")
                assert await anyio.to_thread.run_sync(has_begun.wait, 60)
                clock = type("Clock", (), {"monotonic": lambda: len(waits), "sleep": waits.append})
                monkeypatch.setattr(mcp_server, "time", clock)
                for most in (41, 7):
                    waits.clear()
                    await call("search", query="a red screen")
                    await call("still", video="a.mp4", time=1)
                    assert len(waits) == most
            finally:
                may_finish.set()

    anyio.run(session)


def test_an_export_pads_across_files_and_warns_of_one_that_is_gone(base, tmp_path, encoder):
    (folder := tmp_path / "given").mkdir()
    first, second = (
        remux(base, folder / f"hall_20260301_0200{at:02}.mp4", metadata={"title": str(at)}) for at in (0, 20)
    )

    async def session():
        async with assistant(folder, tmp_path, encoder) as call:
            await call("search", query="a red screen")
            moment = {"video": str(first), "start": 18, "end": 19.5}
            reply = await call("export", moments=[moment], format="mp4", padding=1)
            assert read_duration(Path(reply["path"])) == pytest.approx(3.5, abs=0.05) and not reply["warnings"]
            second.unlink()
            reply = await call("export", moments=[moment | {"end": 40}], format="zip")
            assert "only 0:02.0 of the 0:22.0" in reply["warnings"][0]

    anyio.run(session)
