"""The vision-language captioner against transformers' own, on a tiny random SmolVLM."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from vidcap.errors import VidcapError
from vidcap.models.base import Job
from vidcap.models.int8 import Int8Linear, uses_int8
from vidcap.models.vision_language.tower import Tower

SHOWN = "<fake_token_around_image><global-img>" + 4 * "<image>" + "<fake_token_around_image>"
ASKED = f"<|im_start|>User:{SHOWN}is shown<end_of_utterance>\nAssistant:"


def stock_inputs(tokenizer, segment, text=""):
    pixels = torch.tensor(np.array(segment.media.pictures()[0])).permute(2, 0, 1) / 127.5 - 1
    return {
        "input_ids": torch.tensor([tokenizer.encode(ASKED + text).ids]),
        "pixel_values": pixels[None, None],
    }


def test_captions_that_share_a_prompt_lose_as_much_as_apart(seeing, smolvlm, walls):
    stock, tokenizer, _ = smolvlm
    texts, asked = ["A red wall is shown.", "A wall.", "blue"], len(tokenizer.encode(ASKED))
    losses = []
    for text in texts:
        inputs = stock_inputs(tokenizer, walls[0], f" {text}<end_of_utterance>")
        logits = stock(**inputs).logits[0, asked - 1 : -1]
        losses += torch.nn.functional.cross_entropy(
            logits, inputs["input_ids"][0, asked:], reduction="none"
        ).tolist()
    assert float(seeing.load({}).loss(seeing._seen(walls[0], 1), texts)) == pytest.approx(
        np.mean(losses), rel=1e-3
    )


def test_greedy_captions_are_those_of_generate(seeing, smolvlm, walls):
    stock, tokenizer, _ = smolvlm
    expected = []
    for wall in walls:
        inputs = stock_inputs(tokenizer, wall)
        tokens = stock.generate(
            **inputs, max_new_tokens=40, eos_token_id=6, suppress_tokens=[*range(6)], do_sample=False
        )
        expected.append(tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :].tolist()))
    assert expected[0] != expected[1]
    assert seeing.caption(seeing.load({}), walls) == expected


def test_an_adapter_learns_what_is_shown_and_is_handed_on(seeing, walls):
    state = seeing.fit(walls, walls, Job())
    handed_on = replace(seeing, steps=1, rate=1e-9).fit(walls, walls, Job(pretrained=state))
    for each, fitted in (
        (seeing, state),
        (replace(seeing, precision="fastest"), state),
        (replace(seeing, beam=3), handed_on),
    ):
        assert each.caption(each.load(fitted), walls * 5) == ["A red wall .", "A blue wall ."] * 5
    with pytest.raises(VidcapError, match="differ in `rank`"):
        replace(seeing, rank=2).fit(walls, walls, Job(pretrained=state))


def test_a_picture_goes_through_the_tower_once(seeing, walls, tmp_path, monkeypatch):
    first = seeing._seen(walls[0], 1)
    (file,) = (tmp_path / "cache").rglob("*.safetensors")
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    assert torch.equal(*seeing._seen(walls[0], 1), *first)
    monkeypatch.setattr(Tower, "_encode", lambda *_: 1 / 0)
    assert torch.equal(*replace(seeing, steps=0)._seen(walls[0], 1), *first)
    with pytest.raises(ZeroDivisionError):
        seeing._seen(walls[1], 1)


def test_another_kind_of_model_is_refused(seeing, tmp_path):
    with pytest.raises(VidcapError, match="holds no SmolVLM2"):
        replace(seeing, model=str(tmp_path))._published  # noqa: B018


@pytest.mark.skipif(not uses_int8("fastest", torch.device("cpu")), reason="int8 needs an x86 processor")
def test_int8_keeps_small_channels_beside_a_huge_one():
    generator = torch.Generator().manual_seed(0)
    x, weight = torch.randn(2, 40, 256, generator=generator)
    x[:, 7] = 100
    weight[:, 7] = 0
    exact = x @ weight.T + 1
    error = Int8Linear(weight, torch.ones(40))(x[None])[0] - exact
    assert error.norm() / exact.norm() < 0.15  # Without the rotation it is 0.23.
