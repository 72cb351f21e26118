"""Seconds for the `youcook2` captioner to describe the given steps of development videos, on one thread.

    python benchmarks/captioner_speed.py results/validation/whole [VIDEOS]

It uses only the public interface, so another release can be timed by putting it on PYTHONPATH.
"""

import sys
import time
from pathlib import Path

import torch

import vidcap
from vidcap.experiment.fitting import load_splits
from vidcap.segments import by_video


def main(results, count="4"):
    torch.set_num_threads(1)
    (dev,) = load_splits(Path(results, "segments.json"), Path(results, "folds/official.json"), ("dev",))
    videos = [[step.speech for step in steps] for steps in by_video(dev).values()][-int(count) :]
    captioner, began = vidcap.load("youcook2"), time.perf_counter()
    captioner.describe(["chop the onion"])
    loaded = time.perf_counter()
    for speech in videos:
        captioner.describe(speech)
    each = (time.perf_counter() - loaded) / len(videos)
    print(f"{loaded - began:.1f} s to load and describe one step, {each:.1f} s a video")


if __name__ == "__main__":
    main(*sys.argv[1:])
