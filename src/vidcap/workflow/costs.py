"""What a model's jobs need: arithmetic, time, memory and GPUs. Imported while Snakemake plans."""

import math
from collections.abc import Mapping
from typing import Any

from vidcap.support.plugins import is_built_in
from vidcap.workflow.plan import Plan
from vidcap.workflow.rows import Model

# Of a YouCook2 segment and an MSVD sentence, on average.
SPEECH_WORDS, CAPTION_WORDS, VOCABULARY = 33, 10, 900
KNOWN_SHARE = 0.62  # Of the spoken words.
SENTENCE_WORDS, SENTENCE_VOCABULARY = 8, 10_000
VIDEO_OPERATIONS = 1e11  # To train flan-t5-base on one of YouCook2's videos.
PICTURE_OPERATIONS = 3e11  # To train SmolVLM2 on one picture.
# Steps until development scores level off. The LSTM's is a guess: it has not been trained on the whole data.
TRANSFORMER_PLATEAU, LSTM_PLATEAU = 1500, 5000
WAITS = 1.5
SLOW_CORE = 15e9  # Operations a second to plan for: about half of what a Zen 3 core trains at.
LEAST_MINUTES = 20
LARGE_MODEL_MINUTES = 240  # To caption a fold.
LONGEST_MINUTES = 24 * 60  # Most clusters allow a day. A training that needs more resumes when retried.


def operations(description: Mapping[str, Any]) -> float:
    """Floating-point operations in a whole training: six for each use of a weight. 0 if unknown."""
    source, settings = description["source"], description["settings"]
    if source.startswith("vidcap.models.transformer"):
        width = settings["width"]
        speech, caption = (4, 6) if settings["heads"] == 1 else (8, 8)
        spoken = SPEECH_WORDS * (KNOWN_SHARE if settings["unknown_words"] == "drop" else 1)
        layer = (speech * spoken + caption * CAPTION_WORDS) * width**2
        example = 6 * (settings["layers"] * layer + CAPTION_WORDS * VOCABULARY * width)
    elif source.startswith("vidcap.models.lstm"):
        example = 6 * SENTENCE_WORDS * settings["width"] * (12 * settings["width"] + SENTENCE_VOCABULARY)
    elif source.startswith("vidcap.models.pretrained"):
        example = VIDEO_OPERATIONS * settings["members"]
    elif source.startswith("vidcap.models.vision_language"):
        example = PICTURE_OPERATIONS * settings["pictures"]
    else:
        return 0
    return float(example * settings["batch_size"] * expected_steps(description))


def expected_steps(description: Mapping[str, Any]) -> int:
    settings = description["settings"]
    if not settings.get("patience"):
        return int(settings["steps"])
    plateau = LSTM_PLATEAU if "lstm" in description["source"] else TRANSFORMER_PLATEAU
    # On a plateau, noise alone sets a new best now and then, and the wait begins again.
    return int(min(settings["steps"], plateau + WAITS * settings["patience"] * settings["evaluate_every"]))


class Costs:
    """The resources of the rules that run a model, as functions of a job's wildcards."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def model(self, wildcards: Any) -> Model:
        named, dataset = dict(wildcards.items()), wildcards.dataset
        if "pretraining" in named:
            return self.plan.pretrainings[dataset][named["pretraining"]]
        if "finder" in named:
            return self.plan.finders[dataset][named["finder"]]
        if "steps_of" in named:  # The captioner of that finder's steps.
            named["model"] = self.plan.finders[dataset][named["steps_of"]].captions
        return self.plan.models[dataset][named["model"]]

    def fit_uses_gpu(self, wildcards: Any) -> bool:
        return self.model(wildcards).is_neural

    def predict_uses_gpu(self, wildcards: Any) -> bool:
        return self.model(wildcards).needs.gpu is True

    def fit_gpus(self, wildcards: Any) -> int:
        return int(self.plan.config["gpus"]["request"] and self.fit_uses_gpu(wildcards))

    def predict_gpus(self, wildcards: Any) -> int:
        return int(self.plan.config["gpus"]["request"] and self.predict_uses_gpu(wildcards))

    def fit_group(self, wildcards: Any) -> str | None:
        model = self.model(wildcards)
        return "quick_fits" if is_built_in(model.source) and not model.is_neural else None

    def predict_group(self, wildcards: Any) -> str | None:
        is_slow = self.predict_uses_gpu(wildcards) or self.model(wildcards).needs.minutes
        return None if is_slow else "predictions"

    def fit_minutes(self, wildcards: Any, attempt: int) -> int:
        model = self.model(wildcards)
        if model.needs.minutes:
            return attempt * model.needs.minutes
        if not is_built_in(model.source):
            return LONGEST_MINUTES
        seconds = max(operations(model.captioner(point)) for point in model.points) / SLOW_CORE
        return min(LONGEST_MINUTES, attempt * (LEAST_MINUTES + math.ceil(seconds / 60)))

    def predict_minutes(self, wildcards: Any, attempt: int) -> int:
        usual = LARGE_MODEL_MINUTES if self.predict_uses_gpu(wildcards) else LEAST_MINUTES
        return attempt * (self.model(wildcards).needs.minutes or usual)

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        model = self.model(wildcards)
        is_light = is_built_in(model.source) and not model.needs.hub and "frames" not in model.inputs
        return attempt * (model.needs.memory_mb or (2000 if is_light else 6000))
