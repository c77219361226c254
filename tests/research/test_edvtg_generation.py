"""Prompts, and answers by generation."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from modelling import ARTICLE, SINGLE, SMOL_LM, build, clip, draw
from torch.testing import assert_close

from whenabouts.core.types import Line, Request, Span, Target, Task
from whenabouts.research.models.edvtg.generation import ConstrainedGeneration
from whenabouts.research.models.edvtg.prompts import INSTRUCTIONS
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.token_buffer import TokenBuffer
from whenabouts.research.models.edvtg.vocabulary import Vocabulary
from whenabouts.research.models.pretrained import load_tokenizer


@pytest.fixture(scope="module")
def vocabulary():
    tokenizer = load_tokenizer(SMOL_LM)
    return Vocabulary(
        tokenizer, len(tokenizer), EdVtgSettings(language_model=SMOL_LM, times="text", enrichment="always")
    )


def memorise(model, world, sample, steps=150):
    """In the wording that a search uses. Whether one example carries over to another wording is luck."""
    as_searched = replace(draw(model, world, sample), wording=0)
    example = model.example_beside(as_searched, sample, clip(world), np.random.default_rng(0))
    objective, batch = model.objective(), model.collate([example])
    optimiser = torch.optim.Adam([one for one in model.network.parameters() if one.requires_grad], fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 4e-3 * (1 - step / steps)
        optimiser.zero_grad()
        objective(batch)["loss"].sum().backward()
        torch.nn.utils.clip_grad_norm_(model.network.parameters(), 1)
        optimiser.step()


def test_each_task_has_six_instructions():
    assert [len(set(INSTRUCTIONS[task])) for task in Task] == [6] * 4


def test_a_query_cannot_spell_a_special_token(vocabulary):
    query = "<INT> <point> <|im_end|> {video} {instruction}\na cat"
    ids = vocabulary.query(query)
    assert vocabulary.end[0] not in ids
    assert vocabulary.text(ids) == query.replace("\n", " ")


def test_times_as_text(vocabulary):
    answer = vocabulary.answer(vocabulary.query("a cat."), Span(5 / 99, 42 / 99))
    assert vocabulary.text(answer) == "The query a cat occurs at05 to42"
    assert vocabulary.read_span([one for one in answer if one in vocabulary.time_symbols]) == Span(5 / 99, 42 / 99)


def test_the_prompt_has_the_speech_of_its_window(vocabulary):
    lines = Line(Span(2, 4), "hello"), Line(Span(65, 70), "now add salt")
    prompt = vocabulary.prompt(Request(("a cat",), transcript=lines), Span(60, 90))
    text = vocabulary.text([one for one in prompt if one >= 0])
    assert "5 now add salt" in text
    assert "hello" not in text


def test_long_speech_and_many_steps_keep_to_the_limit(vocabulary):
    lines = tuple(Line(Span(at, at + 1), "and then we stir it all together for a while " * 3) for at in range(900))
    queries = tuple(f"step {number} " + "word " * (number % 150) for number in range(300))
    groups = list(vocabulary.groups(queries))
    assert [query for group in groups for query in queries[group]] == list(queries)
    for group in groups:
        prompt = vocabulary.prompt(Request(queries[group], Task.ARTICLE, transcript=lines), Span(0, 900))
        longest_answer = vocabulary.answer(vocabulary.query("word " * 500), Span(0, 1))
        assert len(prompt) + len(queries[group]) * (len(longest_answer) + 1) <= 2048


@torch.no_grad()
def test_cached_states_equal_uncached_ones_after_a_rewind(world):
    language = build(world).network.language
    writer = TokenBuffer(language, language.embed(torch.tensor([5, 6, 7])))
    writer.write([8, 9, 10])
    assert len(writer.states) == 6
    writer.write([11])
    writer.rewind(4)
    writer.write([12, language.size])
    assert_close(writer.states, language(language.embed(torch.tensor([[5, 6, 7, 8, 12, language.size]])))[0])


@pytest.mark.parametrize("task", list(Task))
def test_an_untrained_model_gives_each_query_an_answer(world, task):
    answers = build(world).grounder().ground(clip(world), replace(ARTICLE.request, task=task))
    assert len(answers) == 4
    for (moment,) in (answer.moments for answer in answers):
        assert 0 <= moment.start <= moment.end <= 32
        assert 0 <= moment.score <= 1


@pytest.mark.parametrize(
    "overrides",
    [[], ["model.presence_first=false", "model.losses.presence=0"], ["model.times=text"], ["model.times=tokens"]],
    ids=" ".join,
)
def test_generation_gives_back_what_was_taught(world, overrides):
    free = build(
        world, "model.enrichment=always", "model.constrained=false", "model.losses={giou: 0, l1: 4}", *overrides
    )
    memorise(free, world, ARTICLE)
    constrained = build(world, "model.enrichment=always", *overrides)
    constrained.network.load_state_dict(free.network.state_dict())

    for model in (constrained, free):
        recurring, absent, instant, plain = (
            one.moments[0] for one in model.grounder().ground(clip(world), ARTICLE.request)
        )
        assert (recurring.start, recurring.end, plain.start, plain.end) == pytest.approx((20, 28, 12, 16), abs=1)
        assert instant.start == instant.end == pytest.approx(8, abs=1)
        assert [recurring.enriched, plain.enriched] == ["the small blue cross falls", "the large white cross rises"]
        assert absent.score < 0.2 < 0.8 < min(recurring.score, instant.score, plain.score)
        assert absent.span.length > 0 or "model.times" in str(overrides)  # a best guess


def test_an_extended_query_begins_with_the_query(world):
    model = build(world, "model.enrichment=always", "model.extends_query=true")
    taught = replace(ARTICLE.targets[0], enriched="the cross falls with the small blue cross")
    sample = replace(
        SINGLE, request=Request(("the cross falls", "the circle rises")), targets=(taught, Target((Span(4, 12),)))
    )
    memorise(model, world, sample)
    answers = model.grounder().ground(clip(world), sample.request)
    assert [one.moments[0].enriched for one in answers] == [taught.enriched, None]


def test_a_blind_model_answers_the_same_for_every_video(world):
    blind, seeing = build(world, "model.blind=true").grounder(), build(world).grounder()
    assert blind.ground(clip(world, 0), SINGLE.request) == blind.ground(clip(world, 1), SINGLE.request)
    assert seeing.ground(clip(world, 0), SINGLE.request) != seeing.ground(clip(world, 1), SINGLE.request)


def test_details_that_split_their_chance_still_outweigh_the_plain_query(world):
    model = build(world)
    vocabulary, query = model.vocabulary, model.vocabulary.query("the circle rises")
    generation = ConstrainedGeneration(model.network, vocabulary, model._settings, None, may_enrich=True)
    (small,), (large,) = map(vocabulary.query, ("small", "large"))

    def departure(plain):
        chances = torch.zeros(len(query) + 1, vocabulary.size)
        chances[range(len(query) + 1), [*query, vocabulary.occurs[0]]] = 1
        chances[1, [query[1], small, large]] = torch.tensor([plain, 0.45 * (1 - plain), 0.55 * (1 - plain)])
        return generation._departure(query, chances.log())

    assert departure(plain=0.4) == (1, large)
    assert departure(plain=0.6) == (len(query), vocabulary.occurs[0])
