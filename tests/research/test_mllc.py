import json
import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from whenabouts import InputError, Request, Span, Track
from whenabouts.core.types import Sample, Target, unit
from whenabouts.research.datasets.features import FeatureVideo
from whenabouts.research.datasets.reading import read_text
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.mllc import calibration, objective, segments
from whenabouts.research.models.mllc.examples import stack
from whenabouts.research.models.mllc.inputs import WindowInput
from whenabouts.research.models.mllc.model import Mllc
from whenabouts.research.models.mllc.sentence_reader import read_glove, split
from whenabouts.research.training.optimiser import Schedule
from whenabouts.research.training.recipe_files import built_in, read_recipe

CPU = Compute(torch.device("cpu"))
WORDS = "[a, after, before, cat, dog]"
SMALL = ["model.text={glove: null, word_width: 8, lstm_width: 8}", "model.width=8", "model.second_stream=null"]


def build(recipe, *overrides):
    torch.manual_seed(0)
    known = [f"model.text.words={WORDS}", "model.feature_widths={rgb: 5, motion: 10}", "model.initial_range=null"]
    settings = read_recipe(recipe, [*SMALL, *known, *overrides]).model
    model = Mllc(settings, None, CPU)
    model.network.eval()
    return model, settings


def features(seconds=30, seed=0):
    vectors = unit(np.random.default_rng(seed).standard_normal((seconds, 5)))
    return FeatureVideo(str(seed), Track(np.arange(float(seconds)), vectors, float(seconds), ""))


def score_of_one_pair(stream, settings, rows, sentence, base, context):
    """The paper's recipe, step by step: pool, normalise, concatenate, map, compare."""

    def pooled(first, last):
        return (
            torch.nn.functional.normalize(rows[first : last + 1].mean(0), dim=0)
            if 0 <= first <= last < 6
            else rows[0] * 0
        )

    neighbours = [(base[0] - 1,) * 2, (base[1] + 1,) * 2]
    regions = [base, *(neighbours if settings.contexts == "before_after" else [context])]
    has_contef = settings.endpoints == "contef" and settings.contexts != "before_after"
    ends = torch.tensor([*base, *context]) / 6 * torch.tensor([settings.endpoints != "none"] * 2 + [has_contef] * 2)
    weights = torch.cat([*(layer.weight for layer in stream.from_features), stream.from_ends.weight], dim=1)
    video = stream.video(weights @ torch.cat([*(pooled(*one) for one in regions), ends]) + stream.from_ends.bias)
    if settings.similarity == "distance":
        return -((video - sentence) ** 2).sum()
    fused = {
        "mult": video * sentence,
        "normalized_mult": video * sentence / (video * sentence).norm(),
        "tall": torch.cat([video, sentence, video * sentence, video + sentence]),
    }
    return stream.similarity.mlp(fused[settings.similarity])[0]


@torch.no_grad()
@pytest.mark.parametrize("recipe", [name for name in built_in() if name.startswith("tempo/")])
def test_all_pairs_at_once_equal_a_plain_loop(recipe):
    model, settings = build(recipe)
    rows, sentence = torch.randn(6, 5), torch.randn(8)
    windows = stack([WindowInput({"rgb": rows.numpy()}, np.zeros((6, 2), np.float32))], CPU.device)
    batched = model.network(windows, {"rgb": sentence[None]})[0, 0]

    moments = segments.runs(6).tolist()
    contexts = moments if settings.contexts == "latent" else [[0, 5]]
    looped = [
        score_of_one_pair(model.network.streams["rgb"], settings, rows, sentence, *pair)
        for pair in product(moments, contexts)
    ]
    assert batched.shape == (21, len(contexts))
    assert batched.flatten().tolist() == pytest.approx([float(one) for one in looped], abs=1e-5)


def test_the_losses_equal_values_worked_out_by_hand():
    assert objective.hinge(torch.tensor(1.0), torch.tensor([0.95, 0.5]), 0.1).tolist() == pytest.approx([0.05, 0])
    assert objective.tall_loss(torch.tensor(0.0), torch.tensor([0.0, math.log(3)])) == pytest.approx(2.5 * math.log(2))
    scores = torch.tensor([[1.0, 1.2, 0.0], [1.0, 1.2, 0.0]])
    assert objective.context_loss(scores, torch.tensor([0, -1]), 0.1).tolist() == pytest.approx([0.3 / 3, 0])


def examples(model):
    labels = [("a cat", Span(0, 5), None), ("a dog before a cat", Span(10, 20), Span(20, 25))]
    samples = [Sample("", Request((query,)), (Target((span,), context=context),)) for query, span, context in labels]
    return [model.example(one, features(), np.random.default_rng(0), lambda: features(seed=1)) for one in samples]


