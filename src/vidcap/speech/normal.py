"""One form for speech from any source, in training and in use."""

import re
from collections.abc import Iterable

from vidcap.segments import TimedWord
from vidcap.speech.words import Word
from vidcap.support.text import words

SPLIT_ENDING = re.compile(r"\s+(?=(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b)", re.IGNORECASE)  # i 'm, do n't
HESITATIONS = frozenset({"uh", "um", "uhm", "umm", "er", "erm", "hmm", "mm", "mmm", "ah"})


def plain_words(text: str) -> list[str]:
    """Without case, punctuation, sentence breaks or hesitations, which only some recognisers write."""
    return [word for word in words(SPLIT_ENDING.sub("", text)) if word not in HESITATIONS]


def plain_timed(timed: Iterable[TimedWord]) -> list[Word]:
    """The same words as `plain_words` gives for the whole text, with their times."""
    joined: list[Word] = []
    for word in timed:
        if joined and SPLIT_ENDING.match(" " + word.word):
            joined[-1] = Word(joined[-1].word + word.word, joined[-1].start, word.end)
        else:
            joined.append(Word(word.word, word.start, word.end))
    return [Word(plain, start, end) for text, start, end in joined for plain in plain_words(text)]
