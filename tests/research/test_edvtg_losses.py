"""The losses, MIL, and the packing that must change neither."""

import math
from dataclasses import replace

import pytest
import torch
from modelling import ABSENT, ARTICLE, SINGLE, build, draw, losses_and_gradients
from torch.testing import assert_close

from whenabouts.core.types import Span
from whenabouts.research.models.edvtg import losses
from whenabouts.research.models.edvtg.intervals import Guesses

CLOSE = {"atol": 2e-4, "rtol": 1e-3}


def guess(*spans, chances=(1.0,)):
    return Guesses(torch.tensor([spans]), torch.tensor([chances]).log())


@pytest.mark.parametrize(
    ("guessed", "truth", "l1", "giou"),
    [
        ((0.3, 0.2), (0.3, 0.2), 0, 0),
        ((0.4, 0.4), (0.6, 0.4), 0.2, 1 - 0.2 / 0.6),  # 0.2 to 0.6 against 0.4 to 0.8
        ((0.1, 0.2), (0.8, 0.4), 0.9, 1 + 0.4 / 1.0),  # apart, with 0.4 of their hull empty
        ((0.5, 0.8), (0.4, 0.2), 0.7, 1 - 0.2 / 0.8),  # one inside the other
        ((0.5, 0.8), (0.4, 0.0), 0.1, 0),  # an instant: the centre alone
    ],
)
def test_equation_5(guessed, truth, l1, giou):
    assert losses.l1(guess(guessed), torch.tensor([truth])).item() == pytest.approx(l1, abs=1e-6)
    assert losses.giou(guess(guessed), torch.tensor([truth])).item() == pytest.approx(giou, abs=1e-6)


def test_several_guesses_count_by_their_chances():
    guesses, truth = guess((0.3, 0.2), (0.8, 0.2), chances=(0.25, 0.75)), torch.tensor([(0.3, 0.2)])
    assert losses.l1(guesses, truth).item() == pytest.approx(0.75 * 0.5)
    assert losses.likelihood(guesses, truth).item() == pytest.approx(math.log(4))


def test_the_answer_has_the_best_expected_iou_and_need_not_be_the_likeliest():
    guesses = guess((0.8, 0.1), (0.30, 0.2), (0.31, 0.2), chances=(0.4, 0.35, 0.25))
    assert guesses.best().tolist() == [pytest.approx([0.30, 0.2])]


def test_the_total_loss_of_a_model_that_knows_nothing(world):
    model = build(world, "model.losses={language: 2, l1: 3, giou: 5, presence: 7}", "model.decoder.pointer=false")
    language, last = model.network.language, model.network.decoder.mlp[-1]
    for parameter in (language.head.weight, language.new_head, last.weight, last.bias):
        parameter.data.zero_()
    output = model.objective()(model.collate([draw(model, world, SINGLE)]))

    # Every token is as likely as any other. The guess is 0.25 to 0.75, and the truth 0.125 to 0.375.
    parts = {"language": math.log(language.size + 4), "l1": 0.25 + 0.25, "giou": 1 - 0.2, "presence": math.log(2)}
    assert {name: output[name].item() for name in parts} == pytest.approx(parts)
    assert output["loss"].item() == pytest.approx(2 * parts["language"] + 3 * 0.5 + 5 * 0.8 + 7 * math.log(2))
    assert output["mil_chose_enrichment"].item() == 1  # a tie, by equation 6


def test_equation_4_is_the_cross_entropy_of_the_answer_alone(world):
    model = build(world, "model.enrichment=always")
    example = draw(model, world, SINGLE)
    batch, network = model.collate([example]), model.network
    states = network.language(network.embed(batch.ids, network.watch(batch.features).tokens))[0]
    length = len(example.passes[0].answers[0])
    expected = torch.nn.functional.cross_entropy(
        network.language.logits(states[-length - 1 : -1]), batch.ids[0, -length:]
    )
    assert_close(model.objective()(batch)["language"][0], expected)


def test_the_answers_are_the_papers(world):
    model = build(world, "model.presence_first=false", "model.losses.presence=0", "model.enrichment=always")
    vocabulary, example = model.vocabulary, draw(model, world, ARTICLE)
    recurring, absent, instant, _ = example.passes[0].answers
    assert (vocabulary.text(recurring), recurring[-1]) == (
        "The query the small blue cross falls occurs at",
        vocabulary.interval,
    )
    assert vocabulary.text(absent) == "The query the square rises never occurs in the video"
    assert max(absent) < vocabulary.size
    assert instant[-1] == vocabulary.point
    assert example.spans[0] == Span(20 / 32, 28 / 32)  # the longest occurrence


def test_mil_has_two_passes_for_one_query_and_four_for_several(world):
    model = build(world)
    assert [one.enriched for one in draw(model, world, SINGLE).passes] == [1, 0]
    assert len({one.answers for one in draw(model, world, ARTICLE).passes}) == 4
    assert len(draw(model, world, ABSENT).passes) == 1


