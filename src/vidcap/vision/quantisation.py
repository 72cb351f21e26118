"""ResNet34's weights in int8, with no calibration pictures: its batch norms say how large activations get.

So a video's features never depend on the other videos of a run.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from safetensors.numpy import load_file

from vidcap.vision.backbones import Backbone

BLOCKS = (3, 4, 6, 3)
NORM_EPSILON = 1e-5
DEVIATIONS = 8  # A channel's range, above its mean. With fewer, title cards are clipped.
EQUALISING = 0.8  # 1 would give all channels one range, and leave the weights to bear the difference.
NEIGHBOUR_CORRELATION = 0.8  # Of activations one pixel apart.
# AVX2 adds the products of two neighbouring input channels in 16 bits, which 255 * 128 just fits.
PAIR_LIMIT, ROUNDING_ROOM = 128, 4

Tensors = dict[str, np.ndarray]


def blocks() -> Iterator[tuple[str, int]]:
    """Each residual block's name and stride."""
    for stage, count in enumerate(BLOCKS, 1):
        for number in range(count):
            yield f"layer{stage}.{number}", 2 if stage > 1 and number == 0 else 1


def layers(backbone: Backbone, int8: bool) -> Tensors:
    """Each convolution's `weight` and `bias`, with its batch norm folded in. The input is a picture's bytes.

    In int8, also its `scale`, and each activation's `peak`.
    """
    weights = load_file(backbone.weights)
    names = [key.removesuffix(".weight") for key, value in weights.items() if value.ndim == 4]
    tensors = {}
    for name in names:
        norm = _norm(name)
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + NORM_EPSILON)
        tensors[f"{name}.weight"] = weights[f"{name}.weight"] * gain[:, None, None, None]
        tensors[f"{name}.bias"] = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
    tensors["conv1.weight"] /= 255 * np.array(backbone.std, np.float32)[:, None, None]
    if int8:
        peaks = _peaks(weights)
        _equalise(tensors, peaks)
        for name in names:
            tensors[f"{name}.weight"], tensors[f"{name}.scale"] = round_weights(tensors[f"{name}.weight"])
        tensors |= {f"{name}.peak": peak.max(keepdims=True) for name, peak in peaks.items()}
    of_mean_colour = tensors["conv1.weight"].sum(axis=(2, 3)) @ (255 * np.array(backbone.mean, np.float32))
    tensors["conv1.bias"] -= of_mean_colour * tensors.get("conv1.scale", 1)
    return tensors


def round_weights(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Integers (outputs x inputs x rows x columns), and each output's scale.

    Neighbouring pixels are alike, so each tap's rounding error is passed on to the taps not yet rounded.
    """
    outputs, inputs, side, _ = weights.shape
    taps = np.ascontiguousarray(weights.reshape(outputs, inputs, -1).transpose(2, 0, 1))
    pairs = taps[..., 0:-1:2] + taps[..., 1::2]
    largest = np.maximum(np.abs(pairs).max(axis=(0, 2)), np.abs(taps).max(axis=(0, 2)))
    scales = np.maximum(largest, 1e-12) / (PAIR_LIMIT - ROUNDING_ROOM)
    taps = taps / scales[:, None]
    places = np.indices((side, side)).reshape(2, -1).T
    correlation = NEIGHBOUR_CORRELATION ** np.linalg.norm(places[:, None] - places, axis=2)
    shares = np.linalg.cholesky(np.linalg.inv(correlation)).T.astype(np.float32)
    for tap, share in enumerate(shares):
        rounded = taps[tap].round()
        taps[tap + 1 :] -= (share[tap + 1 :, None, None] / share[tap]) * (taps[tap] - rounded)
        taps[tap] = rounded
    return taps.transpose(1, 2, 0).reshape(weights.shape).astype(np.int8, order="C"), scales


def _peaks(weights: Mapping[str, np.ndarray]) -> Tensors:
    """For each activation, how large each of its channels gets."""

    def moments(layer: str) -> tuple[np.ndarray, np.ndarray]:
        return weights[f"{_norm(layer)}.bias"], weights[f"{_norm(layer)}.weight"] ** 2

    def peak(mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return np.maximum(mean + DEVIATIONS * np.sqrt(variance), 1e-3)

    mean, variance = moments("conv1")
    peaks = {"conv1": peak(mean, variance)}
    for block, stride in blocks():
        peaks[f"{block}.conv1"] = peak(*moments(f"{block}.conv1"))
        mean, variance = (np.maximum(mean, 0), variance) if stride == 1 else moments(f"{block}.downsample.0")
        added_mean, added_variance = moments(f"{block}.conv2")
        mean, variance = mean + added_mean, variance + added_variance
        peaks[block] = peak(mean, variance)
    del peaks[block]  # The features stay in float32.
    return peaks


def _equalise(tensors: Tensors, peaks: Tensors) -> None:
    """Turn loud channels down and quiet ones up, as all share 256 levels. The result is the same."""

    def rescale(activations: list[str], writers: list[str], readers: list[str]) -> None:
        loudness = np.max([peaks[name] for name in activations], axis=0)
        factor = np.maximum(loudness, np.median(loudness) / 2) ** EQUALISING
        for name in activations:
            peaks[name] /= factor
        for name in writers:
            tensors[f"{name}.weight"] /= factor[:, None, None, None]
            tensors[f"{name}.bias"] /= factor
        for name in readers:
            tensors[f"{name}.weight"] *= factor[:, None, None]

    for stage, count in enumerate(BLOCKS, 1):
        names = [f"layer{stage}.{number}" for number in range(count)]
        firsts, seconds = ([f"{block}.conv{number}" for block in names] for number in (1, 2))
        for first, second in zip(firsts, seconds, strict=True):
            rescale([first], [first], [second])
        # Shortcuts add a stage's blocks together, so these share their factors. The last are the features.
        following = [f"layer{stage + 1}.0.conv1", f"layer{stage + 1}.0.downsample.0"]
        if stage == 1:
            rescale(["conv1", *names], ["conv1", *seconds], firsts + following)
        elif stage < len(BLOCKS):
            rescale(names, [f"{names[0]}.downsample.0", *seconds], firsts[1:] + following)


def _norm(convolution: str) -> str:
    return convolution.replace("conv", "bn").replace("downsample.0", "downsample.1")
