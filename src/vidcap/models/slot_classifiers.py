"""A Platt-scaled linear SVM for each slot, in place of the detectors of Thomason et al. (2014)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from vidcap.models.base import State

PLATT_FOLDS = 5
LEAST_CONFIDENCE = 1e-9


def fit_slot(vectors: np.ndarray, labels: Sequence[str], min_clips: int, seed: int) -> State:
    """Clips whose label is rarer than `min_clips` are left out."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.svm import LinearSVC

    counts = Counter(labels)
    known = sorted(label for label, count in counts.items() if count >= min_clips)
    if len(known) < 2:
        return {
            "labels": [counts.most_common(1)[0][0]],
            "weights": np.zeros((1, vectors.shape[1])),
            "bias": np.zeros(1),
        }
    kept = np.isin(labels, known)
    folds = min(PLATT_FOLDS, *(counts[label] for label in known))
    fitted = CalibratedClassifierCV(LinearSVC(random_state=seed), method="sigmoid", cv=folds, ensemble=False)
    (both,) = fitted.fit(vectors[kept], np.array(labels)[kept]).calibrated_classifiers_
    # A sigmoid of a linear score needs only one matrix, which is stored without pickling.
    slopes, shifts = -np.array([(each.a_, each.b_) for each in both.calibrators]).T
    weights, bias = slopes[:, None] * both.estimator.coef_, slopes * both.estimator.intercept_ + shifts
    if len(known) == 2:
        weights, bias = np.concatenate([-weights, weights]), np.concatenate([-bias, bias])
    return {"labels": known, "weights": weights, "bias": bias}


def confidences(slot: State, vectors: np.ndarray) -> np.ndarray:
    """Clips x labels; each row sums to 1."""
    each = np.exp(-np.logaddexp(0, -(vectors @ slot["weights"].T + slot["bias"]))) + LEAST_CONFIDENCE
    return each / each.sum(axis=1, keepdims=True)
