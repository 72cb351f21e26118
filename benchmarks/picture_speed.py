"""The picture model against stock transformers, with the same weights, adapter and frames.

python benchmarks/picture_speed.py vidcap|float32|stock|stock-batched CLIP...

Each side has its own process, for its peak memory. The stock processor needs `pip install num2words`.
"""

import os
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch

from vidcap.captioning.video_captioner import NAMED
from vidcap.experiment.store import describe_model, load_state
from vidcap.models.vision_language.language import LORA_LAYERS, MAX_TOKENS
from vidcap.segments import Segment
from vidcap.support import plugins
from vidcap.training.trainer import stored_weights
from vidcap.vision.footage import Footage


def ours(model, state):
    network = model.load(state)
    model._tower._networks  # noqa: B018
    return lambda segments: model.caption(network, segments)


def stock(model, state, is_batched):
    """In float32, and without tiles, which by default would take up to 17 times as long."""
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForImageTextToText, AutoProcessor

    processor = AutoProcessor.from_pretrained(model.model, revision=model.revision, do_image_splitting=False)
    network = AutoModelForImageTextToText.from_pretrained(model.model, revision=model.revision)
    lora = LoraConfig(r=model.rank, lora_alpha=model.rank, target_modules=LORA_LAYERS)
    adapted = get_peft_model(network.model.text_model, lora)
    weights = {
        key.replace("decoder.", "base_model.model."): each for key, each in stored_weights(state).items()
    }
    assert not adapted.load_state_dict(weights, strict=False).unexpected_keys
    adapted.merge_and_unload()
    asked = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": model.prompt}]}]
    prompt = processor.apply_chat_template(asked, add_generation_prompt=True)

    def describe(segments):
        pictures = [each.media.pictures() for each in segments]
        inputs = processor(text=[prompt] * len(segments), images=pictures, return_tensors="pt")
        tokens = network.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False)
        return processor.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return describe if is_batched else lambda segments: [describe([each])[0] for each in segments]


def timed(side, clips):
    model, state = plugins.build(describe_model(NAMED["picture"])["captioner"]), load_state(NAMED["picture"])
    began = time.perf_counter()
    if side.startswith("stock"):
        describe = stock(model, state, side == "stock-batched")
    else:
        describe = ours(replace(model, precision="float32") if side == "float32" else model, state)
    loaded = time.perf_counter()
    with tempfile.TemporaryDirectory() as cache, torch.inference_mode():
        os.environ["XDG_CACHE_HOME"] = cache  # So that no picture's tokens are cached.
        texts = describe([Segment(clip.stem, clip.stem, media=Footage(clip)) for clip in clips])
    seconds, peak = time.perf_counter() - loaded, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(*map(str.strip, texts), sep="\n")
    print(f"{side}: {loaded - began:.1f} s to load, {seconds / len(clips):.2f} s a clip, {peak / 1e6:.2f} GB")


if __name__ == "__main__":
    timed(sys.argv[1], [*map(Path, sys.argv[2:])])
