"""Verdicts, examples and names change what a search finds, with no training."""

import json
import shutil
from pathlib import Path

import pytest
from filming import film
from PIL import Image

import whenabouts
from whenabouts import InputError, Span
from whenabouts.media.stills import read_stills

STORED = Path(__file__).parents[1] / "stored"
VISITS = [(6, 19), (22, 44.5), (50, 69), (74, 86), (92, 119), (124, 135.5)]  # of room.mp4


@pytest.fixture
def clip(sample, tmp_path):
    return Path(shutil.copy(sample, tmp_path))


@pytest.fixture
def pictures(sample, tmp_path):
    for name, pixels in zip(("cat", "cup", "rocket"), read_stills(sample, [2, 6, 18]), strict=True):
        Image.fromarray(pixels).save(tmp_path / f"{name}.jpg")
    return lambda name: tmp_path / f"{name}.jpg"


def starts(*arguments, **options):
    return sorted(round(one.start) for one in whenabouts.find(*arguments, **options))


def test_what_is_wrong_is_not_shown_again_and_only_for_that_query(clip, tmp_path, run):
    labels, other = tmp_path / "labels.jsonl", whenabouts.find("an animal", clip)
    assert run("judge", "a cat", "--wrong", f"{clip}@0-4", "--labels", labels).status == 0
    assert 0 not in [round(row["start"]) for row in run("find", "a cat", clip, "--labels", labels, "--json").rows]
    assert 0 not in starts("A cat", clip, labels=labels, min_score=0)
    assert starts("a cat", clip) == [0, 12]
    assert whenabouts.find("an animal", clip, labels=labels) == other != []


def test_an_accepted_moment_puts_those_like_it_next(clip, tmp_path):
    assert starts("our lodger", clip, min_score=0) == [0, 16]
    whenabouts.judge("our lodger", labels := tmp_path / "labels.jsonl", right=f"{clip}@0-4")
    reply = whenabouts.ask("our lodger", clip, labels=labels, min_score=0)
    assert [round(one.start) for one in reply.matches[:2]] == [0, 12]
    assert round(reply.doubtful[0].start) == 12


def test_wrong_moments_are_no_labels_for_eval(clip, tmp_path):
    whenabouts.judge("a cat", labels := tmp_path / "labels.jsonl", right=f"{clip}@0-4", wrong=f"{clip}@4-8")
    assert [(row.query, row.spans) for row in whenabouts.load_dataset(labels).rows] == [("a cat", (Span(0, 4),))]


def test_a_version_2_label_is_read(clip, tmp_path):
    line = {"version": 2, "video": "sample.mp4", "query": "a cat", "wrong": [12, 16]}
    (labels := tmp_path / "labels.jsonl").write_text(json.dumps(line))
    assert 12 not in starts("a cat", clip, labels=labels, min_score=0)


@pytest.mark.parametrize(("moment", "cause"), [("@0:50-0:55", "past the end"), ("@soon", "soon"), ("@5-2", "5")])
def test_a_moment_that_cannot_be_is_refused(clip, tmp_path, run, moment, cause):
    result = run("judge", "a cat", "--wrong", f"{clip}{moment}", "--labels", tmp_path / "labels.jsonl")
    assert result.status == 2 and cause in result.err and not (tmp_path / "labels.jsonl").exists()


def test_several_examples_and_one_of_what_is_not_wanted(clip, pictures):
    assert starts(None, clip, like=[pictures("cat"), pictures("rocket")]) == [0, 12, 16]
    assert starts(None, clip, like=f"{clip}@1-3") == [12]
    assert starts("a photograph", clip, like=pictures("rocket"), unlike=pictures("cat"), top=1) == [16]


def test_a_name_is_taught_used_corrected_and_forgotten(clip, pictures, run):
    assert "Tiggy is a cat" in run("teach", "Tiggy", "--like", pictures("cat")).out
    assert starts("Tiggy", clip) == starts("when was tiggy there?", clip) == [0, 12]
    assert starts("Tiggy after a cup of coffee", clip, top=1) == [12]
    assert starts("a cat that is not Tiggy", clip) == []

    assert run("teach", "tiggy", "--at", f"{clip}@13", "--rename", "Mr T").status == 0
    assert [(row["name"], len(row["like"])) for row in run("names", "--json").rows] == [("Mr T", 2)]
    assert len(whenabouts.teach("Mr T", drop=[1]).like) == 1
    assert starts("Mr T", clip) == [0, 12]
    assert run("names", "--forget", "Mr T").status == 0 and whenabouts.names() == []
    with pytest.raises(InputError, match="Mr T"):
        whenabouts.forget("Mr T")


def test_two_names_must_be_in_one_picture(clip):
    whenabouts.teach("Tiggy", f"{clip}@2")
    whenabouts.teach("Eileen", f"{clip}@10")
    assert starts("Eileen", clip) == [8]
    assert starts("Tiggy and Eileen", clip) == starts("Eileen and Tiggy", clip) == []


def test_a_version_1_name_is_known(clip, index_dir):
    shutil.copytree(STORED / "names-v1", index_dir, dirs_exist_ok=True)
    assert [(one.name, one.sort) for one in whenabouts.names()] == [("Tiggy", "a cat")]
    assert starts("Tiggy", clip) == [0, 12]


def test_one_person_is_told_from_the_others(shared, tmp_path):
    pixels = read_stills(shared / "footage/room.mp4", [at / 5 for at in range(350)], 384)
    room = film(tmp_path / "room.mp4", lambda time: pixels[round(5 * time)], range(350), rate=5)
    whenabouts.teach("Sam", f"{room}@10", sort="a person")

    def visits(query):
        found = whenabouts.find(query, room)
        return [at for at, visit in enumerate(VISITS) if any(one.span.overlap(Span(*visit)) > 2 for one in found)]

    assert visits("a person") == [0, 1, 2]
    assert visits("Sam") == [0]
    assert visits("a person who is not Sam") == [1, 2]
    assert whenabouts.find("when did Sam leave?", room)[0].end == pytest.approx(19, abs=2.5)
