"""`align`: reading a list of steps, and placing them together."""

import pytest

import whenabouts
from whenabouts import Moment, Span
from whenabouts.grounding.ordering import in_order
from whenabouts.language.steps import parse_steps

STEPS = ["Boil 1.5 l of water", "2 eggs go in", "Serve"]


@pytest.mark.parametrize(
    "text",
    [
        "Boil 1.5 l of water\n2 eggs go in\nServe",
        "Eggs\n\nBoil 1.5 l of water\r\n2 eggs go in\r\nServe\r\n\r\n",
        "Eggs\n====\nBoil 1.5 l of water\n\n2 eggs go in\n\nServe",
        "My eggs\n1. Boil 1.5 l\n   of water\n2) 2 eggs go in\n(3) Serve\n\nEnjoy!",
        "# Eggs\nIngredients:\n- eggs\n- water\n\n## Method\n1.Boil 1.5 l of water\n1. 2 eggs go in\n1. **Serve**",
        "Step 1: Boil 1.5 l of water\nSTEP 2 - 2 eggs go in\nStep 3\n\nServe",
        "Steps:\n• Boil 1.5 l of water\n* 2 eggs go in\n- [ ] Serve",
        "a) Boil 1.5 l of water\nb) 2 eggs go in\nc) Serve",
    ],
)
def test_steps_are_read_as_people_type_them(text):
    assert parse_steps(text).steps == STEPS


def test_one_paragraph_is_split_into_sentences():
    assert parse_steps("Mr. Li boils water. He serves it!").steps == ["Mr. Li boils water.", "He serves it!"]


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
    assert list(result.rows[2]) == ["video", "query", "start", "end", "score", "enriched", "context"]
    assert "not shown" in run("align", sample.with_name("steps.txt"), sample).out.splitlines()[2]


def test_align_from_python(sample):
    rocket, absent, coffee = whenabouts.align(["a rocket", "children play football", "a cup of coffee"], sample)
    assert (round(rocket.start), absent, round(coffee.start)) == (16, None, 4)


@pytest.mark.parametrize(("text", "cause"), [("\n\n", "from 1 to 500 steps, not 0"), ("a cat\n" * 501, "not 501")])
def test_too_few_or_too_many_steps_are_refused(text, cause, sample, run, tmp_path):
    (tmp_path / "steps.txt").write_text(text)
    result = run("align", tmp_path / "steps.txt", sample)
    assert result.status == 2 and cause in result.err
