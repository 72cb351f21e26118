"""The ablation table of docs/model-card.md: flan-t5-small after a quarter of an epoch, on development videos.

    python benchmarks/captioner_ablations.py results/shipped/youcook2 WORK

Fitted models are kept in WORK, so it resumes.
"""

import sys
from dataclasses import replace
from pathlib import Path

from vidcap.evaluation.scorer import score_corpora
from vidcap.evaluation.significance import difference_intervals
from vidcap.models.base import Job
from vidcap.models.pretrained.captioner import Pretrained
from vidcap.models.pretrained.consensus import consensus
from vidcap.progress import show_log
from vidcap.training.fitting import load_splits
from vidcap.training.store import load_state, save_model
from vidcap.workflow.settings import load_yaml

SMALL = {"model": "google/flan-t5-small", "revision": None, "rate": 0.003, "steps": 150}


def small_captioner(**changes) -> Pretrained:
    shipped = load_yaml(Path(__file__).parents[1] / "config.yaml")["captioners"]["pretrained"]
    del shipped["source"]
    return Pretrained(**shipped | SMALL | changes)


def main(results: Path, work: Path) -> None:
    show_log()
    train, dev = load_splits(results / "segments.json", results / "folds/official.json", ("train", "dev"))

    def drawn(context: bool, samples: int, temperature: float) -> tuple[list[list[str]], dict]:
        captioner = small_captioner(context=context, samples=samples, temperature=temperature)
        folder = work / f"context={context}"
        if not folder.exists():
            save_model(folder, captioner.fit(train, dev, Job()))
        state = load_state(folder)
        return captioner.draw(state, [replace(each, captions=()) for each in dev]), state["rarity"]

    rows = {"own speech, greedy": [each[0] for each in drawn(False, 1, 1)[0]]}
    for temperature in (0.7, 0.5):
        captions, rarity = drawn(True, 32, temperature)
        rows.setdefault("all steps' speech, greedy", [each[0] for each in captions])
        for count in (8, 16, 24, 32):
            rows[f"consensus of {count} at {temperature}"] = [
                consensus(each[:count], rarity) for each in captions
            ]
    report(rows, dev)


def report(rows: dict[str, list[str]], dev: list) -> None:
    scores = score_corpora([list(zip(captions, dev, strict=True)) for captions in rows.values()])
    for name, each in zip(rows, scores, strict=True):
        gain = difference_intervals(each, scores[1])["cider"]
        print(
            name,
            *(f"{value:.2f}" for value in each.metrics().values()),
            f"[{gain[0]:.2f}, {gain[1]:.2f}]",
            sep=" | ",
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
