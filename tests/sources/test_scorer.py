"""The chance of a shot: the parts of a description, its rivals, and the fitted weights."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whenabouts
from whenabouts import Moment, Span
from whenabouts.combining.leaving_out import without
from whenabouts.core.types import unit
from whenabouts.encoders.rival_texts import default_rival_vectors, rival_texts
from whenabouts.query.parts import parts_of
from whenabouts.sources.shots.scorer import fitted_scorer
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.sought import described


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("a dog on the bed", ("dog", "bed")),
        ("A woman slices a tomato.", ("woman", "slices a tomato")),
        ("a hot air balloon", ()),
        ("?", ()),
    ],
)
def test_a_description_is_split_into_its_parts(sentence, parts):
    assert parts_of(sentence) == parts


@pytest.mark.parametrize(
    ("query", "kind", "neither", "rival"),
    [
        ("a dog", "poodle", "animal", "cat"),
        ("a vehicle", "bus", "vehicle", "road"),
        ("a motorbike", None, "motorcycle", "bicycle"),
        ("un chat", None, "kitten", "tiger"),
    ],
)
def test_kinds_and_synonyms_are_no_rivals(encoder, query, kind, neither, rival):
    standing, texts = described(query, encoder).standings[0], np.array(rival_texts())
    assert kind is None or kind in texts[standing.is_kind]
    assert neither not in texts[standing.is_rival] and rival in texts[standing.is_rival]


def test_the_stored_rival_vectors_are_those_of_the_texts(encoder):
    stored, some = default_rival_vectors(), slice(None, None, -61)
    assert len(stored) == len(rival_texts()) and np.array_equal(encoder.rivals, stored)
    assert np.vecdot(stored[some], encoder.encode_text(rival_texts()[some])).min() > 0.99


@given(st.floats(-20, 20), st.floats(0.01, 10), st.floats(0, 1), st.floats(1, 300))
def test_a_better_fit_never_scores_less(evidence, gain, brevity, scenes):
    measures, form = (
        {"bias": 1.0, "evidence": np.array([evidence, evidence + gain])},
        np.array([brevity, 1 - brevity, 0]),
    )
    worse, better = fitted_scorer().chances(measures, form, Searched(scenes, np.zeros(1), 60))
    assert 0 < worse <= better < 1


def test_clips_of_one_scene_count_once_and_varied_videos_each():
    frames = unit(1 + np.random.default_rng(0).standard_normal((5, 30, 256), np.float32))
    assert Searched.of(frames.mean(axis=1), [30] * 5, [300] * 5).scenes == 150
    assert Searched.of(frames[0, [0] * 5], [1] * 5, [300] * 5).scenes == 1


def test_one_part_does_not_answer_for_the_other(sample):
    assert whenabouts.find("coffee on a table", sample)
    assert whenabouts.find("a dog on a table", sample) == []


@pytest.mark.parametrize("query", ["asdfgh", "xqzt blorf", "wqe rtzu ghjk vbnm ycxs"])
def test_nonsense_finds_nothing(query, sample):
    assert whenabouts.find(query, sample) == []


def test_a_colour_must_beat_the_others(base):
    assert [round(one.start) for one in whenabouts.find("a red screen", base)] == [12]
    assert whenabouts.find("a yellow screen", base) == []


def test_a_clip_that_fits_from_end_to_end_is_found(shared):
    assert whenabouts.find("a technician on a lift", shared / "footage/nasa.mp4")


@pytest.mark.parametrize(
    ("video", "present", "absent"),
    [
        ("room.mp4", "a man beside a table", "a horse beside a table"),
        ("room.mp4", "an empty room", "an empty beach"),
        ("cars.mp4", "an empty car park", "an empty stadium"),
        ("cars.mp4", "a red car without a dog", "coffee without a dog"),
        ("cars.mp4", "a car in a car park", "a boat in a car park"),
    ],
)
def test_a_cameras_scene_does_not_answer_for_the_subject(shared, video, present, absent):
    assert whenabouts.find(present, shared / "footage" / video)
    assert whenabouts.find(absent, shared / "footage" / video) == []


@pytest.mark.parametrize(("unwanted", "score"), [(0.1, 0.81), (0.4, 0.54), (0.5, 0.18), (0.9, 0.036)])
def test_without_is_one_chance_and_not_the_other_until_the_other_is_likely(unwanted, score):
    (left,) = without([Moment(Span(0, 10), 0.9)], [Moment(Span(0, 10), unwanted)])
    assert left.score == pytest.approx(score)
