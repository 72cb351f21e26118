"""What a model's jobs need: arithmetic, time, memory and GPUs. Imported while Snakemake plans."""

import math
from collections.abc import Mapping
from typing import Any

from vidcap.workflow.plan import Plan
from vidcap.workflow.rows import PRETRAINED, Model

# Of a YouCook2 segment and an MSVD sentence, on average.
SPEECH_WORDS, CAPTION_WORDS, VOCABULARY = 33, 10, 900
SENTENCE_WORDS, SENTENCE_VOCABULARY = 8, 10_000
VIDEO_OPERATIONS = 1e11  # To train flan-t5-base on one of YouCook2's videos.
SLOW_CORE = 15e9  # Operations a second to plan for: about half of what a Zen 3 core trains at.
LEAST_MINUTES = 20
LONGEST_MINUTES = 24 * 60  # Most clusters allow a day. A training that needs more resumes when retried.


def operations(description: Mapping[str, Any]) -> float:
    """Floating-point operations in a whole training: six for each use of a weight. 0 if unknown."""
    source, settings = description["source"], description["settings"]
    if source.startswith("vidcap.models.transformer"):
        width = settings["width"]
        speech, caption = (4, 6) if settings["heads"] == 1 else (8, 8)
        layer = (speech * SPEECH_WORDS + caption * CAPTION_WORDS) * width**2
        example = 6 * (settings["layers"] * layer + CAPTION_WORDS * VOCABULARY * width)
    elif source.startswith("vidcap.models.lstm"):
        example = 6 * SENTENCE_WORDS * settings["width"] * (12 * settings["width"] + SENTENCE_VOCABULARY)
    elif source.startswith(PRETRAINED):
        example = VIDEO_OPERATIONS * settings["members"]
    else:
        return 0
    return float(example * settings["batch_size"] * settings["steps"])


class Costs:
    """The resources of the rules `fit`, `pretrain` and `predict`, as functions of a job's wildcards."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def model(self, wildcards: Any) -> Model:
        if "pretraining" in wildcards.keys():  # noqa: SIM118 (Wildcards are a list of values.)
            return self.plan.pretrainings[wildcards.dataset][wildcards.pretraining]
        return self.plan.models[wildcards.dataset][wildcards.model]

    def is_large(self, wildcards: Any) -> bool:
        return self.model(wildcards).source.startswith(PRETRAINED)

    def fit_gpus(self, wildcards: Any) -> int:
        return int(self.plan.config["gpus"]["request"] and self.model(wildcards).is_neural)

    def predict_gpus(self, wildcards: Any) -> int:
        """The papers' networks caption a fold in seconds on a CPU."""
        return self.fit_gpus(wildcards) if self.is_large(wildcards) else 0

    def fit_group(self, wildcards: Any) -> str | None:
        model = self.model(wildcards)
        return "quick_fits" if model.source.startswith("vidcap.") and not model.is_neural else None

    def predict_group(self, wildcards: Any) -> str | None:
        return None if self.is_large(wildcards) else "predictions"

    def fit_minutes(self, wildcards: Any, attempt: int) -> int:
        model = self.model(wildcards)
        if not model.source.startswith("vidcap."):
            return LONGEST_MINUTES
        seconds = max(operations(model.captioner(point)) for point in model.points) / SLOW_CORE
        return min(LONGEST_MINUTES, attempt * (LEAST_MINUTES + math.ceil(seconds / 60)))

    def predict_minutes(self, wildcards: Any, attempt: int) -> int:
        return attempt * (240 if self.is_large(wildcards) else LEAST_MINUTES)

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        model = self.model(wildcards)
        is_heavy = (
            self.is_large(wildcards) or "frames" in model.inputs or not model.source.startswith("vidcap.")
        )
        return attempt * (6000 if is_heavy else 2000)
