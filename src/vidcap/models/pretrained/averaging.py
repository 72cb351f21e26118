"""One adapter from several that were trained apart. What each memorised by chance averages out."""

from collections.abc import Mapping, Sequence

import numpy as np

Arrays = Mapping[str, np.ndarray]


def average(members: Sequence[Arrays]) -> dict[str, np.ndarray]:
    """The mean of their weights. For an adapter it is the mean of the products, cut to the members' rank."""
    mean = {name: np.mean([each[name] for each in members], 0) for name in members[0]}
    for layer in (name.removesuffix("up") for name in members[0] if name.endswith(".up")):
        up = np.hstack([each[f"{layer}up"] for each in members]) / len(members)
        down = np.vstack([each[f"{layer}down"] for each in members])
        mean[f"{layer}up"], mean[f"{layer}down"] = _nearest(up, down, len(mean[f"{layer}down"]))
    return mean


def _nearest(up: np.ndarray, down: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The factors of this rank whose product is nearest to that of these, which is never formed."""
    axes, triangle = np.linalg.qr(down.T)
    left, sizes, right = np.linalg.svd(up @ triangle.T, full_matrices=False)
    return left[:, :rank] * sizes[:rank], right[:rank] @ axes.T
