"""A figure of examples: for each, a few frames with labelled sentences beside them."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from vidcap.report.figures import new_figure

TILE = (240, 160)  # Pixels.
# Inches, for type of 9 points.
TILE_WIDTH, TEXT_WIDTH, LINE_HEIGHT, CHARACTER_WIDTH = 1.6, 7, 0.18, 0.068
MOST_LINES = 2  # Of one sentence.


class Line(NamedTuple):
    label: str
    text: str
    bold: bool = False
    italic: bool = False


class Example(NamedTuple):
    title: str
    pictures: Sequence[Image.Image]
    lines: Sequence[Line]


def examples_figure(examples: Sequence[Example]) -> Figure:
    indent = CHARACTER_WIDTH * min(30, 3 + max(len(line.label) for each in examples for line in each.lines))
    wrapper = textwrap.TextWrapper(
        int((TEXT_WIDTH - indent) / CHARACTER_WIDTH), max_lines=MOST_LINES, placeholder=" …"
    )
    wrapped = [[wrapper.wrap(line.text) or [""] for line in each.lines] for each in examples]
    rows = max(6, *(1 + sum(map(len, lines)) for lines in wrapped))
    widths = TILE_WIDTH * max(len(each.pictures) for each in examples), TEXT_WIDTH
    figure = new_figure(sum(widths), len(examples) * LINE_HEIGHT * (rows + 0.7))
    # Sizes are set by hand, since an automatic layout would squeeze the axes to fit a long line.
    figure.set_layout_engine(None)
    margins = {"left": 0, "right": 1, "bottom": 0, "top": 1, "wspace": 0.03, "hspace": 0.1}
    grid = figure.subplots(len(examples), 2, width_ratios=widths, squeeze=False, gridspec_kw=margins)
    for (pictures, words), example, texts in zip(grid, examples, wrapped, strict=True):
        tiles = (ImageOps.pad(picture, TILE, color="white") for picture in example.pictures)
        pictures.imshow(np.hstack([np.asarray(ImageOps.expand(tile, 2, "white")) for tile in tiles]))
        pictures.set_axis_off()
        words.set_axis_off()
        words.set(xlim=(0, TEXT_WIDTH), ylim=(rows - 0.8, -0.8))
        words.text(0, 0, example.title, fontsize=9, weight="bold")
        row = 1
        for line, parts in zip(example.lines, texts, strict=True):
            words.text(0, row, line.label, fontsize=9, color="#555555")
            weight, style = "bold" if line.bold else "normal", "italic" if line.italic else "normal"
            for part in parts:
                words.text(indent, row, part, fontsize=9, weight=weight, style=style)
                row += 1
    return figure
