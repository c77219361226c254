import pytest

from whenabouts import InputError
from whenabouts.research.datasets.formats import PUBLISHED
from whenabouts.research.training.optimiser import Schedule
from whenabouts.research.training.recipe_files import built_in, read_recipe
from whenabouts.research.training.run_folder import as_yaml


@pytest.mark.parametrize("name", built_in())
def test_a_recipe_names_real_formats_and_reads_back_the_same(name, tmp_path):
    recipe = read_recipe(name)
    for source in filter(None, recipe.data.values()):
        assert source.task in PUBLISHED[source.format] if source.format else source.labels.suffix == ".jsonl"
    (tmp_path / "copy.yaml").write_text(as_yaml(recipe))
    assert read_recipe(str(tmp_path / "copy.yaml")) == recipe


def test_pretraining_is_the_papers():
    recipe = read_recipe("pretrain")
    model, schedule = recipe.model, Schedule.of(recipe.training, epoch_length=256 * 100)
    assert len({source.labels.parts[0] for source in recipe.data.values()}) == 8
    assert not (model.uses_proposals or model.presence_first or model.video.positions or model.decoder.frame_tokens)
    assert (model.lora_rank, model.video.frames, model.losses) == (32, 96, {"language": 2, "l1": 1, "giou": 1})
    assert (schedule.steps, schedule.warmup) == (4000, 800)
    rates = [schedule.rate(step) for step in (0, 400, 800, 2400, 3999)]
    assert rates == pytest.approx([1e-5, 3e-5, 5e-5, 2.55e-5, 1e-6], rel=1e-3)


def test_a_row_of_table_g2():
    recipe = read_recipe("finetune/vpg-activitynet")
    assert (recipe.training.epochs, recipe.training.warmup_epochs, recipe.training.batch) == (30, 6, 32)
    assert (recipe.model.video.frames, recipe.model.losses) == (144, {"language": 3, "l1": 1, "giou": 1})


def test_overrides_are_typed_and_file_names_stay_text():
    recipe = read_recipe("laptop", ["labels=1.10", "videos=a=b: c", "training.rate.peak=3e-4", "model.windows=null"])
    assert (str(recipe.data["own"].labels), str(recipe.data["own"].videos)) == ("1.10", "a=b: c")
    assert (recipe.training.rate.peak, recipe.training.rate.end, recipe.model.windows) == (3e-4, 1e-6, None)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("epochs=3", "unknown key epochs; did you mean training.epochs"),
        ("lables=a.jsonl", "did you mean labels"),
        ("model.decoder.widht=3", "did you mean model.decoder.width"),
        ("training.batch=many", "training.batch: Input should be a valid integer"),
        ("training.rate.peak=nan", "finite"),
        ("model.losses.iou=1", "unknown loss 'iou'"),
        ("model.times=text", "set enrichment=always"),
        ("model.prompt=hello", "must have {video}"),
        ("model.losses={l1: ", "model.losses, line 1"),
        ("my.jsonl", "KEY=VALUE"),
    ],
)
def test_a_wrong_override_is_named(override, cause):
    with pytest.raises(InputError, match=cause):
        read_recipe("laptop", [override])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must be a YAML mapping"),
        ("extends: mine.yaml", "extends itself"),
        ("extends: labtop", "no built-in recipe"),
        ("extends: laptop\ntraining: {batch: 2}\ntraining: {seed: 1}", "line 3: training is given twice"),
        ("model: !!python/object/apply:print []", "line 1"),
    ],
)
def test_a_wrong_file_is_named(text, cause, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_recipe(str(tmp_path / "mine.yaml"))


def test_recipes_are_listed(run):
    assert "finetune/ag-htstep" in run("recipes").out
