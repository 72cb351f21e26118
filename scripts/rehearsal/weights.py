"""ResNet34 and Whisper are the published ones. The other networks are stand-ins, with random weights."""

import runpy

from vidcap.cli.run import PROJECT
from vidcap.speech import whisper
from vidcap.support.files import atomic_write
from vidcap.support.hub import model_file, model_folder
from vidcap.vision.backbone_names import RESNET34


def prepare_weights(folder):
    """Returns the settings that name the stand-ins. The run itself cannot reach the hub."""
    model_file(f"timm/{RESNET34}", "model.safetensors")
    model_folder(whisper.DEFAULT_MODEL, patterns=whisper.MODEL_FILES)
    alexnet = folder / "random_alexnet.pth"
    if not alexnet.exists():
        with atomic_write(alexnet) as scratch:
            _write_alexnet(scratch)
    return {
        "captioners": {
            "pretrained": _tiny("t5", folder),
            "vision_language": _tiny("smolvlm", folder),
        },
        "datasets": {name: {"features": {"weights": str(alexnet)}} for name in ("msvd", "coco", "flickr30k")},
    }


def _tiny(name, folder):
    """One of the tests' models."""
    model = folder / f"random_{name}"
    if not model.exists():
        with atomic_write(model) as scratch:
            scratch.mkdir()
            runpy.run_path(str(PROJECT / "tests/models/conftest.py"))[f"write_{name}"](scratch)
    return {"model": str(model), "revision": None}


def _write_alexnet(path):
    import torch
    import torchvision

    torch.manual_seed(0)
    model = torchvision.models.alexnet()
    for weight in model.parameters():
        if weight.ndim > 1:  # With torch's own initialisation, fc7 hardly depends on the picture.
            torch.nn.init.kaiming_normal_(weight)
    torch.save(model.state_dict(), path)
