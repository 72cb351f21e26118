"""Every network's fitting, resuming and captioning on a simulated GPU, and on a real one if there is one."""

import shutil
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

from vidcap.errors import VidcapError
from vidcap.models.base import Job
from vidcap.models.finder.finder import Finder
from vidcap.models.finder.network import SpanNetwork, cues
from vidcap.papers.hessel2019.word_classifier import WordClassifier
from vidcap.segments import Segment
from vidcap.speech.words import Word
from vidcap.support import hardware, plugins
from vidcap.training import trainer
from vidcap.training.optimisers import Adam

CONFIG = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text())
simulated_cuda = plugins.load(f"{Path(__file__).with_name('simulated_cuda.py')}:simulated_cuda")
SHORT = {"steps": 4, "evaluate_every": 2, "batch_size": 2}
EXACT = {"min_count": 1, "dropout": 0, "precision": "float32", "beam": 2}
MODELS = {
    "transformer": {"width": 32, "layers": 1, "l2": 0.001, "heads": 4, **EXACT},
    "lstm": {"width": 8, "embedding": 4, "max_words": 4, "sentences_together": 1, **EXACT},
    "pretrained": {"revision": None, "rank": 2, "members": 1, "most_epochs": 4, "samples": 2, "dev_limit": 1}
    | {"precision": "mixed"},
}
SEGMENTS = [
    Segment(
        f"{verb} {food}",
        food,
        (f"{verb} the {food}",),
        speech=f"now {verb} it " * (1 + 2 * at),
        frames=np.random.default_rng(at).random((2, 3), np.float32),
        objects=(food,),
    )
    for at, food in enumerate(("egg", "rice"))
    for verb in ("fry", "chop")
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(autouse=True)
def on_cpu(monkeypatch):
    monkeypatch.setenv(hardware.DEVICE_VARIABLE, "cpu")
    monkeypatch.setattr("vidcap.models.pretrained.network.has_fast_bfloat16", lambda device: False)
    monkeypatch.setattr("vidcap.models.pretrained.sampling.MAX_TOKENS", 4)
    monkeypatch.setattr("vidcap.models.transformer.captioner.LONGEST_CAPTION", 4)
    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)


@contextmanager
def using(device, simulation=nullcontext):
    with pytest.MonkeyPatch.context() as patch, simulation():
        patch.setenv(hardware.DEVICE_VARIABLE, device)
        hardware._working_device.cache_clear()
        try:
            yield
        finally:
            hardware._working_device.cache_clear()


@pytest.fixture(
    params=[simulated_cuda, pytest.param(nullcontext, marks=needs_gpu)], ids=["simulated", "real"]
)
def gpu(request):
    return lambda: using("cuda", request.param)


def captioner(name, t5, **changes):
    entry = CONFIG["captioners"][name] | SHORT | MODELS[name] | changes
    settings = {key: entry[key] for key in entry.keys() - {"source", "needs", "grid", "inputs"}}
    return plugins.load(entry["source"])(**settings | ({"model": str(t5[2])} if "model" in entry else {}))


def losses(state):
    return [point["loss"] for point in state["curve"]]


def fit_with_a_break(model, checkpoint, segments=SEGMENTS):
    step, job = trainer.train_step, Job(checkpoint=checkpoint)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer, "train_step", lambda *given: step(*given) if given[-1] < 3 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            model.fit(segments, segments, job)
        patch.setattr(trainer, "train_step", lambda *given: step(*given) if given[-1] >= 2 else 1 / 0)
        return model.fit(segments, segments, job)


@pytest.mark.parametrize("name", MODELS)
def test_a_captioner_fits_resumes_and_captions_as_on_the_cpu(name, gpu, t5, tmp_path):
    model = captioner(name, t5)
    expected = model.fit(SEGMENTS, SEGMENTS, Job())
    with gpu():
        found = fit_with_a_break(model, tmp_path / "checkpoint")
        captions = model.caption(model.load(expected), SEGMENTS)
    assert losses(found) == pytest.approx(losses(expected), rel=1e-3)
    assert captions == model.caption(model.load(expected), SEGMENTS)