def test_padding_changes_no_loss_and_the_streams_train_apart():
    alone, _ = build("tempo/mllc")
    both, _ = build("tempo/mllc", "model.second_stream=motion")
    made = examples(alone)
    assert (made[1].bases[0], made[1].context) == (8, 4)  # segments 2 to 3, and segment 4
    together = alone.objective()(alone.collate(made))["loss"]
    assert together.tolist() == pytest.approx([alone.objective()(alone.collate([one]))["loss"].item() for one in made])

    together.sum().backward()
    both.objective()(both.collate(examples(both)))["loss"].sum().backward()
    for one, other in zip(*(model.network.streams["rgb"].parameters() for model in (alone, both)), strict=True):
        assert torch.allclose(one.grad, other.grad, atol=1e-6)


def test_fusion_takes_the_weight_with_the_best_mean_recall():
    # The first stream is right on the many plain rows, and the second on two rarer kinds.
    first = torch.tensor([[1.0, 0]] * 3 + [[0, 3.0]] * 2)
    second = torch.tensor([[0, 3.0]] * 3 + [[1.0, 0]] * 2)
    weights = calibration.best_fusion(torch.stack([first, second]), torch.zeros(5), ["", "", "", "before", "after"])
    assert weights.tolist() == pytest.approx([0.2, 0.8])


def test_an_hour_is_searched_in_windows_and_a_given_context_is_kept():
    grounder = build("tempo/mllc")[0].grounder()
    (answer,) = grounder.ground(features(3600), Request(("a dog before a cat",)))
    assert max(one.end for one in answer.moments) > 3590
    assert all(one.span.hull(one.context).length <= 30 for one in answer.moments)
    (answer,) = grounder.ground(features(), Request(("a dog before a cat",), context=Span(5, 15)))
    assert {one.context for one in answer.moments} == {Span(5, 15)}


def test_a_pretrained_text_encoder_keeps_word_order():
    model, _ = build("tempo/mllc", "model.text={encoder: sentence-transformers/all-MiniLM-L6-v2, word_width: 384}")
    one, other = model.grounder().ground(features(), Request(("a dog before a cat", "a cat before a dog")))
    assert one.moments[0].score != other.moments[0].score


def test_the_papers_recipe_has_its_codes_schedule():
    training = read_recipe("tempo/mllc").training
    rates = [Schedule.of(training, 1).rate(step) for step in (0, 14_999, 15_000, 44_999)]
    assert (training.optimiser, rates) == ("sgd", pytest.approx([0.05, 0.05, 0.005, 0.0005]))
    with pytest.raises(InputError, match=r"did you mean model\.contexts"):
        read_recipe("mllc", ["model.context=global"])


@pytest.mark.parametrize("text", ["cat 1 2\ndog 3 4\n", "\ufeff2 2\r\nCat\t1 2 \r\n\r\ndog 3.0 4e0"])
def test_glove_files(text, tmp_path):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    assert {word: one.tolist() for word, one in read_glove(tmp_path / "glove.txt", ["cat"]).items()} == {
        "cat": [1, 2],
        "dog": [3, 4],
    }
    (tmp_path / "glove.txt").write_text("cat 1 2\ndog 3")
    with pytest.raises(InputError, match="line 2"):
        read_glove(tmp_path / "glove.txt", ["cat"])


