"""The similarity curve, the starting span and the windows, on real video."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from modelling import CPU

from whenabouts.core.types import Request, Sample, Span, Target, Task, Track
from whenabouts.indexing.library import Library
from whenabouts.research.models.edvtg import similarity_features
from whenabouts.research.models.edvtg.generation import ConstrainedGeneration
from whenabouts.research.models.edvtg.inputs import roundest_time
from whenabouts.research.models.edvtg.model import EdVtg
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.store.store import Store

COFFEE = Sample("", Request(("a cup of coffee",)), (Target((Span(4, 8),), enriched="a rocket on its pad"),))


@pytest.fixture(scope="module")
def indexed(encoder, sample, tmp_path_factory):
    return Library(Store(tmp_path_factory.mktemp("index")), encoder).video(sample)


@pytest.fixture
def build(encoder, world):
    def build(*overrides):
        recipe = read_recipe("features", [f"model.language_model={world / 'language-model'}", *overrides])
        return EdVtg(recipe.model, encoder, CPU)

    return build


def test_cells_end_on_cuts_and_average_what_they_cover():
    track = Track(np.array([0, 1, 2.3, 2.4]), np.eye(4), 4.0, "")
    edges, cuts = similarity_features.cell_edges(Span(0, 4), 2, track, np.array([0, 0.1, 0.9, 0.2, 0]))
    assert (edges.tolist(), cuts[1]) == ([0, 2.3, 4], 0.9)
    means = similarity_features.cell_means(np.array([1.0, 2, 3, 4]), track, edges)
    assert means == pytest.approx([(1 + 2 * 1.3) / 2.3, (3 * 0.1 + 4 * 1.6) / 1.7])


@pytest.mark.parametrize("decoder", [[], ["model.decoder.kind=regression", "model.losses.likelihood=0"]])
def test_before_training_it_answers_as_the_default_grounder_does(build, indexed, decoder):
    grounder = build("model.enrichment=none", *decoder).grounder()
    coffee, football = grounder.ground(indexed, Request(("a cup of coffee", "children play football"), Task.ARTICLE))
    assert (coffee.moments[0].start, coffee.moments[0].end) == pytest.approx((4, 8), abs=0.2)
    assert football.moments[0].score < 0.4 < coffee.moments[0].score


def test_windows_find_each_occurrence(build, indexed):
    (answer,) = (
        build("model.windows.seconds=8", "model.enrichment=none").grounder().ground(indexed, Request(("a cat",)))
    )
    found = sorted(moment.span for moment in answer.moments if moment.score > 0.5)
    assert [(span.start, span.end) for span in found] == [pytest.approx(ends, abs=0.3) for ends in ((0, 4), (12, 16))]


@pytest.mark.parametrize("query", ["a cat", "children play football"])
def test_the_default_grounders_score_can_be_kept(build, indexed, encoder, query):
    model = build("model.windows.seconds=8", "model.enrichment=none", "model.proposals=default", "model.score=default")
    untrained = model.grounder().ground(indexed, Request((query,)))
    assert untrained == SimilarityGrounder(encoder).ground(indexed, Request((query,)))
    model.network.language.new_head.data.normal_()
    model.network.decoder.of_cell.weight.data.normal_()
    ours, default = (
        one.ground(indexed, Request((query,)))[0] for one in (model.grounder(), SimilarityGrounder(encoder))
    )
    assert ours.moments[0].score == pytest.approx(default.moments[0].score, abs=1e-5)


def test_only_what_the_frames_show_is_enriched(build, indexed):
    model, rng = build("model.windows.seconds=64", "model.video.sampled_from=starting_span"), np.random.default_rng(0)
    shown = model.example(COFFEE, indexed, rng)
    assert shown.view.seen.iou(Span(4, 8)) > 0.8 and len(shown.passes) == 2
    assert len(model.example(replace(COFFEE, request=Request(("a rocket",))), indexed, rng).passes) == 1
    assert [roundest_time(*ends) for ends in ((5, 11), (8.5, 11), (0.3, 0.4), (2, 2))] == [8, 10, 0.375, 2]


def test_only_the_best_window_need_be_enriched(build, indexed, monkeypatch):
    monkeypatch.setattr(ConstrainedGeneration, "_departure", lambda self, query, _: (1, self._endings[0]))
    for which, enriched in (("all", [True, True]), ("best", [True, False])):
        grounder = build("model.windows.seconds=8", f"model.windows.enrich={which}").grounder()
        (answer,) = grounder.ground(indexed, Request(("a cat",)))
        assert [bool(one.enriched) for one in answer.moments[:2]] == enriched


def test_a_neighbour_lends_its_window_only_if_the_event_is_there(build, indexed):
    model, rng = build("model.windows.seconds=8", "model.windows.candidates=1"), np.random.default_rng(0)
    first = model.example(COFFEE, indexed, rng)
    beside = model.example_beside(first, replace(COFFEE, request=Request(("coffee",))), indexed, rng)
    assert beside.view.window == first.view.window and len(model.collate([first, beside]).tree_view) == 1
    rocket = Sample("", Request(("a rocket",)), (Target((Span(16, 20),)),))
    assert model.example_beside(first, rocket, indexed, rng).view.window != first.view.window


def test_the_curve_is_that_of_the_original_query(build, indexed):
    model = build()
    with_label, without = (
        model.example(replace(COFFEE, targets=(target,)), indexed, np.random.default_rng(0))
        for target in (COFFEE.targets[0], Target((Span(4, 8),)))
    )
    assert len(with_label.passes) == 2
    assert torch.equal(with_label.view.cues, without.view.cues)
    assert 4 <= 20 * with_label.view.edges[with_label.view.cues[0, :, 0].argmax()] < 8


def test_training_sees_windows_with_the_event_and_without(build, indexed):
    model = build("model.windows.seconds=8")
    second_cat = Sample("", Request(("a cat",)), (Target((Span(12, 16),)),))
    examples = [model.example(second_cat, indexed, np.random.default_rng(seed)) for seed in range(40)]
    assert {example.spans[0] is None for example in examples} == {True, False}
    for example in examples:
        window, (span,) = example.view.window, example.spans
        assert 0 <= window.start < window.end <= 20
        if span:
            assert window.start + span.start * window.length == pytest.approx(max(12, window.start))
        else:
            assert window.overlap(Span(12, 16)) < 2
