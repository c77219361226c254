"""Photos rank with videos."""

import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from filming import BLUE, RED, film, plain
from PIL import ExifTags, Image

import whenabouts
from whenabouts.media.stills import read_duration, read_stills

HEIC = Path(__file__).with_name("rocket.heic")  # the sample's rocket


@pytest.fixture
def folder(tmp_path, sample, base):
    (folder := tmp_path / "phone").mkdir()
    cat, coffee, astronaut = map(Image.fromarray, read_stills(sample, [2, 6, 10]))
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Pocket 2"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2026:03:01 14:05:32"
    cat.save(folder / "one.JPG", exif=exif)
    coffee.save(folder / "two.png")
    astronaut.save(folder / "three.webp")
    shutil.copy(HEIC, folder / "four.heic")
    shutil.copy(base, folder)
    return folder


def test_each_format_is_found_beside_the_videos(folder):
    wanted = {"a cat": "one.JPG", "a cup of coffee": "two.png", "an astronaut": "three.webp", "a rocket": "four.heic"}
    for query, name in (wanted | {"a red screen": "b.mp4"}).items():
        assert [one.video.name for one in whenabouts.find(query, folder, photos=True, top=1)] == [name]
    assert whenabouts.find("a giraffe", folder, photos=True) == []


def test_photos_that_are_passed_over_are_counted(folder, run):
    result = run("find", "a cat", folder)
    assert result.status == 1 and "4 photos" in result.err and "--photos" in result.err
    assert "photo" in run("find", "a cat", folder, "--photos").out
    assert run("find", "a cat", folder).status == 0  # they are in the index now
    assert run("find", "a cat", folder, "--no-photos").status == 1


def test_a_photo_has_its_own_date_and_camera(folder):
    (cat,), (rocket,) = (whenabouts.find(query, folder, photos=True, top=1) for query in ("a cat", "a rocket"))
    assert cat.recorded_at.replace(tzinfo=None) == datetime(2026, 3, 1, 14, 5, 32) and "Pocket 2" in cat.camera
    assert rocket.recorded_at.replace(tzinfo=None) == datetime(2026, 5, 17, 9, 30) and "Pocket 3" in rocket.camera
    assert whenabouts.find("a cat", folder, since="2026-04-01") == []
    assert whenabouts.find("a rocket", folder, since="2026-04-01", top=1)[0].video == rocket.video


def test_a_turned_photo_is_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6  # its left is the top
    Image.fromarray(np.hstack([plain(RED, (160, 120)), plain(BLUE, (160, 120))])).save(tmp_path / "a.jpg", exif=exif)
    (still,) = read_stills(tmp_path / "a.jpg", [0])
    assert still.shape[:2] == (320, 120) and still[10, 60, 0] > 200 and still[-10, 60, 2] > 200


def test_the_video_inside_a_motion_photo_is_searched(tmp_path, base):
    Image.fromarray(plain(BLUE)).save(photo := tmp_path / "PXL_20260301_140532000.MP.jpg")
    photo.write_bytes(photo.read_bytes() + base.read_bytes())
    (match,) = whenabouts.find("a red screen", tmp_path, photos=True)
    assert match.video == photo and (match.start, match.end) == pytest.approx((12, 15), abs=0.2)


def test_a_damaged_photo_is_named_and_the_rest_are_searched(folder, run):
    (folder / "two.png").write_bytes((folder / "two.png").read_bytes()[:200])
    result = run("find", "a cat", folder, "--photos")
    assert "one.JPG" in result.out and "two.png" in result.err and "damaged" in result.err


def test_a_reel_holds_a_photo_for_its_length(folder, tmp_path):
    film(folder / "b.mp4")
    matches = [whenabouts.find(query, folder, photos=True)[0] for query in ("a cat", "a red screen")]
    whenabouts.save(matches, reel := tmp_path / "reel.mp4")
    assert read_duration(reel) == pytest.approx(sum(one.span.length for one in matches), abs=0.2)
