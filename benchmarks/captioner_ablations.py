"""The ablation table of docs/youcook2-model.md: flan-t5-small, on a fifth of the training videos.

    python benchmarks/captioner_ablations.py results/shipped/youcook2 WORK

It scores the development videos. Checkpoints are kept in WORK, so it resumes.
"""

import sys
from dataclasses import replace
from pathlib import Path

from vidcap.evaluation.scorer import score_corpora
from vidcap.evaluation.significance import difference_intervals
from vidcap.experiment.fitting import load_splits
from vidcap.models.base import Job
from vidcap.models.pretrained.captioner import Pretrained
from vidcap.models.pretrained.consensus import Consensus
from vidcap.segments import by_video
from vidcap.support.progress import show_log
from vidcap.workflow.settings import load_yaml

SMALL = {"model": "google/flan-t5-small", "revision": None, "rate": 0.003, "members": 1, "samples": 1}
TWO_EPOCHS = {"steps": 240, "evaluate_every": 240}


def small_captioner(**changes) -> Pretrained:
    shipped = load_yaml(Path(__file__).parents[1] / "config.yaml")["captioners"]["pretrained"]
    del shipped["source"], shipped["needs"]
    return Pretrained(**shipped | SMALL | TWO_EPOCHS | changes)


def train_and_dev(results: Path) -> list[list]:
    return load_splits(results / "segments.json", results / "folds/official.json", ("train", "dev"))


def fifth(segments: list) -> list:
    return [step for steps in [*by_video(segments).values()][::5] for step in steps]


def main(results: Path, work: Path) -> None:
    show_log()
    train, dev = train_and_dev(results)
    train = fifth(train)

    def drawn(**changes) -> tuple[list, dict]:
        captioner = small_captioner(**changes, keep_captions=True)
        checkpoint = work / f"context={captioner.context}+steps={captioner.steps}.safetensors"
        state = captioner.fit(train, dev, Job(checkpoint=checkpoint))
        return captioner.draw(captioner.load(state), [replace(each, captions=()) for each in dev]), state

    greedy = {
        "own speech": {"context": False},
        "all steps' speech": {},
        "four epochs": {"steps": 480, "evaluate_every": 480},
    }
    rows = {name: firsts(drawn(**changes)[0]) for name, changes in greedy.items()}
    captions, state = drawn(members=3, samples=48)
    rows["three adapters averaged"] = firsts(captions)
    alone, voting = Consensus(state["idf"]), Consensus(state["idf"], state["captions"])
    for count in (12, 24, 48):
        rows[f"and the consensus of {count}"] = [alone(each[:count]) for each in captions]
    rows["and training captions' votes"] = [*map(voting, captions)]
    report(rows, dev, "all steps' speech")


def firsts(draws: list) -> list[str]:
    return [" ".join(each[0].words) for each in draws]


def report(rows: dict[str, list[str]], dev: list, baseline: str) -> None:
    scores = score_corpora([list(zip(captions, dev, strict=True)) for captions in rows.values()])
    for name, each in zip(rows, scores, strict=True):
        gain = difference_intervals(each, scores[[*rows].index(baseline)])["cider"]
        print(
            name,
            *(f"{value:.2f}" for value in each.metrics().values()),
            f"[{gain[0]:.2f}, {gain[1]:.2f}]",
            sep=" | ",
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
