"""A fitted model on disk: a folder with `model.json` and, if it has arrays, `weights.safetensors`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from vidcap.errors import VidcapError
from vidcap.files import header, restore, store, whole
from vidcap.models.base import State

DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"


def save_model(folder: Path, state: State, **description: Any) -> None:
    arrays = {
        key: np.asarray(value, order="C") for key, value in state.items() if isinstance(value, np.ndarray)
    }
    rest = {key: value for key, value in state.items() if key not in arrays}
    with whole(folder) as scratch:
        store(scratch / DESCRIPTION, "model", {**description, "state": rest, "has_weights": bool(arrays)})
        if arrays:
            metadata = {key: str(value) for key, value in header("weights").items()}
            safetensors.numpy.save_file(arrays, scratch / WEIGHTS, metadata)


def describe_model(folder: Path) -> Mapping[str, Any]:
    """Its `captioner`, its `dev_rouge_l`, and its `state` without the arrays."""
    return restore(folder / DESCRIPTION, "model")


def load_state(folder: Path) -> State:
    description = describe_model(folder)
    try:
        arrays = safetensors.numpy.load_file(folder / WEIGHTS) if description["has_weights"] else {}
    except safetensors.SafetensorError as error:
        raise VidcapError(
            f"{folder / WEIGHTS} is damaged ({error}). Delete {folder} and run again."
        ) from None
    return {**description["state"], **arrays}
