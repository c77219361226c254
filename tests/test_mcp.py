"""`whenabouts mcp`, through the official SDK's client."""

import base64
import io
import os
import shutil
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from whenabouts.media.stills import read_duration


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
            assert len(tools) == 7 and [name for name, reads in tools.items() if not reads] == ["export"]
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
