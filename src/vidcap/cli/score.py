"""`vidcap score`."""

import argparse
import json
import logging
import os
from pathlib import Path

from vidcap.errors import VidcapError
from vidcap.evaluation.caption_files import read_predictions, read_references
from vidcap.evaluation.scorer import pair_up, score_corpora
from vidcap.evaluation.scores import AVERAGES, METRICS, or_none, signature

MOST_THREADS = 4  # Each is a Java process.

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path, help="one caption for each id, as JSON or a table")
    parser.add_argument("references", type=Path, help="one or more captions for each id")
    parser.add_argument("--json", action="store_true", help="print JSON, with all digits")
    parser.add_argument("--subset", action="store_true", help="leave out references that have no prediction")
    parser.add_argument("--model", help="whose captions to score, if the file has several models'")
    parser.add_argument("--average", choices=AVERAGES, default=AVERAGES[0], help="default: %(default)s")


def run(arguments: argparse.Namespace) -> None:
    predictions, of_a_fold = read_predictions(arguments.predictions, arguments.model)
    references = read_references(arguments.references)
    missing = [segment.id for segment in references if segment.id not in predictions]
    try:
        corpus = pair_up(predictions, references)
        if missing and not (arguments.subset or of_a_fold):
            raise VidcapError(
                f"{len(missing)} of {len(references)} ids have no prediction, such as {missing[0]!r}. "
                "Add them, or pass --subset to score the others alone."
            )
        (scores,) = score_corpora([corpus], min(os.cpu_count() or 1, MOST_THREADS))
    except VidcapError as error:
        raise VidcapError(
            f"Cannot score {arguments.predictions} against {arguments.references}. {error}"
        ) from None

    metrics = {name: or_none(value) for name, value in scores.metrics(arguments.average).items()}
    empty = sum(not text.strip() for text in predictions.values())
    if empty:
        log.warning("%d of %d predictions are empty, and match nothing.", empty, len(corpus))
    if metrics["cider"] is None:
        log.warning("CIDEr is undefined: it weighs words by rarity, so it needs ids whose references differ.")
    about = {"segments": len(corpus), "signature": signature(arguments.average)}
    if arguments.json:
        print(json.dumps(metrics | about, indent=2))
        return
    for name, value in metrics.items():
        shown = "undefined" if value is None else f"{value:.{3 if name == 'cider' else 2}f}"
        print(f"{METRICS[name]:10} {shown}")
    for name, detail in about.items():
        print(f"{name:10} {detail}")
