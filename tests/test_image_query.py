import pytest
from PIL import Image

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
    for picture, cause in ((base, "not JPEG, PNG"), (tmp_path / "none.png", "No such file")):
        result = run("find", "--like", picture, base)
        assert result.status == 2 and cause in result.err
    assert "say what to look for" in run("find").err


def test_a_still_of_a_film_finds_its_own_shots_and_not_the_rest(run, shared, tmp_path):
    film = shared / "footage/film.webm"
    Image.fromarray(read_stills(film, [20])[0]).save(tmp_path / "man.png")
    rows = run("find", "--like", tmp_path / "man.png", film, "--json").rows
    assert (rows[0]["start"], rows[0]["end"]) == pytest.approx((13, 29), abs=4)
    assert sum(row["end"] - row["start"] for row in rows) < 25