def test_the_papers_recipe_learns_the_real_labels_with_stand_in_features(shared, run, tmp_path):
    rows = json.loads(read_text(next((shared / "datasets/annotations/tempo_hl").glob("*val*"))))
    videos = sorted({row["video"] for row in rows})[:12]
    (tmp_path / "val.json").write_text(json.dumps([row for row in rows if row["video"] in videos]))
    words = sorted({word for row in rows if row["video"] in videos for word in split(row["description"])})
    vectors = np.random.default_rng(0).normal(size=(len(words), 16)).round(2)
    glove = (f"{word} {' '.join(map(str, vector))}\n" for word, vector in zip(words, vectors, strict=True))
    (tmp_path / "glove.txt").write_text("".join(glove))
    for stream, width in (("rgb", 7), ("flow", 4)):
        (tmp_path / stream).mkdir()
        for number, video in enumerate(videos):
            np.save(tmp_path / stream / f"{video}.npy", np.random.default_rng(number).normal(size=(6, width)))
    data = [
        f"{prefix}{pair}" for prefix in ("", "validation.") for pair in ("labels=val.json", "features=rgb", "flow=flow")
    ]
    small = ["model.text={glove: glove.txt, lstm_width: 32}", "model.width=32", "model.dropout=0"]
    small += ["training={steps: 200, batch: 16, validations: 1, optimiser: adamw, rate: {peak: 0.01, drops: null}}"]
    assert run("train", "tempo-hl/mllc", f"root={tmp_path}", *data, *small, "--out", tmp_path / "model").status == 0

    (tmp_path / "glove.txt").unlink()
    asked = (
        "eval",
        tmp_path / "val.json",
        "--format",
        "tempo_hl",
        "--model",
        tmp_path / "model",
        "--fps",
        0.2,
        "--features",
        tmp_path / "rgb",
    )
    assert "needs flow features" in run(*asked).err
    (report,) = run(*asked, "--flow", tmp_path / "flow", "--context", "--json").rows
    assert {"before", "after", "then", "while"} <= report["metrics_context_given"].keys()
    # It is scored on what it trained on. A guess would put the right one of 21 candidates first 5% of the time.
    assert report["metrics"]["R@1"] > 40 and report["metrics"]["R@5"] > 75, report["metrics"]


def test_it_learns_that_the_temporal_word_decides(run, tmp_path):
    """Each video shows one of its events twice."""
    names, rng, lines = ["cat", "dog", "bird", "fish", "frog"], np.random.default_rng(0), []
    (tmp_path / "features").mkdir()
    for number in range(200):
        order = rng.permutation(5)[:4]
        order[rng.choice([2, 3])] = order[0]
        order = order[:: rng.choice([-1, 1])]
        np.save(tmp_path / f"features/{number}.npy", np.eye(5)[order].repeat(5, axis=0))
        spans = {names[one]: [[5 * at, 5 * at + 5] for at in range(4) if order[at] == one] for one in order}
        lines += [json.dumps({"video": str(number), "query": name, "spans": own}) for name, own in spans.items()]
    (tmp_path / "plain.jsonl").write_text("\n".join(lines))
    assert run("tempo", tmp_path / "plain.jsonl", "--out", tmp_path / "all.jsonl").status == 0

    model = "model={curves: false, appearance: true, dropout: 0, width: 32, segments: {count: 4}}"
    training = "training={steps: 500, validations: 1, rate: {peak: 0.01}}"
    data = f"labels={tmp_path / 'all.jsonl'}", f"features={tmp_path / 'features'}", "validation_queries=200"
    (outcome,) = run("train", "mllc", *data, model, training, "--out", tmp_path / "model", "--json").rows
    held_out = outcome["held_out"]["own"]
    for word in ("before", "after"):
        assert held_out["metrics_by_type"][word]["R1@0.7"] > 90
        assert held_out["metrics_context_from_sentence"][word]["R1@0.5"] > 85


def test_own_videos_train_and_find_gives_the_context(run, sample, tmp_path):
    labels = sample.with_name("labels.jsonl")
    assert run("tempo", labels, "--out", tmp_path / "all.jsonl").status == 0
    short = (
        "training={steps: 60, validations: 1}",
        "model={segments: {count: 5}, second_stream: motion, appearance: true}",
    )
    trained = run("train", "mllc", f"labels={tmp_path / 'all.jsonl'}", *short, "--out", tmp_path / "model")
    assert trained.status == 0 and "default grounder" in trained.out
    first, *_, last = run(
        "find", "a cat after an astronaut", sample, "--model", tmp_path / "model", "--min-score", 0, "--json"
    ).rows
    assert last["score"] < 0.4 < first["score"]
    assert ([first["start"], first["end"]], first["context"]) == ([12, 16], [8, 12])

    run("eval", tmp_path / "all.jsonl", "--model", tmp_path / "model", "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Moments with their contexts" in page and 'alt="Predicted context, still 1"' in page


def test_scores_are_calibrated_with_nothing_held_out(run, sample, tmp_path):
    settings = f"labels={sample.with_name('labels.jsonl')}", "held_out=0", "training.steps=30", "model.segments.count=5"
    assert run("train", "mllc", *settings, "--out", tmp_path / "model").status == 0
    assert load_file(tmp_path / "model/model.safetensors")["calibration"].tolist() != [1, 0]


def test_segments_are_means_weighed_by_time():
    track = replace(features(3).track(), times=np.array([0, 1, 5.0]), vectors=np.eye(3, dtype=np.float32), duration=6.0)
    assert segments.pool(track, Span(0, 12), 3).tolist() == [[0.25, 0.75, 0], [0, 0.5, 0.5], [0, 0, 0]]
