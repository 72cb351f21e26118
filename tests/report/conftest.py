import numpy as np
import pytest

from vidcap.evaluation.scores import STATISTICS, Scores, save_scores


@pytest.fixture(scope="session")
def write_scores():
    """A score file in which a model has about this ROUGE-L in each fold, on segments s0 to s19."""

    def write(path, rouges, names="s"):
        random = np.random.default_rng(list(path.stem.encode()))
        ids = [f"{names}{number}" for number in range(20)]
        folds = {}
        for fold, rouge in enumerate(rouges):
            noise = random.normal(0, 0.02, len(ids))
            values = np.ones((len(ids), len(STATISTICS)))
            values[:, STATISTICS.index("rouge_l")] = rouge / 100 + noise - noise.mean()
            folds[str(fold)] = Scores(ids, ids, values)
        save_scores(path, folds)
        return path

    return write
