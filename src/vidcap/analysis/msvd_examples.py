"""Clips with each model's sentence (Venugopalan et al. 2015, Figure 4)."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from PIL import Image, ImageOps

from vidcap.evaluation.scores import STATISTICS, load_scores
from vidcap.files import digest, restore
from vidcap.manifest import load_manifest
from vidcap.report.figures import new_figure, save_figure
from vidcap.segments import Segment, load_segments
from vidcap.vision.reading import read
from vidcap.vision.sampling import Sampling

BASE = "LSTM-YT"
GAINS, LOSSES = 4, 2  # Clips of each kind.
FRAMES, TILE = 3, (200, 150)  # Pixels.
LINE_CHARACTERS = 64


def choose(ciders: Mapping[str, Mapping[str, float]]) -> list[tuple[str, str]]:
    """Titles and clips, from each clip's score by model: where transfer gains most, and loses most."""
    gains = {}
    for clip, scores in sorted(ciders.items(), key=lambda each: digest(each[0])):
        transferred = [score for model, score in scores.items() if model.startswith(f"{BASE}_")]
        gains[clip] = np.mean(transferred) - scores[BASE] if transferred and BASE in scores else 0
    order = sorted(gains, key=lambda clip: -gains[clip])
    losing = [clip for clip in order if gains[clip] < 0][-LOSSES:]
    others = [clip for clip in order if gains[clip] >= 0][: GAINS + LOSSES - len(losing)]
    return [
        *(("Transfer helps" if gains[clip] else "Test clip", clip) for clip in others),
        *(("Transfer hurts", clip) for clip in losing),
    ]


def draw_examples(
    segments: Path,
    manifest: Path,
    predictions: list[Path],
    scores: list[Path],
    figures: list[Path],
    names: Sequence[str],
    notes: Sequence[str],
) -> None:
    said = {
        name: restore(path, "predictions")["captions"] for name, path in zip(names, predictions, strict=True)
    }
    test = {segment.id: segment for segment in load_segments(segments) if segment.id in said[names[0]]}
    ciders: dict[str, dict[str, float]] = {clip: {} for clip in test}
    for name, path in zip(names, scores, strict=True):
        result = next(iter(load_scores(path).values()))
        for clip, score in zip(result.ids, result.statistics[:, STATISTICS.index("cider")], strict=True):
            ciders[clip][name] = np.nan_to_num(score)
    videos, chosen = load_manifest(manifest), choose(ciders)

    figure = new_figure(11, len(chosen) * max(1.2, 0.22 * (len(names) + 2)))
    grid = figure.subplots(len(chosen), 2, width_ratios=(4.5, 6.5), squeeze=False)
    for (pictures, text), (title, clip) in zip(grid, chosen, strict=True):
        pictures.imshow(_frames(Path(videos[test[clip].video].path)))
        pictures.set_axis_off()
        _list_sentences(text, title, test[clip], {name: said[name][clip] for name in names}, ciders[clip])
    method = (
        f"Of {len(test):,} test clips, those on which transfer from images changes CIDEr most, in each "
        "direction. The sentence with the best CIDEr is bold. The reference is drawn at random."
    )
    save_figure(figure, figures, [*notes, method])


def _frames(path: Path) -> np.ndarray:
    """The very first and last are left out, being often black."""
    reading = read(path, Sampling(frames=FRAMES + 2), "pyav", lambda: None)
    pictures = [each for each in reading if isinstance(each, Image.Image)]
    tiles = (ImageOps.pad(picture, TILE, color="white") for picture in pictures[1:-1] or pictures)
    return np.hstack([np.asarray(ImageOps.expand(tile, 2, "white")) for tile in tiles])


def _list_sentences(
    axes: Axes, title: str, clip: Segment, sentences: Mapping[str, str], ciders: Mapping[str, float]
) -> None:
    lines = {**sentences, "Reference": min(clip.captions, key=digest)}
    axes.set_axis_off()
    axes.set_ylim(len(lines) + 1, 0)
    axes.text(0, 0, f"{title} ({clip.id})", va="top", weight="bold", fontsize=9)
    for height, (name, sentence) in enumerate(lines.items(), 1):
        weight = "bold" if ciders.get(name) == max(ciders.values()) else "normal"
        axes.text(0, height, name, va="top", fontsize=9, color="#555555")
        shown = textwrap.shorten(sentence, LINE_CHARACTERS, placeholder=" …")
        axes.text(0.26, height, shown, va="top", fontsize=9, weight=weight)
