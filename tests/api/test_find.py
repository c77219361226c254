"""`find` on real pictures, from Python and from the command line."""

import os
import shutil
import subprocess
import sys

import pytest

import whenabouts

CAT, CAT_AGAIN, COFFEE, ASTRONAUT, ROCKET = (0, 4), (12, 16), (4, 8), (8, 12), (16, 20)


def times(span):
    return round(span.start), round(span.end)


def test_find_returns_typed_moments(sample):
    (match,) = whenabouts.find("a cup of coffee", sample)
    assert isinstance(match, whenabouts.Moment)
    assert (match.start, match.end) == pytest.approx(COFFEE, abs=0.2)
    assert 0.5 < match.score <= 1
    assert (match.video, match.query, match.context, match.enriched) == (sample, "a cup of coffee", None, None)


def test_every_occurrence_is_found(sample):
    assert sorted(times(match) for match in whenabouts.find("a cat", sample)) == [CAT, CAT_AGAIN]


@pytest.mark.parametrize(
    ("query", "moment", "context"),
    [
        ("a cat before a cup of coffee", CAT, COFFEE),
        ("a cat after an astronaut", CAT_AGAIN, ASTRONAUT),
        ("Before a rocket, a cat", CAT_AGAIN, ROCKET),
        ("after a cup of coffee, a cat", CAT_AGAIN, COFFEE),
        ("a cat then a rocket", (12, 20), ROCKET),
        ("a cat and then a cup of coffee", (0, 8), COFFEE),
        ("a woman smiles while wearing a space suit", ASTRONAUT, ASTRONAUT),
    ],
)
def test_a_temporal_word_chooses_the_occurrence(query, moment, context, sample):
    best = whenabouts.find(query, sample)[0]
    assert (times(best), times(best.context)) == (moment, context)


@pytest.mark.parametrize(
    "query",
    [
        "a cup of coffee after a herd of elephants crosses a river",
        "a cup of coffee then a herd of elephants",
        "a cup of coffee while it snows on a motorway",
        "a before and after photo of a cup of coffee",
        "a cup of coffee after dark",
    ],
)
def test_a_context_that_cannot_be_found_does_no_harm(query, sample):
    best = whenabouts.find(query, sample)[0]
    assert (times(best), best.context) == (COFFEE, None)


def test_json_has_the_documented_keys_best_first(sample, run):
    result = run("find", "a cat after an astronaut", sample, "--json", "--min-score", 0)
    assert list(result.rows[0]) == [
        "video",
        "query",
        "start",
        "end",
        "score",
        "enriched",
        "context",
        "box",
        "written",
        "sources",
        "recorded_at",
        "recorded_from",
        "camera",
    ]
    assert result.rows[0]["context"] == pytest.approx(ASTRONAUT, abs=0.2)
    scores = [row["score"] for row in result.rows]
    assert scores == sorted(scores, reverse=True)
    assert result.err == "Indexing sample.mp4\n"


def test_the_terminal_shows_times_score_and_a_strip(sample, run):
    start, dash, end, score, strip, video = run("find", "a rocket on its launch pad", sample).out.split(maxsplit=5)
    assert (start[:4], dash, end) in {("0:15", "-", "0:20.0"), ("0:16", "-", "0:20.0")}
    assert 0.5 < float(score) <= 1
    assert strip == "·" * 19 + "█" * 5
    assert video.strip() == str(sample)


def test_top_limits_the_list_and_says_so(sample, run):
    result = run("find", "a cat", sample, "--top", 1)
    assert len(result.out.splitlines()) == 1 and "raise --top" in result.err


def test_an_absent_event_gives_nothing_but_keeps_a_best_guess(sample, run):
    result = run("find", "people playing football", sample)
    assert (result.status, result.out) == (1, "")
    assert run("find", "people playing football", sample, "--min-score", 0).status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "the query is empty"),
        (["  \t"], "the query is empty"),
        (["a very " * 50 + "long cat"], "reads 64"),
        (["x" * 100_000], "too long"),
        (["a cat", "--top", 0], "at least 1"),
        (["a cat", "--min-score", 40], "from 0 to 1"),
        (["a cat", "--min-score", "nan"], "from 0 to 1"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_indexed(arguments, cause, sample, run, index_dir):
    result = run("find", *arguments, sample)
    assert result.status == 2 and cause in result.err
    assert not list(index_dir.iterdir())


def test_a_query_that_is_not_valid_text_is_refused(sample):
    with pytest.raises(whenabouts.InputError, match="not valid text"):
        whenabouts.find(os.fsdecode(b"caf\xe9"), sample)


def test_nothing_to_search_is_an_error(tmp_path, run):
    assert "nothing is indexed" in run("find", "a cat").err
    assert "no videos here" in run("find", "a cat", tmp_path).err
    with pytest.raises(whenabouts.VideoError, match="no such file"):
        whenabouts.find("a cat", tmp_path / "missing.mp4")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_a_file_name_is_never_read_as_styling(video, run):
    odd = video.rename(video.with_name("[bold red]\x1b[2J:smile:.mp4"))
    result = run("find", "a red screen", odd)
    assert r"[bold red]\x1b[2J:smile:.mp4" in result.out and "\x1b" not in result.out + result.err


def test_a_search_imports_no_training_library_and_sends_no_telemetry(sample, tmp_path):
    whenabouts.index(shutil.copy(sample, tmp_path))
    program = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "os.fork") and print(event))
import whenabouts
print(len(whenabouts.find("a cat")), sorted({"av", "torch", "transformers"} & set(sys.modules)))
"""
    # CI=true would turn OpenVINO's telemetry off for us.
    hidden = ("CI", "OPENVINO_TELEMETRY_OPTOUT", "ORT_DISABLE_TELEMETRY")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    result = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("2 []\n", "")


@pytest.mark.parametrize(
    ("query", "truth"),
    [
        ("a red car", (15, 19)),
        ("a white car after the red car", (25.5, 28)),
        ("a white car before the red car", (4.5, 9)),
    ],
)
def test_real_footage(query, truth, shared):
    assert whenabouts.find(query, shared / "footage/cars.mp4")[0].span.iou(whenabouts.Span(*truth)) > 0.6
    assert not whenabouts.find("a dog running on a beach")


def test_a_brief_shot_of_a_film_is_found_without_its_neighbours(shared):
    best = whenabouts.find("a clock tower against the sky", shared / "footage/film.webm", min_score=0)[0]
    assert (best.start, best.end) == pytest.approx((6.5, 9.2), abs=0.3)