@pytest.mark.parametrize("sample", [SINGLE, ARTICLE], ids=["single", "article"])
def test_gradients_come_only_from_the_pass_that_mil_chose(world, sample):
    model, winners = build(world), set()
    for number in range(6):
        example = draw(model, world, sample, number)
        example = replace(example, passes=example.passes[:: 1 if number % 2 else -1])
        alone = [losses_and_gradients(model, [replace(example, passes=(one,))]) for one in example.passes]
        best = min(range(len(alone)), key=lambda at: (alone[at][0]["l1"] + alone[at][0]["giou"]).item())
        output, gradients = losses_and_gradients(model, [example])
        assert_close(output["loss"], alone[best][0]["loss"], **CLOSE)
        assert_close(gradients, alone[best][1], **CLOSE)
        assert not torch.allclose(gradients, alone[best - 1][1], **CLOSE)
        assert output["mil_chose_enrichment"].item() == pytest.approx(example.passes[best].enriched)
        winners.add(best)
    assert len(winners) > 1


def test_with_every_pass_grounded_mil_chooses_only_the_words(world):
    model, usual = build(world, "model.mil_grounds_all=true"), build(world)
    example = draw(model, world, SINGLE)
    alone = [losses_and_gradients(usual, [replace(example, passes=(one,))])[0] for one in example.passes]
    ours, published = (losses_and_gradients(one, [example])[0] for one in (model, usual))
    assert_close(ours["giou"], (alone[0]["giou"] + alone[1]["giou"]) / 2, **CLOSE)
    assert_close(ours["language"], published["language"], **CLOSE)
    assert ours["giou"] > published["giou"]


def test_a_margin_lets_mil_take_an_enrichment_that_is_a_little_worse(world):
    def taken(margin):
        model = build(world, f"model.mil_margin={margin}")
        batch = model.collate([draw(model, world, SINGLE, number) for number in range(12)])
        return model.objective()(batch)["mil_chose_enrichment"].mean()

    assert taken(0) < taken(1) == 1


@pytest.mark.parametrize("gradient_checkpointing", [False, True])
def test_packed_passes_equal_separate_ones(world, gradient_checkpointing):
    packed, apart = build(world), build(world, "model.packed=false")
    clips = (SINGLE, 1), (SINGLE, 0), (ARTICLE, 0), (ABSENT, 2), (ABSENT, 0)
    examples = [draw(packed, world, *one) for one in clips]
    assert [len(model.collate(examples).tree_view) for model in (packed, apart)] == [3, 10]
    assert [len(model.collate(examples).ids) for model in (packed, apart)] == [1, 10]
    ours = losses_and_gradients(packed, examples, gradient_checkpointing=gradient_checkpointing)
    assert_close(ours, losses_and_gradients(apart, examples), equal_nan=True, **CLOSE)


@pytest.mark.parametrize(
    "overrides",
    [
        [],
        ["model.decoder.kind=spans", "model.losses.likelihood=1"],
        ["model.video.frames=30", "model.video.stride=3", "model.decoder.frame_tokens=false"],
        ["model.times=text", "model.enrichment=always"],
        ["model.times=tokens", "model.enrichment=offline"],
    ],
    ids=" ".join,
)
def test_padding_and_batching_change_no_result(world, overrides):
    model = build(world, *overrides)
    examples = [draw(model, world, sample, number) for number, sample in enumerate((ABSENT, ARTICLE, SINGLE))]
    together, gradients = losses_and_gradients(model, examples)
    alone = [losses_and_gradients(model, [example]) for example in examples]
    assert_close(together["loss"], torch.cat([output["loss"] for output, _ in alone]), **CLOSE)
    assert_close(gradients, sum(one for _, one in alone), **CLOSE)


def test_a_partial_last_window_is_masked(world):
    front_end = build(world, "model.video.frames=6").network.front_end
    features = torch.randn(1, 6, 17, 64)
    before = front_end(features).tokens
    front_end.places.data[2:] += 1 + torch.randn(2, 64)  # real in the first window, padding in the second
    after = front_end(features).tokens
    assert_close(after[:, 2:], before[:, 2:])
    assert not torch.allclose(after[:, :2], before[:, :2], atol=1e-3)


def test_every_trained_parameter_gets_a_gradient_and_no_other_does(world):
    model = build(world)
    losses_and_gradients(model, [draw(model, world, ARTICLE)])
    for name, parameter in model.network.named_parameters():
        is_frozen = name.startswith(("language.backbone", "language.head")) and "lora_" not in name
        assert (parameter.grad is None) == is_frozen, name


def test_a_batch_of_absent_queries_gives_gradients_for_the_same_weights(world):
    """Or the processes of an FSDP run would reduce buffers of different sizes."""
    reached = []
    for sample in (SINGLE, ABSENT):
        model = build(world)
        model.objective()(model.collate([draw(model, world, sample)]))["loss"].sum().backward()
        reached.append({name for name, one in model.network.named_parameters() if one.grad is not None})
    assert reached[0] == reached[1]
    assert not any(one.grad.any() for one in model.network.decoder.parameters())
