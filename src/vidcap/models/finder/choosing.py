"""From the probabilities of many overlapping spans to the few that are likeliest to match a true step."""

from bisect import bisect_right

import numpy as np

from vidcap.evaluation.overlap import overlaps

POOL = 3  # Spans whose ends lie in the same runs of so many words count as one.
# The least probability of a span, of a pool, and of a pool that may be chosen.
MIN_SPAN, MIN_POOL, MIN_CANDIDATE = 2e-6, 4e-4, 1e-3
MOST_PACE = 3  # Times a video's usual seconds a word, or as many times fewer.
BLOCK = 128  # Spans compared at once with those around them, so that the cost grows with the video's length.


def by_pace(probabilities: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Weighted by each span's seconds a word: people talk slowly while they work. The total is kept."""
    further = np.arange(probabilities.shape[1])
    first = np.arange(len(starts))[:, None]
    last = np.minimum(first + further, len(starts) - 1)
    usual = max(ends[-1] - starts[0], 1e-3) / len(starts)
    pace = (ends[last] - starts[first]) / (last - first + 1) / usual
    weighted = probabilities * pace.clip(1 / MOST_PACE, MOST_PACE)
    return weighted * (probabilities.sum() / weighted.sum())


def candidates(
    probabilities: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Spans, as their first and last words, and the expected match of each. The words' times are given."""
    spans, probability = _pooled(probabilities)
    times = np.column_stack([starts[spans[:, 0]], ends[spans[:, 1]]]).astype(np.float32)
    pools = spans[:, 0] // POOL  # In order, which the first words are not quite.
    likely = np.flatnonzero(probability >= MIN_CANDIDATE)
    scores = np.zeros(len(likely))
    for begin in range(0, len(likely), BLOCK):
        block = likely[begin : begin + BLOCK]
        reach = [spans[block].min() - probabilities.shape[1], spans[block].max() + POOL]
        near = slice(*np.searchsorted(pools, np.array(reach) // POOL))
        # F1 is averaged over IoU thresholds of 0.3, 0.5, 0.7 and 0.9, which this ramp approximates.
        scores[begin : begin + BLOCK] = (
            np.clip((overlaps(times[block], times[near]) - 0.2) / 0.8, 0, 1) @ probability[near]
        )
    return spans[likely], scores


def _pooled(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pool's mean span, and its probability. A long step's is spread thinly over many spans."""
    first, further = np.nonzero(probabilities >= MIN_SPAN)
    probability, last = probabilities[first, further], np.minimum(first + further, len(probabilities) - 1)
    pool = np.unique(first // POOL * len(probabilities) + last // POOL, return_inverse=True)[1]
    totals = np.bincount(pool, probability)
    means = np.column_stack([np.bincount(pool, probability * end) / totals for end in (first, last)])
    kept = totals >= MIN_POOL
    return means[kept].round().astype(int), totals[kept]


def choose(spans: np.ndarray, scores: np.ndarray, threshold: float) -> list[tuple[int, int]]:
    """Weighted interval scheduling: the disjoint spans with the greatest total score above the threshold."""
    intervals = sorted(
        (int(last), int(first), float(gain))
        for (first, last), gain in zip(spans, scores - threshold, strict=True)
        if gain > 0
    )
    lasts = [last for last, _, _ in intervals]
    before = [bisect_right(lasts, first - 1) for _, first, _ in intervals]
    best = [0.0]
    for (_, _, gain), earlier in zip(intervals, before, strict=True):
        best.append(max(best[-1], best[earlier] + gain))
    chosen, count = [], len(intervals)
    while count:
        if best[count] == best[count - 1]:
            count -= 1
        else:
            chosen.append((intervals[count - 1][1], intervals[count - 1][0]))
            count = before[count - 1]
    return chosen[::-1]
