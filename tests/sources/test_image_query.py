import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from whenabouts.media.images import read_image
from whenabouts.media.stills import read_stills


def test_a_cropped_and_turned_photo_finds_each_time_that_it_is_seen(run, sample, tmp_path):
    cat = Image.fromarray(read_stills(sample, [2])[0])
    upright = Image.Exif()
    upright[0x0112] = 6
    cat.crop((30, 20, cat.width - 20, cat.height - 30)).rotate(90, expand=True).save(tmp_path / "cat.JPG", exif=upright)
    rows = run("find", "--like", tmp_path / "cat.JPG", sample, "--json").rows
    assert sorted((row["start"], row["end"]) for row in rows) == [
        pytest.approx(ends, abs=0.3) for ends in ((0, 4), (12, 16))
    ]
    assert rows[0]["query"] == "like cat.JPG"
    assert run("find", "--like", tmp_path / "cat.JPG", "--json").rows[0]["start"] == rows[0]["start"]


def test_a_picture_that_is_not_there_is_not_found(run, base, sample, tmp_path):
    Image.fromarray(read_stills(sample, [2])[0]).convert("LA").save(tmp_path / "cat.png")
    assert run("find", "--like", tmp_path / "cat.png", base).status == 1


def test_what_is_no_picture_is_named(run, base, tmp_path):
    for picture, cause in (
        (base, "give a moment of it"),
        (__file__, "not JPEG, PNG"),
        (tmp_path / "none.png", "No such file"),
    ):
        result = run("find", "--like", picture, base)
        assert result.status == 2 and cause in result.err
    assert "say what to look for" in run("find").err


@pytest.mark.parametrize("crop_from", [None, 224])
@pytest.mark.parametrize("size", [(1, 60_000), (60_000, 1), (1, 1), (4099, 3)])
def test_a_picture_of_any_shape_is_read(size, crop_from, tmp_path):
    Image.new("RGB", size, "red").save(tmp_path / "a.png")
    assert (abs(read_image(tmp_path / "a.png", 224, crop_from) - (255, 0, 0)) < 4).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_a_large_picture_is_turned_upright(name, tmp_path):
    picture, turned = Image.new("L", (2500, 100), 255), Image.Exif()
    picture.paste(0, (0, 0, 1250, 100))
    turned[0x0112] = 6
    picture.save(tmp_path / name, exif=turned)
    pixels = read_image(tmp_path / name, 224, None)
    assert pixels[:100].max() < 10 and pixels[124:].min() > 245


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads Linux's count of memory")
def test_a_huge_picture_is_in_memory_only_once(tmp_path):
    Image.new("L", (9400, 9400)).save(tmp_path / "a.png")
    code = "import sys; from whenabouts.media.images import *; read_image(Path(sys.argv[1]), 224, None);"
    command = [sys.executable, "-c", code + "print(Path('/proc/self/status').read_text())", tmp_path / "a.png"]
    assert int(subprocess.check_output(command, text=True).partition("VmHWM:")[2].split()[0]) < 400_000  # kB


def test_a_still_of_a_film_finds_its_own_shots_and_not_the_rest(run, shared, tmp_path):
    film = shared / "footage/film.webm"
    Image.fromarray(read_stills(film, [20])[0]).save(tmp_path / "man.png")
    rows = run("find", "--like", tmp_path / "man.png", film, "--json").rows
    assert (rows[0]["start"], rows[0]["end"]) == pytest.approx((13, 29), abs=4)
    assert sum(row["end"] - row["start"] for row in rows) < 25
