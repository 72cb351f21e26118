"""How well found spans of time match the true ones (Krishna et al. 2017)."""

from collections.abc import Sequence

import numpy as np

THRESHOLDS = (0.3, 0.5, 0.7, 0.9)

Spans = Sequence[tuple[float, float]] | np.ndarray


def overlaps(first: Spans, second: Spans) -> np.ndarray:
    """Intersection over union: a row for each of `first`, a column for each of `second`."""
    (starts, ends), (other_starts, other_ends) = (np.reshape(each, (-1, 2)).T for each in (first, second))
    shared = np.minimum(ends[:, None], other_ends) - np.maximum(starts[:, None], other_starts)
    covered = (ends - starts)[:, None] + (other_ends - other_starts) - shared
    return np.maximum(shared, 0) / np.maximum(covered, 1e-8)


def boundary_f1(found: Sequence[Spans], true: Sequence[Spans]) -> float:
    """In percent, from precision and recall that are each averaged over videos and thresholds."""
    rates = np.zeros(2)
    for ours, theirs in zip(found, true, strict=True):
        if len(ours):
            matched = overlaps(ours, theirs) > np.reshape(THRESHOLDS, (-1, 1, 1))
            rates += matched.any(2).mean(), matched.any(1).mean()
    return float(200 * rates.prod() / rates.sum() / len(true)) if rates.any() else 0.0
