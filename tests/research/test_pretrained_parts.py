"""Pretrained weights must arrive whole, from checkpoints saved by the same classes as the real ones."""

import shutil

import pytest
import torch
import transformers
from modelling import CPU, SINGLE, build, clip, draw, losses_and_gradients
from PIL import Image
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

from whenabouts import ModelError
from whenabouts.media.stills import read_stills
from whenabouts.research.models.edvtg.model import EdVtg
from whenabouts.research.models.edvtg.token_buffer import TokenBuffer
from whenabouts.research.models.edvtg.towers import Tower
from whenabouts.research.models.edvtg.vocabulary import VIDEO
from whenabouts.research.training.parameter_count import count_parameters
from whenabouts.research.training.recipe_files import built_in, read_recipe

SMALL = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
VISION = SMALL | {"image_size": 32, "patch_size": 8, "initializer_range": 0.1}


def save(model, folder, **options):
    model.save_pretrained(folder, **options)
    transformers.BlipImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(folder)
    return model.eval()


def pixel_values(pictures):
    processor = transformers.BlipImageProcessorPil(size={"height": 32, "width": 32})
    return processor([Image.fromarray(one) for one in pictures], return_tensors="pt").pixel_values


@pytest.fixture
def blip2(tmp_path):
    torch.manual_seed(1)
    text = {"model_type": "opt", "hidden_size": 16, "ffn_dim": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Blip2Config(vision_config=VISION, qformer_config=SMALL, text_config=text, num_query_tokens=4)
    model = transformers.Blip2ForConditionalGeneration(config)
    model.query_tokens.data.normal_()
    return save(model, tmp_path, max_shard_size="100KB")


def on_blip2(folder, layers=3):
    size = f"{{queries: 4, layers: {layers}, width: 32, heads: 2}}"
    return ["model.video.cache=false", f"model.video.encoder={folder}", f"model.video.image_qformer={size}"]


@pytest.mark.parametrize("layers", [3, 2])
@torch.no_grad()
def test_blip2_gives_its_own_frame_tokens(world, blip2, tmp_path, layers):
    settings = read_recipe(str(world / "world.yaml"), on_blip2(tmp_path, layers)).model
    pictures = clip(world).frames([3, 12, 20])
    ours = EdVtg(settings, None, CPU).network.front_end.image(Tower(settings, CPU).encode(pictures).float())

    patches = blip2.vision_model(pixel_values(pictures)).last_hidden_state
    queries = blip2.query_tokens.expand(3, -1, -1)
    theirs = blip2.qformer(query_embeds=queries, encoder_hidden_states=patches, output_hidden_states=True)
    assert_close(ours, theirs.hidden_states[layers], atol=1e-3, rtol=1e-3)


def test_a_qformer_of_another_size_is_refused(world, blip2, tmp_path):
    with pytest.raises(ModelError, match="has 4 queries, a width of 32, 2 heads and 3 layers"):
        build(world, f"model.video.encoder={tmp_path}")


@pytest.mark.parametrize("kind", ["clip", "siglip"])
@torch.no_grad()
def test_clip_and_siglip_give_their_own_patches(world, tmp_path, kind):
    config = transformers.AutoConfig.for_model(kind, text_config=SMALL, vision_config=VISION)
    model = save(transformers.AutoModel.from_config(config), tmp_path)
    settings = read_recipe(str(world / "world.yaml"), [f"model.video.encoder={tmp_path}"]).model
    pictures = clip(world).frames([3, 12])
    theirs = torch.nn.functional.layer_norm(model.vision_model(pixel_values(pictures)).last_hidden_state, [32])
    assert_close(Tower(settings, CPU).encode(pictures).float(), theirs, atol=5e-3, rtol=5e-3)


@torch.no_grad()
def test_a_llama_says_what_it_said_before(world):
    language = EdVtg(read_recipe(str(world / "world.yaml")).model, None, CPU).network.language
    ids = torch.tensor([[5, 9, 20, 31]])
    theirs = transformers.AutoModelForCausalLM.from_pretrained(world / "language-model")(ids).logits
    assert_close(language.logits(language(language.embed(ids)))[..., : language.size], theirs)


def test_incomplete_weights_are_refused(world, tmp_path):
    folder = shutil.copytree(world / "language-model", tmp_path / "llama")
    tensors = load_file(world / "language-model/model.safetensors")
    del tensors["model.norm.weight"]
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(ModelError, match=r"model\.norm\.weight is missing"):
        build(world, f"model.language_model={folder}")


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
def test_another_kind_of_language_model(world):
    packed, apart = (
        build(world, "model.language_model=distilbert/distilgpt2", "model.layers=2", f"model.packed={packs}")
        for packs in ("true", "false")
    )
    ours, theirs = (losses_and_gradients(one, [draw(one, world, SINGLE)])[0]["loss"] for one in (packed, apart))
    assert_close(ours, theirs, atol=1e-3, rtol=1e-4)
    assert len(packed.grounder().ground(clip(world), SINGLE.request)) == 1


@torch.no_grad()
def test_the_video_language_model_describes_what_it_sees_before_any_training(sample):
    settings = read_recipe("laptop", ["model.decoder={curve: false, starting_span: false}", "model.windows=null"]).model
    model = EdVtg(settings, None, CPU)
    network, tokenizer = model.network, transformers.AutoTokenizer.from_pretrained(settings.language_model)
    before, after = settings.prompt.replace("{instruction}", "What is in the picture?").split("{video}")
    features = Tower(settings, CPU).encode(read_stills(sample, [6, 10]))

    for frame, word in zip(features, ("coffee", "person"), strict=True):
        tokens = network.watch(frame.expand(1, settings.video.frames, -1, -1)).tokens
        ids = tokenizer.encode(before) + [VIDEO] * tokens.shape[1] + tokenizer.encode(after)
        writer, said = TokenBuffer(network.language, network.embed(torch.tensor([ids]), tokens)[0]), []
        for _ in range(20):
            said.append(int(network.language.head(writer.states[-1]).argmax()))
            writer.write(said[-1:])
        assert word in tokenizer.decode(said).lower()


def test_the_7b_recipes_build_on_the_meta_device(tmp_path):
    # transformers' default configs are those of Llama 7B and of BLIP-2 with EVA ViT-g.
    transformers.LlamaConfig().save_pretrained(tmp_path / "llama")
    transformers.Blip2Config().save_pretrained(tmp_path / "blip2")
    parts = [f"model.language_model={tmp_path / 'llama'}", f"model.video.encoder={tmp_path / 'blip2'}"]
    recipes = [
        read_recipe(name, parts) for name in built_in() if not name.startswith(("laptop", "feature", "mllc", "tempo"))
    ]
    for recipe in {one.model.model_dump_json(include={"video", "times"}): one for one in recipes}.values():
        counts = count_parameters(recipe)
        trained, whole = counts["language"]
        lora = 32 * 32 * (4 * (4096 + 4096) + 3 * (4096 + 11008))
        assert whole - trained == 6_738_415_616
        assert trained == lora + 2 * 4096 * (104 if recipe.model.times == "tokens" else 4)
        assert counts["front_end"][0] == counts["front_end"][1] > 30e6
        assert ("decoder" in counts) == (recipe.model.times == "decoder")
