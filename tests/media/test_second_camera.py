"""Each camera that a file holds is searched, shown, cut and labelled as a video of its own."""

import io
import json
import shutil

import av
import pytest
from filming import add_picture_stream, encode, red_from_12_to_15
from PIL import Image
from serving import serving, wait_until_indexed

import whenabouts
from whenabouts.media.stills import read_stills

QUERY = "how many times was there a red screen"


def with_streams(path, *streams):
    """Each has a name, a size, and its picture at a time and a size."""
    with av.open(str(path), "w") as container:
        own = [add_picture_stream(container, size, rate=5) for _, size, _ in streams]
        for stream, (name, _, _) in zip(own, streams, strict=True):
            stream.metadata["handler_name"] = name
        for number in range(100):
            for stream, (_, size, scene) in zip(own, streams, strict=True):
                encode(container, stream, number, scene(number / 5, size), 5)
        for stream in own:
            container.mux(stream.encode())
    return path


@pytest.fixture
def dashcam(tmp_path, sample):
    (tmp_path / "card").mkdir()
    (cat,) = read_stills(sample, [1], 320)
    front = "Front", (320, 240), lambda time, size: cat
    return with_streams(tmp_path / "card" / "VID_20260301_140532.mp4", front, ("Cabin", (160, 120), red_from_12_to_15))


def is_red(pixel):
    return pixel[0] > 200 > pixel[2]


def test_the_second_camera_is_searched_and_cut(dashcam, tmp_path, run):
    result = run("find", QUERY, dashcam.parent, "--json", "--clips", tmp_path / "clips", "--export", tmp_path / "a.edl")
    (row,) = result.rows
    assert (row["video"], row["stream"], row["camera"], round(row["start"])) == (str(dashcam), 2, "Cabin", 12)
    assert "choose the picture stream in your editor" in result.err
    assert is_red(read_stills(next((tmp_path / "clips").iterdir()), [1])[0][0, 0])
    assert not whenabouts.find(QUERY, dashcam, camera="front") and whenabouts.find(QUERY, dashcam, only=dashcam)
    assert [one.video for one in whenabouts.index(dashcam)] == [dashcam]
    assert whenabouts.align(["a red screen"], f"{dashcam}#2")[0].stream == 2
    assert "has only 2 picture streams" in run("find", QUERY, f"{dashcam}#3").err

    assert "Forgot 0" in run("prune").out and len(whenabouts.find(QUERY)) == 1
    shutil.rmtree(dashcam.parent)
    assert [(match.stream, match.offline) for match in whenabouts.find(QUERY)] == [(2, True)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_the_same_picture_at_another_size_is_no_second_camera(suffix, tmp_path):
    sizes = (320, 240), (160, 120)
    video = with_streams(tmp_path / f"a.{suffix}", *(("", size, red_from_12_to_15) for size in sizes))
    assert len(whenabouts.find(QUERY, video)) == 1


def test_a_server_shows_it_and_its_labels_can_be_evaluated(dashcam, tmp_path, encoder, run):
    with serving([dashcam], tmp_path, encoder) as client:
        videos = wait_until_indexed(client)
        (moment,) = client.get("/api/search", params={"q": "a red screen"}).json()["moments"]
        cabin = videos[f"{dashcam.name}#2"]["id"]
        assert moment["video"] == cabin
        assert not client.get("/api/search", params={"q": QUERY, "video": videos[dashcam.name]["id"]}).json()["count"]
        assert is_red(Image.open(io.BytesIO(client.get(f"/api/videos/{cabin}/still?time=13").content)).getpixel((0, 0)))
        (tmp_path / "preview.mp4").write_bytes(client.get(f"/api/videos/{cabin}/preview?start=12.5").content)
        assert any(is_red(still[0, 0]) for still in read_stills(tmp_path / "preview.mp4", [0.5, 1.5, 13]))
        change = {"action": "accept", "video": cabin, "query": "a red screen", "span": {"start": 12, "end": 15}}
        client.post("/api/labels", json=change).raise_for_status()
    assert json.loads((tmp_path / "labels.jsonl").read_text().splitlines()[-1])["video"] == f"card/{dashcam.name}#2"
    run("eval", tmp_path / "labels.jsonl", "--save", tmp_path / "predictions.jsonl")
    prediction = json.loads((tmp_path / "predictions.jsonl").read_text().splitlines()[-1])
    assert prediction["spans"][0][:2] == pytest.approx([12, 15], abs=0.3)
