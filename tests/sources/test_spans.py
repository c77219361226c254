"""From a curve of evidence to moments, on curves whose right answer is known."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whenabouts.combining.nms import nms
from whenabouts.combining.temporal_relations import related
from whenabouts.core.types import Moment, Span, Track, unit
from whenabouts.query.parsing import parse_query
from whenabouts.query.temporal import Relation
from whenabouts.sources.shots import spans
from whenabouts.sources.shots.constants import PROPOSAL_FLOOR as FLOOR
from whenabouts.sources.shots.timeline import Timeline


def steady_shot(seconds):
    vectors = unit(np.ones((seconds, 4)))
    return Timeline(Track(np.arange(seconds, dtype=float), vectors, seconds, "test"), vectors[:1], 1.0)


def found(evidence):
    return sorted((one.first, one.stop) for one in spans.propose(steady_shot(len(evidence)), evidence, FLOOR))


def moment(start, end, score=0.9):
    return Moment(Span(start, end), score)


@pytest.mark.parametrize("events", [[(40, 60)], [(0, 10), (90, 100)], [(10, 30), (60, 70)]])
def test_clear_events_are_found_to_within_a_second_or_two(events):
    evidence = np.zeros(100)
    for first, stop in events:
        evidence[first:stop] = 15
    assert np.array(found(evidence)) == pytest.approx(np.array(events), abs=2)


def test_a_brief_dip_does_not_split_an_event():
    evidence = np.zeros(100)
    evidence[30:60], evidence[45] = 15, 5
    assert len(found(evidence)) == 1


@given(st.lists(st.floats(-30, 30), min_size=1, max_size=80))
def test_any_curve_gives_disjoint_spans(values):
    evidence, timeline = np.array(values), steady_shot(len(values))
    proposals = spans.propose(timeline, evidence, FLOOR)
    ends = sorted((one.first, one.stop) for one in proposals)
    assert ends and all(0 <= first < stop <= len(evidence) for first, stop in ends)
    assert all(left[1] <= right[0] for left, right in pairwise(ends))


@pytest.mark.parametrize("trend", [0, 1e-4], ids=["level", "rising"])
def test_the_work_grows_linearly_however_often_the_event_recurs(trend, monkeypatch):
    weighed = []
    best_span = spans._best_span
    monkeypatch.setattr(spans, "_best_span", lambda *given: weighed.append(given[-1] - given[-2]) or best_span(*given))

    def work(seconds):
        weighed.clear()
        assert len(found((np.arange(seconds) % 30 < 5) * (15 + trend * np.arange(seconds)))) == seconds // 30
        return sum(weighed)

    assert work(24_000) < 9 * work(3_000)


@pytest.mark.parametrize(
    ("relation", "expected"),
    [(Relation.BEFORE, Span(20, 25)), (Relation.AFTER, Span(40, 45)), (Relation.THEN, Span(20, 35))],
)
def test_the_best_pair_is_on_the_right_side_and_near(relation, expected):
    bases = [moment(0, 5), moment(20, 25), moment(40, 45), moment(80, 85)]
    best = related(parse_query(f"a cat jumps {relation} a dog barks"), bases, [moment(30, 35)])[0]
    assert (best.span, best.context) == (expected, Span(30, 35))


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 10), st.floats(0, 1)), max_size=20))
def test_nms_drops_only_what_a_better_moment_overlaps(rows):
    moments = [moment(start, start + length, score) for start, length, score in rows]
    kept = nms(moments)
    assert all(left.end <= right.start for left, right in pairwise(sorted(one.span for one in kept)))
    assert all(any(one.span.overlap(other.span) and other.score >= one.score for other in kept) for one in moments)


def shots(*seconds):
    """Unlike pictures, one after another."""
    vectors = np.eye(len(seconds), dtype=np.float32).repeat(seconds, axis=0)
    return Timeline(Track(np.arange(len(vectors), dtype=float), vectors, len(vectors), "test"), vectors[:1], 1.0)


def test_a_shot_of_a_montage_is_parted_from_a_neighbour_that_fits_less():
    evidence = np.repeat([0.0] * 14 + [20, 13] + [0] * 14, seconds := [3] * 30)
    (rough, *_), (fitted, *_) = (spans.propose(shots(*seconds), evidence, FLOOR, refine) for refine in (False, True))
    assert rough.stop - rough.first > 3
    assert (fitted.first, fitted.stop) == (42, 45)


def test_a_long_shot_is_found_whole_though_the_evidence_fades():
    evidence = np.concatenate([np.zeros(60), np.full(20, 20.0), np.full(15, 8.0), np.zeros(60)])
    (rough, *_), (fitted, *_) = (spans.propose(shots(60, 35, 60), evidence, FLOOR, refine) for refine in (False, True))
    assert rough.stop < 90
    assert (fitted.first, fitted.stop) == (60, 95)


def test_a_shot_that_comes_back_is_not_joined_to_what_lies_between():
    evidence = np.repeat([0.0, 14, 0, 14, 0], seconds := [20, 10, 10, 10, 20])
    ends = sorted((one.first, one.stop) for one in spans.propose(shots(*seconds), evidence, FLOOR))
    assert ends == [(20, 30), (40, 50)]


@pytest.mark.parametrize("seconds", [1, 2, 900])
def test_a_shot_of_any_length_is_one_span_in_an_hour(seconds):
    lengths = [2000, seconds, 1600 - seconds]
    evidence = np.repeat([-2.0, 15, -2], lengths) + np.random.default_rng(0).normal(0, 0.5, 3600)
    assert spans.propose(shots(*lengths), evidence, FLOOR) == [spans.Proposal(2000, 2000 + seconds, None)]


def test_the_first_spans_are_the_same_without_the_others():
    evidence, timeline = np.random.default_rng(0).normal(3, 4, 2000), shots(*[20] * 100)
    firsts = [one for one in spans.propose(timeline, evidence, FLOOR) if one.parent is None]
    assert len(firsts) > 1
    assert spans.propose(timeline, evidence, FLOOR, sides=False) == firsts
