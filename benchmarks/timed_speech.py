"""The 319 YouCook2 videos whose sentences have times, in `azure_timed_sentences.csv.gz`."""

import csv
import gzip
from collections import defaultdict

from vidcap.speech.cues import Cue, Piece
from vidcap.speech.normal import plain_timed
from vidcap.speech.spoken import spoken_words
from vidcap.support.times import seconds

SECONDS_A_WORD = 0.4  # For a video's last sentence, which has no next one to end it.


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
