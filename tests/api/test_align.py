"""`align`: placing the steps of a list together."""

import pytest

import whenabouts
from whenabouts import Moment, Span
from whenabouts.combining.step_alignment import in_order


def guesses(*starts_and_scores):
    return [Moment(Span(start, start + 10), score) for start, score in starts_and_scores]


def test_the_order_settles_a_doubtful_step():
    steps = [guesses((10 * at, 0.9)) for at in range(10)]
    steps[3] = guesses((80, 0.4), (30, 0.3))
    placed = in_order(steps, 100, all_shown=False)[3][0]
    assert placed.start == 30 and placed.score > 0.4


def test_the_order_does_not_overrule_a_clear_step_or_invent_an_absent_one():
    steps = [guesses((10 * at, 0.9)) for at in range(10)]
    steps[3], steps[6] = guesses((80, 0.99), (30, 0.02)), guesses((60, 0.01))
    placed = in_order(steps, 100, all_shown=False)
    assert placed[3][0].start == 80 and placed[6][0].score < 0.2


def test_a_list_in_no_order_is_answered_one_by_one():
    steps = [guesses((start, 0.9), (10 * at, 0.3)) for at, start in enumerate([90, 40, 70, 10, 80, 0, 50, 20, 60, 30])]
    assert [one[0].span for one in in_order(steps, 100, all_shown=False)] == [one[0].span for one in steps]


def test_align_gives_a_line_for_each_step(sample, run):
    result = run("align", sample.with_name("steps.txt"), sample, "--json")
    assert [row["start"] and round(row["start"]) for row in result.rows] == [0, 4, None, 8, 12, 16]
    assert list(result.rows[2]) == [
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
    assert "not shown" in run("align", sample.with_name("steps.txt"), sample).out.splitlines()[2]


def test_align_from_python(sample):
    rocket, absent, coffee = whenabouts.align(["a rocket", "children play football", "a cup of coffee"], sample)
    assert (round(rocket.start), absent, round(coffee.start)) == (16, None, 4)


@pytest.mark.parametrize(("text", "cause"), [("\n\n", "from 1 to 500 steps, not 0"), ("a cat\n" * 501, "not 501")])
def test_too_few_or_too_many_steps_are_refused(text, cause, sample, run, tmp_path):
    (tmp_path / "steps.txt").write_text(text)
    result = run("align", tmp_path / "steps.txt", sample)
    assert result.status == 2 and cause in result.err


def test_a_repeated_step_takes_the_next_occurrence(sample):
    found = whenabouts.align(["A cat", "a cat.", "a cat"], sample)
    assert [one and round(one.start) for one in found] == [0, 12, None]


def test_three_white_cars_in_real_footage(shared):
    found = whenabouts.align("1. A white car 2. A white car 3. A white car", shared / "footage/cars.mp4")
    assert [one and round(one.start) for one in found] == [5, 25, None]


def test_align_says_what_it_took_and_sorts_by_time(sample, run, tmp_path):
    (tmp_path / "steps.txt").write_text("Ingredients:\n- eggs\n- milk\nMethod:\na rocket\na cup of coffee\n")
    result = run("align", tmp_path / "steps.txt", sample, "--json", "--sort", "time")
    assert [row["query"] for row in result.rows] == ["a cup of coffee", "a rocket"]
    assert 'Took 2 steps. Not taken as steps: "Ingredients:", "- eggs"' in result.err
