from pathlib import Path

import platformdirs
import pytest
import yaml
from PIL import Image

from vidcap.segments import Segment
from vidcap.vision.footage import Footage

TOKENS = "<pad> </s> <unk> the in now it onion leek rice egg chop fry pan bowl".split()  # noqa: SIM905


@pytest.fixture(scope="session")
def t5(tmp_path_factory):
    return write_t5(tmp_path_factory.mktemp("t5"))


def write_t5(folder):
    """A tiny T5 with random weights, and its folder. scripts/rehearse.py uses it too."""
    import safetensors.torch
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import T5Config, T5ForConditionalGeneration

    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4, "vocab_size": len(TOKENS)}
    model = T5ForConditionalGeneration(
        T5Config(**sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    ).eval()
    weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    for name, tensor in weights.items():
        if "relative_attention_bias" in name or "layer_norm" in name:
            tensor.normal_(1, 0.5)
    model.load_state_dict(weights)
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    tokenizer = Tokenizer(models.WordLevel({token: number for number, token in enumerate(TOKENS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return model, weights, folder


@pytest.fixture(scope="session")
def smolvlm(tmp_path_factory):
    return write_smolvlm(tmp_path_factory.mktemp("smolvlm"))


def write_smolvlm(folder):
    """A tiny SmolVLM with random weights, its tokenizer and its folder. scripts/rehearse.py uses it too."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import SmolVLMConfig, SmolVLMForConditionalGeneration

    markers = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<image>", "<global-img>"]
    markers += ["<fake_token_around_image>", "<end_of_utterance>"]
    known = [*markers, "?", "User", "Assistant", ":", ".", "A", "red", "blue", "wall", "is", "shown"]
    tokenizer = Tokenizer(models.WordLevel({token: number for number, token in enumerate(known)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(markers)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = SmolVLMConfig(
        vision_config=sizes | {"image_size": 32, "patch_size": 8},
        text_config=sizes | {"vocab_size": len(known), "num_key_value_heads": 1},
        scale_factor=2,
        image_token_id=known.index("<image>"),
        pad_token_id=2,
        tie_word_embeddings=False,
    )
    torch.manual_seed(0)
    model = SmolVLMForConditionalGeneration(config).eval()
    for weight in model.parameters():
        if weight.dim() == 2:
            weight.data.normal_(0, 0.2)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model, tokenizer, folder


@pytest.fixture
def seeing(smolvlm, tmp_path, monkeypatch):
    """The vision-language captioner on that model, with a cache of its own."""
    from vidcap.models.vision_language.captioner import VisionLanguage

    monkeypatch.setattr(platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    config = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text())
    entry = config["captioners"]["vision_language"]
    settings = {key: entry[key] for key in entry.keys() - {"source", "needs", "inputs"}}
    settings |= {"model": str(smolvlm[2]), "revision": None, "prompt": "is shown", "precision": "float32"}
    return VisionLanguage(**settings | {"steps": 30, "evaluate_every": 30, "batch_size": 2, "rate": 0.03})


@pytest.fixture
def walls(tmp_path):
    def wall(colour):
        Image.new("RGB", (32, 32), colour).save(file := tmp_path / f"{colour}.png")
        return Segment(colour, colour, (f"a {colour} wall",), media=Footage(file))

    return [wall("red"), wall("blue")]
