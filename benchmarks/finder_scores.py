"""The step finder's boundary F1 on the training videos that have timed speech, when fitted on the others.

    python benchmarks/finder_scores.py SEGMENTS.json TRANSCRIPTS TIMED.csv.gz

TRANSCRIPTS is the folder of whole transcripts. No validation video is used.
"""

import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from timed_speech import timed_speech
from trainings import CONFIG

from vidcap.evaluation.overlap import boundary_f1
from vidcap.folds import OFFICIAL, split_videos
from vidcap.models.base import Job
from vidcap.models.finder import finder
from vidcap.models.finder.from_speech import FromSpeech
from vidcap.models.finder.labels import labelled_videos
from vidcap.segments import by_video, load_segments

LOWER = {"MIN_EXPECTED_MATCH": 0.12}
CHANGES = {
    "As shipped": {},
    "A least expected match of 0.09": {"MIN_EXPECTED_MATCH": 0.09},
    "Of 0.12": LOWER,
    "That without the margin": LOWER | {"MARGIN": 0},
    "Without the pace either": LOWER | {"MARGIN": 0, "by_pace": lambda probabilities, *_: probabilities},
}


def main(segments, transcripts, sentences):
    segments, speech = load_segments(segments), timed_speech(sentences)
    splits, videos = split_videos(segments, OFFICIAL, CONFIG["seed"]), by_video(segments)
    train, dev = (
        [
            *labelled_videos(
                [step for name in splits[part] if name not in speech for step in videos[name]], transcripts
            )
        ]
        for part in ("train", "dev")
    )
    fitted = finder.Finder(FromSpeech(**CONFIG["step_finder"]).fit_labelled(train, dev, Job(CONFIG["seed"])))
    timed = [name for name in (*splits["train"], *splits["dev"]) if name in speech]
    true = [[(step.start, step.end) for step in videos[name]] for name in timed]
    print(f"Fitted on {len(train)} videos, scored on {len(timed)}")
    for name, changes in CHANGES.items():
        with patch.multiple(finder, **{"MARGIN": finder.MARGIN} | changes):
            found = [*map(partial(fitted.spans, length=float("inf")), map(speech.get, timed))]
        print(
            name,
            f"{boundary_f1(found, true):.1f}",
            f"{sum(map(len, found)) / len(found):.1f} steps",
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