@pytest.mark.parametrize("name", ["transformer", "lstm"])
def test_mixed_precision_is_close_and_resumes_with_the_same_dropout(name, gpu, t5, tmp_path):
    model = captioner(name, t5, dropout=0.5, precision="mixed", beam=1)
    with gpu():
        plain = replace(model, dropout=0).fit(SEGMENTS, SEGMENTS, Job())
        whole = model.fit(SEGMENTS, SEGMENTS, Job())
        resumed = fit_with_a_break(model, tmp_path / "checkpoint")
    exact = replace(model, dropout=0, precision="float32").fit(SEGMENTS, SEGMENTS, Job())
    assert losses(plain) == pytest.approx(losses(exact), rel=0.02)
    assert losses(plain) != pytest.approx(losses(whole), rel=1e-5) == losses(resumed)


def test_the_vision_language_model_fits_resumes_and_captions_as_on_the_cpu(gpu, seeing, walls, tmp_path):
    model = replace(seeing, **SHORT, beam=2)
    expected = model.fit(walls, walls, Job())
    shutil.rmtree(tmp_path / "cache")  # Or the GPU would take the CPU's picture tokens.
    with gpu():
        found = fit_with_a_break(moved := replace(model), tmp_path / "checkpoint", walls)
        captions = moved.caption(moved.load(expected), walls)
    assert losses(found) == pytest.approx(losses(expected), rel=1e-2)
    assert captions == model.caption(model.load(expected), walls)


def test_the_word_classifier_scores_as_on_the_cpu(gpu):
    classifier = WordClassifier(**CONFIG["analyses"]["word_classifier"] | SHORT | {"width": 8, "dropout": 0})
    rows = np.random.default_rng(0).dirichlet(np.ones(4), (5, 6))
    expected = classifier.scores(rows[:3], rows[3:], seed=0)
    with gpu():
        found = classifier.scores(rows[:3], rows[3:], seed=0)
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_the_step_finder_fits_and_finds_as_on_the_cpu(gpu):
    def fitted():
        network = trainer.new_network(lambda: SpanNetwork(5, 8, 0), seed=0)
        video = [
            torch.as_tensor(each, device=hardware.best_device())
            for each in ([3, 4, 4] * 3, cues([*"abb" * 3]), [[0, 2], [3, 8]])
        ]
        optimiser, schedule = Adam(network.parameters(), 0.3), trainer.Schedule(4, 1, 4)
        state = trainer.train(network, optimiser, lambda *_: network.loss(*video), 1, float, schedule, Job())
        words = [Word(word, at, at + 1) for at, word in enumerate("abb" * 3)]
        return losses(state), Finder(state | {"vocabulary": ["a", "b"], "width": 8}).steps(words)

    expected = fitted()
    with gpu():
        assert fitted() == (pytest.approx(expected[0], rel=1e-2), expected[1])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda values: values + torch.ones(2),
        lambda values: values.numpy(),
        lambda values: torch.ones(2)[values.long()],
        lambda values: values.exponential_(generator=torch.Generator()),
    ],
)
def test_the_simulation_refuses_what_a_gpu_refuses(gpu, mistake):
    with gpu():
        values = torch.ones(2, device=hardware.best_device())
        with pytest.raises((RuntimeError, TypeError)):
            mistake(values)


def test_a_gpu_computes_convolutions_in_float32(gpu, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
    pictures, filters = torch.randn(2, 64, 64, 8, 8, generator=torch.Generator().manual_seed(0))
    expected = torch.conv2d(pictures.double(), filters[..., :3, :3].double())
    with gpu():
        device = hardware.best_device()
        found = torch.conv2d(pictures.to(device), filters[..., :3, :3].to(device)).cpu()
    assert not torch.backends.cudnn.allow_tf32
    assert (found - expected).abs().max() < 1e-3  # With TF32 it is 0.03.


def test_a_card_without_kernels_is_named_and_passed_over(monkeypatch, caplog):
    def fail(*sizes, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nAdvice.")

    monkeypatch.setattr(torch, "ones", fail)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with using("auto"):
        assert hardware.best_device().type == "cpu"
    assert "no kernel image" in caplog.text
    with using("cuda"), pytest.raises(VidcapError, match=r"no kernel image.*Choose the device auto or cpu"):
        hardware.best_device()
