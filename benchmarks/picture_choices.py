"""The trials behind the picture model's settings, on held-out training and development clips.

python benchmarks/picture_choices.py results/laptop WORK

Adapters and captions are kept in WORK, so it resumes.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from trainings import configured

from vidcap.evaluation.scorer import score_corpora
from vidcap.evaluation.significance import difference_intervals
from vidcap.experiment.inputs import Inputs
from vidcap.experiment.store import load_state, save_model
from vidcap.models.base import Job
from vidcap.segments import load_segments
from vidcap.support.progress import show_log

HELD_OUT_EVERY = 4
CLIP_STEPS, IMAGE_STEPS = 49, 30


def with_media(folder, split):
    segments = [each for each in load_segments(folder / "segments.json") if each.split == split]
    return Inputs(manifest=folder / "videos.json").attach(segments)


def main(results, work):
    show_log()
    clips = with_media(results / "msvd", "train")
    held_out = [*with_media(results / "msvd", "dev"), *clips[::HELD_OUT_EVERY]]
    clips = [each for each in clips if each not in held_out]
    model = configured("vision_language", dev_limit=1)  # There is one checkpoint: the last.

    def fitted(name, segments, steps, pretrained=None):
        if not (work / name).exists():
            trial = replace(model, steps=steps, evaluate_every=steps)
            save_model(work / name, trial.fit(segments, segments, Job(pretrained=pretrained)))
        return load_state(work / name)

    def on_images():
        return fitted("images", with_media(results / "flickr30k", "train"), IMAGE_STEPS)

    rows = {
        "Clips, greedy": (lambda: fitted("clips", clips, CLIP_STEPS), 1),
        "Clips, beam of 3": (lambda: fitted("clips", clips, CLIP_STEPS), 3),
        "Images then clips, beam of 3": (lambda: fitted("both", clips, CLIP_STEPS, on_images()), 3),
    }
    corpora = []
    for name, (state, beam) in rows.items():
        if not (file := work / f"{name}.json").exists():
            trial = replace(model, beam=beam)
            file.write_text(json.dumps(trial.caption(trial.load(state()), held_out)))
        corpora.append([*zip(json.loads(file.read_text()), held_out, strict=True)])
        first, scores = score_corpora([corpora[0], corpora[-1]])
        print(name, scores.metrics(), difference_intervals(scores, first)["cider"], flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
