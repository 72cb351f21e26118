"""What is checked and said once Snakemake knows its jobs, before it starts the first."""

import time
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from vidcap import english, plugins
from vidcap.evaluation import java
from vidcap.progress import duration
from vidcap.workflow.fingerprint import reachable

# Measured with benchmarks/: training runs at about this share of a plain matrix product's speed.
EFFICIENCY = 0.5
SHORTEST_FORECAST = 120  # Seconds. Below this, starting the jobs takes longer than training.
# Of a YouCook2 segment and an MSVD sentence, on average.
SPEECH_WORDS, CAPTION_WORDS, VOCABULARY = 33, 10, 900
SENTENCE_WORDS, SENTENCE_VOCABULARY = 8, 10_000


def check_needs(stages: Iterable[str], captioners: Sequence[Mapping[str, Any]]) -> None:
    """Stop now, and not after hours, if a job to come lacks Java or spaCy's model, or has wrong settings."""
    sources = {*stages, *(description["source"] for description in captioners)}
    modules = {path for source in sources for path in reachable(source)}
    if Path(java.__file__) in modules:
        java.find_java()
    if Path(english.__file__) in modules and find_spec(english.MODEL) is None:
        english.english()  # Raises the message that says how to get it.
    # Users' own captioners have no schema, so their settings meet their constructors.
    for description in captioners:
        if not description["source"].startswith("vidcap."):
            plugins.build(description)


def training_forecast(captioners: Iterable[Mapping[str, Any]], cores: int) -> str | None:
    trainings = [operations for operations in map(_operations, captioners) if operations]
    if not trainings:
        return None
    seconds = max(sum(trainings) / cores, max(trainings)) / (EFFICIENCY * _operations_a_second())
    if seconds < SHORTEST_FORECAST:
        return None
    return (
        f"Training {len(trainings)} networks should take about {duration(seconds)} on {cores} cores "
        "like this machine's; less with early stopping or a GPU."
    )


def _operations(description: Mapping[str, Any]) -> float:
    """Floating-point operations in a whole training: six for each use of a weight."""
    settings = description["settings"]
    if description["source"].startswith("vidcap.models.transformer"):
        width = settings["width"]
        source, caption = (4, 6) if settings["heads"] == 1 else (8, 8)
        layer = (source * SPEECH_WORDS + caption * CAPTION_WORDS) * width**2
        weights = settings["layers"] * layer + CAPTION_WORDS * VOCABULARY * width
    elif description["source"].startswith("vidcap.models.lstm"):
        weights = SENTENCE_WORDS * settings["width"] * (12 * settings["width"] + SENTENCE_VOCABULARY)
    else:
        return 0
    return float(6 * weights * settings["batch_size"] * settings["steps"])


def _operations_a_second() -> float:
    import numpy as np
    from threadpoolctl import threadpool_limits

    matrix = np.ones((512, 512), dtype=np.float32)
    seconds = []
    with threadpool_limits(1):
        for _ in range(5):
            began = time.perf_counter()
            matrix @ matrix
            seconds.append(time.perf_counter() - began)
    return 2 * len(matrix) ** 3 / min(seconds)
