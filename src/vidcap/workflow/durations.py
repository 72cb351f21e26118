"""How long a job should take on one core like this machine's."""

import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vidcap.download.folders import MEDIA_ENDINGS, walk
from vidcap.support.plugins import is_built_in
from vidcap.workflow.costs import Costs, operations
from vidcap.workflow.downloads import workflow_folders
from vidcap.workflow.plan import Plan
from vidcap.workflow.provenance import FITTING

REFERENCE_SPEED = 1e11  # Operations a second in a matrix product, on the core of the times below.
PROBE_SECONDS = 0.25  # The first few products can take twice as long as the later ones.
# On a synthetic corpus, every job takes about as long as starting it does.
STARTING_SECONDS = 0.5
SECONDS = {
    "predict": 2,
    "score": 5,
    "objects": 4,
    "word_auc": 200,
    "fit_step_finder": 150,
    "step_writer": 4200,
}
LARGE_MODEL_SECONDS = 1500  # To caption a fold.
DESCRIPTION_SECONDS, TESTED_SHARE = 2.5, 1 / 3  # SmolVLM2's for a clip, and MSVD's share of test clips.
FRAME_SECONDS = {"float32": 0.08, "mixed": 0.035, "fastest": 0.02}  # ResNet34's.
ALEXNET = 0.3  # As a share of that.
SYNTHETIC_FEATURES_SECONDS = 4
# A step's time over that of its products at full speed is the first number, plus the second over the width.
OVERHEAD = {"float32": (1.0, 350), "bfloat16": (0.2, 125)}
WITHOUT_SPEECH = 0.35  # The Transformer's time, as a share of AT's.


class Media(NamedTuple):
    files: int
    frames: int  # That are taken from each.
    decoding_seconds: float


VIDEOS = Media(0, 300, 5)
PUBLISHED = {
    "youcook2": Media(1790, 512, 5),
    "msvd": Media(1970, 28, 0.3),
    "coco": Media(123_287, 1, 0.005),
    "flickr30k": Media(31_783, 1, 0.005),
}


def seconds_of(job: Any, plan: Plan) -> float | None:
    """None for the fitting of a user's own model that declares no `minutes`."""
    rule = job.rule.name
    work: float = 0 if plan.sources.synthetic else SECONDS.get(rule, 0)
    if rule in FITTING:
        if minutes := Costs(plan).model(job.wildcards).needs.minutes:
            return 60 * minutes
        if not is_built_in(job.params.captioner["source"]):
            return None
        work = _training(job.params.captioner, job.params.inputs)
    elif rule == "predict" and job.params.uses_gpu:
        work = _captioning(job.wildcards.dataset, Costs(plan).model(job.wildcards).source, plan)
    elif rule == "extract_features":
        work = _extraction(job.wildcards.dataset, plan) / plan.config["shards"]
    return (STARTING_SECONDS + work) * REFERENCE_SPEED / _operations_a_second()


def _training(description: Mapping[str, Any], inputs: list[str]) -> float:
    settings, work = description["settings"], operations(description)
    if not work:
        return 0
    is_mixed = settings.get("precision") != "float32" and _has_bfloat16()
    products, elementwise = OVERHEAD["bfloat16" if is_mixed else "float32"]
    share = WITHOUT_SPEECH if "speech_words" in settings and "speech" not in inputs else 1
    return float(share * work * (products + elementwise / settings.get("width", 768)) / REFERENCE_SPEED)


def _captioning(dataset: str, source: str, plan: Plan) -> float:
    if "vision_language" in source:
        return DESCRIPTION_SECONDS * TESTED_SHARE * _files(dataset, plan)
    return LARGE_MODEL_SECONDS


@cache
def _files(dataset: str, plan: Plan) -> int:
    count = PUBLISHED.get(dataset, VIDEOS).files
    folders = [*filter(Path.is_dir, map(Path, plan.media(dataset)))]
    if not folders or plan.uses_youtube(dataset):
        return count
    files = sum(1 for each in folders for _ in walk(each, MEDIA_ENDINGS, workflow_folders(plan)))
    return min(files, count or files)


@cache
def _extraction(dataset: str, plan: Plan) -> float:
    """Nothing if a run has made them before, since it left them in the cache."""
    if Path(plan.file(dataset, "frames.h5")).exists():
        return 0
    if plan.sources.synthetic:
        return SYNTHETIC_FEATURES_SECONDS
    count, (_, frames, decoding) = _files(dataset, plan), PUBLISHED.get(dataset, VIDEOS)
    entry, precision = plan.settings[dataset]["features"], plan.config["features"]["precision"]
    frame = FRAME_SECONDS["float32" if precision == "mixed" and not _has_bfloat16() else precision]
    frame *= ALEXNET if entry["backbone"] == "alexnet" else 1
    return float(count * ((entry.get("frames") or frames) * frame + decoding))


@cache
def _has_bfloat16() -> bool:
    """As `hardware.has_fast_bfloat16` would answer, without the seconds that importing torch takes."""
    with suppress(OSError):
        return "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    return False


@cache
def _operations_a_second() -> float:
    import numpy as np
    from threadpoolctl import threadpool_limits

    matrix = np.ones((512, 512), dtype=np.float32)
    seconds: list[float] = []
    with threadpool_limits(1):
        while sum(seconds) < PROBE_SECONDS:
            began = time.thread_time()  # Other programs on the machine do not count.
            matrix @ matrix
            seconds.append(time.thread_time() - began)
    return 2 * len(matrix) ** 3 / min(seconds)
