"""Whether stopping early keeps a checkpoint as good as a long training's.

python benchmarks/stopping.py train results/laptop CURVES.csv ROW [SETTING=VALUE ...] [seed=N]
python benchmarks/stopping.py judge CURVES.csv PATIENCE

`train` appends one long training's curve. It scores each checkpoint on development videos, which choose, and
on as many held-out ones, which judge the choice. Neither has a test video. Run it again to resume.
`judge` lets each half choose in turn.
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
import yaml
from trainings import CONFIG, configured, tuning_split

from vidcap.models import lstm
from vidcap.models.base import Job
from vidcap.models.transformer import captioner as transformer
from vidcap.segments import load_segments
from vidcap.support.files import restore
from vidcap.training.checkpoints import load_checkpoint
from vidcap.training.trainer import best_point, has_stalled
from vidcap.vision.segment_frames import attach_frames

TRANSFORMERS, LSTMS = ("AT", "Oracle", "AT+Oracle"), ("LSTM_flickr", "LSTM-YT", "LSTM-YT_flickr")
LONG = {"steps": 20_000, "patience": None}
PRETRAINING_STEPS = 3000


def youcook2(folder, row):
    objects = restore(folder / "objects.json", "objects")["objects"] if "Oracle" in row else {}
    return tuning_split(
        [
            replace(each, speech=each.speech * ("AT" in row), objects=tuple(objects.get(each.id, ())))
            for each in load_segments(folder / "segments.json")
        ]
    )


def with_frames(folder, held_out_every):
    segments = [each for each in load_segments(folder / "segments.json") if each.split != "test"]
    segments = attach_frames(segments, folder / "frames.h5")
    return [each for at, each in enumerate(segments) if at % held_out_every], segments[::held_out_every]


def train(results, curves, row, settings):
    changes = {key: yaml.safe_load(value) for key, value in (each.split("=") for each in settings)}
    training = " ".join([row, *settings])
    job = Job(seed=changes.pop("seed", 1), checkpoint=results / f"{training}.checkpoint")
    model = configured("lstm" if row in LSTMS else "transformer", **LONG | changes)
    done = stored["curve"][-1]["step"] if (stored := load_checkpoint(job.checkpoint)) else 0
    if row in LSTMS:
        module, name = lstm, "checkpoint_score"
        images = with_frames(results / "flickr30k", 5)
        segments, dev = images if row == "LSTM_flickr" else with_frames(results / "msvd", 3)
        if row == "LSTM-YT_flickr":
            first = Job(seed=1, later_captions=[text for each in segments for text in each.captions])
            pretraining = replace(model, steps=min(PRETRAINING_STEPS, model.steps))
            job = replace(job, pretrained=pretraining.fit(*images, first))
    else:
        module, name = transformer, "rouge_l"
        segments, dev = youcook2(results / "youcook2", row)
    held_out = set(sorted({each.video for each in dev})[::2])
    score, steps = getattr(module, name), count(done + model.evaluate_every, model.evaluate_every)

    def recording(captions, scored):
        halves = [[], []]
        for pair in zip(captions, scored, strict=True):
            halves[pair[1].video in held_out].append(pair)
        scores = [score(*zip(*half, strict=True)) for half in halves]
        with curves.open("a") as file:
            print(training, next(steps), *np.round(scores, 2), sep=",", file=file)
        return scores[0]

    with patch.object(module, name, recording):
        model.fit(segments, dev, job)


def judge(curves, patience):
    runs = defaultdict(list)
    lines = dict.fromkeys(curves.read_text().splitlines())  # A resumed training may repeat some.
    for name, step, *halves in csv.reader(lines):
        for label, (dev, held_out) in ((name, halves), (f"{name} (halves swapped)", halves[::-1])):
            runs[label].append({"step": int(step), "dev": float(dev), "held_out": float(held_out)})
    print("Training | Stops at | Keeps step | Its held-out score | The long run keeps | Its held-out score")
    for captioner, rows in (("transformer", TRANSFORMERS), ("lstm", LSTMS)):
        settings, differences = CONFIG["captioners"][captioner], []
        for name in sorted(name for name in runs if name.split()[0] in rows):
            curve = [point for point in runs[name] if point["step"] % settings["evaluate_every"] == 0]
            beginnings = (curve[:length] for length in range(1, len(curve)))
            short = next((each for each in beginnings if has_stalled(each, patience)), curve)
            early, late = best_point(short), best_point(curve)
            differences.append(early["held_out"] - late["held_out"])
            kept = (f"{each['step']:,} | {each['held_out']:.1f}" for each in (early, late))
            print(name, f"{short[-1]['step']:,}", *kept, sep=" | ")
        if differences:
            print(f"{captioner}: early minus long is {np.mean(differences):+.2f} on average")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    training, judging = commands.add_parser("train"), commands.add_parser("judge")
    training.add_argument("results", type=Path)
    for command, function in ((training, train), (judging, judge)):
        command.add_argument("curves", type=Path)
        command.set_defaults(function=function)
    judging.add_argument("patience", type=int)
    training.add_argument("row", choices=[*TRANSFORMERS, *LSTMS])
    training.add_argument("settings", nargs="*", metavar="SETTING=VALUE")
    arguments = vars(parser.parse_args())
    torch.set_num_threads(1)
    arguments.pop("function")(**arguments)


if __name__ == "__main__":
    main()
