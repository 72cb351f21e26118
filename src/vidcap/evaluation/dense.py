"""Scoring steps whose times were found too: boundary F1, SODA_c (Fujita et al. 2020) and CIDEr.

The conventions are those under which PDVC and Vid2Seq report: see docs/model-card.md.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from vidcap.evaluation import cider, meteor
from vidcap.evaluation.ngrams import Ngrams
from vidcap.evaluation.overlap import THRESHOLDS, boundary_f1, overlaps
from vidcap.evaluation.tokenizer import tokenize

Steps = Sequence[tuple[float, float, str]]  # Of one video, in order of time.


def score_steps(found: Sequence[Steps], true: Sequence[Steps]) -> dict[str, float]:
    texts = tokenize([[text for _, _, text in steps] for steps in (*found, *true)])
    spans = [[(start, end) for start, end, _ in steps] for steps in (*found, *true)]
    count = len(true)
    videos = [(overlaps(spans[at], spans[count + at]), texts[at], texts[count + at]) for at in range(count)]
    pairs = [(ours[i], theirs[j]) for shared, ours, theirs in videos for i, j in np.argwhere(shared)]
    # SODA gives METEOR the true caption as the candidate, and the found one as its reference.
    aligned: Iterable[np.ndarray] = (
        meteor.statistics([text for _, text in pairs], [[text] for text, _ in pairs], 1) if pairs else []
    )
    meteors = iter(map(meteor.from_totals, aligned))
    sodas = []
    for shared, _, _ in videos:
        gains = shared.copy()
        gains[shared > 0] *= [next(meteors) for _ in range(np.count_nonzero(shared))]
        sodas.append(2 * _best_in_order(gains) / sum(gains.shape))
    return {
        "f1": boundary_f1(spans[:count], spans[count:]),
        "soda_c": 100 * float(np.mean(sodas)),
        "cider": float(np.mean([_cider(*video, least) for video in videos for least in THRESHOLDS])),
    }


def _best_in_order(gains: np.ndarray) -> float:
    """The greatest total of a one-to-one matching of rows to columns that keeps the order of both."""
    best = np.zeros(gains.shape[1] + 1)
    for row in gains:
        best[1:] = np.maximum.accumulate(np.maximum(best[1:], best[:-1] + row))
    return float(best[-1])


def _cider(shared: np.ndarray, ours: Sequence[str], theirs: Sequence[str], least: float) -> float:
    """With the weights of this video alone. A step that matches none is scored against a word of its own."""
    pairs = [
        (text, reference)
        for at, text in enumerate(ours)
        for reference in [theirs[j] for j in np.flatnonzero(shared[at] >= least).tolist()]
        or [f"<unmatched-{at}>"]
    ]
    if not pairs:
        return 0.0
    scores = cider.statistics(Ngrams([text for text, _ in pairs], [[text] for _, text in pairs]))
    return float(np.nan_to_num(scores).mean())
