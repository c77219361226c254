"""Text on screen, on a small lecture."""

import re

import cv2
import numpy as np
import pytest
from filming import film
from lecture import SLIDES, film_lecture, slide_at
from serving import serving, wait_until_indexed

import whenabouts
from whenabouts import Box, Span
from whenabouts.query.parsing import parse_query
from whenabouts.sources.text.lines import TextLine
from whenabouts.sources.text.ocr_engine import OcrEngine
from whenabouts.sources.text.text_search import TextSearch


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    folder, real, read = tmp_path_factory.mktemp("lecture"), OcrEngine.read, []
    path = film_lecture(folder / "lecture.mp4")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(OcrEngine, "read", lambda *given: read.append((one := real(*given)).text) or one)
        whenabouts.index(path, ocr=True, index_dir=folder / "index")
    return path, ("--index", folder / "index"), [text for text in read if len(text) > 1]


def test_each_line_is_read_once(lecture):
    assert sorted(lecture[2]) == sorted(text for title, lines in SLIDES.values() for text in (title, *lines))


def test_a_result_has_the_words_their_time_and_their_box(run, lecture):
    path, index, _ = lecture
    (found,) = run("find", '"subduction"', path, *index, "--json").rows
    assert (found["start"], found["end"]) == pytest.approx((16, 22), abs=0.6)
    assert (found["written"], found["sources"]) == ("Subduction builds volcanoes", ["written"])
    assert found["box"][:2] == pytest.approx([50 / 640, 142 / 360], abs=0.02)
    assert 'written: "Mitochondria make most of the energy' in run("find", '"most of the energy"', path, *index).out
    assert [row["end"] for row in run("find", "mitochondria", path, *index, "--json").rows] == pytest.approx(
        [11], abs=0.6
    )
    assert run("find", '"quantum computing"', path, *index).status == 1
    assert not any(row["written"] for row in run("find", "mitochondria", path, *index, "--no-ocr", "--json").rows)


def test_slides_make_chapters_and_place_an_agenda(run, lecture, tmp_path):
    path, index, _ = lecture
    result = run("chapters", path, *index, "--json", "--export", tmp_path / "chapters.txt")
    assert [row["title"] for row in result.rows] == [title for title, _ in SLIDES.values()]
    assert [row["start"] for row in result.rows] == pytest.approx(list(SLIDES), abs=0.6)
    assert "YouTube needs chapters of at least 10 s, and this has 1 shorter one" in result.err
    (agenda := tmp_path / "agenda.txt").write_text("1. Cell biology\n2. Tectonics\n3. Questions\n")
    placed = run("align", agenda, path, *index, "--json").rows
    assert [row["start"] for row in placed] == pytest.approx(list(SLIDES), abs=0.6)
    assert run("transcript", path, "--ocr", *index, "--json").rows[-1]["text"] == "Write to room 214"


def test_the_server_gives_the_text_and_the_chapters(lecture, encoder):
    with serving([lecture[0]], lecture[0].parent, encoder) as client:
        video = f"/api/videos/{wait_until_indexed(client)['lecture.mp4']['id']}"
        (found,) = client.get("/api/search", params={"q": "continents", "in": "written"}).json()["moments"]
        assert (found["written"], found["sources"]) == ("Continents drift slowly", ["written"])
        assert client.get(f"{video}/chapters").json()["chapters"][1]["title"] == "Plate tectonics"
        assert client.get(f"{video}/transcript/txt?in=written").text.startswith("Cell biology\n")
        assert "--speech makes one" in client.get(f"{video}/transcript").json()["detail"]


def test_text_in_another_script_is_reported(run, tmp_path, lecture):
    def slide(time):
        text = "Summer timetable" if time < 4 else "Расписание поездов"
        return cv2.putText(np.full((360, 640, 3), 255, np.uint8), text, (40, 180), cv2.FONT_HERSHEY_COMPLEX, 1.4, 0, 2)

    video = film(tmp_path / "slides.mp4", slide, range(16), rate=2)
    for command in (["find", '"Расписание"', video], ["transcript", video]):
        result = run(*command, "--ocr")
        assert re.search(r"slides.mp4, from 0:0[34]\S*, could not be read", result.err)
    assert result.out.split()[-2:] == ["Summer", "timetable"]
    assert "query's script cannot be read" in run("find", "Расписание", lecture[0], *lecture[1]).err
    assert "be read" not in run("find", '"timetable"', lecture[0], *lecture[1]).err


def test_a_number_format_that_would_overflow_is_replaced(monkeypatch):
    monkeypatch.setattr("whenabouts.sources.text.ocr_engine._WIDE_ENOUGH", ())  # as fp16 is, on Arm
    engine, slide = OcrEngine(), slide_at(22)
    assert engine.read(slide, engine.detect(slide, 1)[0]).text == "Questions"
    for part in (engine._detector, engine._recogniser()):
        model = part.session.session.get_compiled_model()
        assert model.get_property("INFERENCE_PRECISION_HINT").get_type_name() == "f32"


def test_damaged_text_is_reported_and_read_again(run, video, index_dir):
    assert run("index", video, "--ocr").status == 0
    (stored,) = index_dir.glob("tracks/*-text.*")
    stored.write_bytes(stored.read_bytes().replace(b"[]", b"{}"))
    assert "damaged; --ocr makes it again" in run("find", '"exit"', video).err
    assert "damaged" not in run("find", '"exit"', video, "--ocr").err
    assert run("status").out.startswith("ok") and run("prune", video).status == 0 and not stored.exists()


@pytest.mark.parametrize(
    ("shown", "asked", "matches"),
    [
        ("The mitochondrla", "mitochondria", True),
        ("photosynthesls", "photosynthesis", True),
        ("CHUREH RD", "Church Rd", True),
        ("ChurchRd", "Church Rd", True),
        ("SoyouthinkIcanstoptraffic Huh?", "stop traffic", True),
        ("Ro0m 2l4", "room 214", True),
        ("Room 215", "room 214", False),
        ("Budget 2023", "budget 2024", False),
        ("a mouse", "a house", False),
        ("the cart", "art", False),
    ],
)
def test_a_misread_letter_is_tolerated_and_another_word_is_not(shown, asked, matches):
    search = TextSearch([TextLine(Span(1, 5), shown, Box(0.1, 0.1, 0.5, 0.1))])
    assert [one.written for one in search.moments(parse_query(f'"{asked}"'))] == [shown] * matches


def test_a_caption_in_real_footage_is_read(shared):
    found = whenabouts.find('a caption that says "statement on Iran"', shared / "footage/speech.mp4", ocr=True)
    assert [(one.start, one.end) for one in found] == [pytest.approx((2.5, 9), abs=1)] and found[0].box.y > 0.75
