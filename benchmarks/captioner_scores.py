"""The `youcook2` captioner's own scores on YouCook2's validation videos, without the check.

    python benchmarks/captioner_scores.py given results/shipped/youcook2 WORK [--videos N]
    python benchmarks/captioner_scores.py found results/shipped/youcook2 WORK --sentences TIMED.csv.gz

`given` captions the annotated segments. `found` finds the steps too, for the videos whose sentences have
times. `--videos` takes the first so many in the order of their ids' hashes. Each video's result is kept in
WORK, so it resumes, and several copies with one thread each share the work.
"""

import argparse
import csv
import gzip
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

import vidcap
from vidcap.captioning.fitted_writer import FittedWriter
from vidcap.captioning.video_captioner import SHIPPED
from vidcap.evaluation.dense import score_steps
from vidcap.evaluation.scorer import score_corpora
from vidcap.evaluation.significance import intervals
from vidcap.experiment.fitted import open_model
from vidcap.experiment.fitting import load_splits
from vidcap.models.pretrained.consensus import is_flawed
from vidcap.segments import by_video
from vidcap.speech.cues import Cue, Piece
from vidcap.speech.normal import plain_timed
from vidcap.speech.spoken import spoken_words
from vidcap.speech.words import said_between
from vidcap.support.files import digest, restore, store
from vidcap.support.progress import progress, show_log
from vidcap.support.times import seconds

SECONDS_A_WORD = 0.4  # For a video's last sentence, which has no next one to end it.


def each_video(names, folder, work):
    for blocking in (False, True):
        for name in progress(names, folder.name):
            with suppress(Timeout), FileLock(folder / f"{name}.lock", blocking=blocking):
                if not (folder / name).exists():
                    store(folder / name, "benchmark", {"result": work(name)})
    return [restore(folder / name, "benchmark")["result"] for name in names]


def given(captioner, videos, arguments):
    captions = each_video(
        videos,
        arguments.work / "given",
        lambda name: captioner.describe([step.speech for step in videos[name]]),
    )
    texts = {
        step.id: text
        for steps, each in zip(videos.values(), captions, strict=True)
        for step, text in zip(steps, each, strict=True)
    }
    (ours,) = score_corpora([[(texts[step.id], step) for steps in videos.values() for step in steps]])
    print(len(videos), "videos", len(texts), "segments", ours.metrics(), intervals(ours), sep="\n")
    written = [text.split() for text in texts.values() if text]
    print(
        f"{len(texts) - len(written)} empty, {sum(map(is_flawed, written))} flawed,",
        f"{np.mean([*map(len, written)]):.1f} words",
    )


def timed_speech(sentences):
    """As a caption file with a cue for each sentence would give it."""
    rows = defaultdict(list)
    with gzip.open(sentences, "rt", encoding="utf-8") as file:
        for _, url, start, text, _ in csv.reader(file):
            rows[url.partition("v=")[2]].append((seconds(start), text))
    speech = {}
    for name, said in rows.items():
        ends = [*(start for start, _ in said[1:]), said[-1][0] + SECONDS_A_WORD * len(said[-1][1].split())]
        cues = [Cue(start, end, [[Piece(None, text)]]) for (start, text), end in zip(said, ends, strict=True)]
        speech[name] = plain_timed(spoken_words(cues))
    return speech


def found(captioner, videos, arguments):
    speech = timed_speech(arguments.sentences)
    names = [name for name in videos if name in speech]
    true = [[(step.start, step.end, step.captions[0]) for step in videos[name]] for name in names]

    writer = FittedWriter(open_model(captioner.folder), SHIPPED / "steps", SHIPPED / "writer")

    def steps(name):
        spans = writer.found_spans(speech[name], float("inf"))
        texts = captioner.describe([said_between(speech[name], *span) for span in spans])
        return [(*span, text) for span, text in zip(spans, texts, strict=True) if text]

    ours = each_video(names, arguments.work / "found", steps)
    print(len(names), "videos", sum(map(len, ours)), "steps of", sum(map(len, true)), score_steps(ours, true))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("given", "found"))
    parser.add_argument("results", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sentences", type=Path)
    parser.add_argument("--videos", type=int)
    arguments = parser.parse_args()
    show_log()
    (test,) = load_splits(
        arguments.results / "segments.json", arguments.results / "folds/official.json", ("test",)
    )
    videos = dict(sorted(by_video(test).items(), key=lambda video: digest(video[0]))[: arguments.videos])
    {"given": given, "found": found}[arguments.task](vidcap.load("youcook2"), videos, arguments)


if __name__ == "__main__":
    main()
