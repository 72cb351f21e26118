"""Minimum-Bayes-risk decoding: of a step's drawn captions, the one that agrees best with the others."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from vidcap.evaluation.cider import SIGMA
from vidcap.text import words

COMMON = 3  # An n-gram in fewer training captions than this counts as being in one.
ORDER_WEIGHTS = (1, 0.6, 0.3, 0.15)  # Of 1-grams to 4-grams. A few draws say little about the long ones.
# Words that name no thing or action.
LINKS = frozenset(
    "the a an and or then to of in on with into onto it them some for from over off out up down until at "  # noqa: SIM905
    "by is are".split()
)
# Words that end the names of different ingredients, as in soy sauce and fish sauce.
KINDS = frozenset(
    {"sauce", "powder", "oil", "pepper", "seeds", "cheese", "paste", "leaves", "juice", "onion"}
)


def _ngrams(said: Sequence[str], order: int) -> list[str]:
    return [" ".join(said[first : first + order]) for first in range(len(said) - order + 1)]


def rarities(captions: Iterable[str]) -> dict[str, float]:
    """CIDEr's weight for the common n-grams, as a share of the weight of one that is never seen."""
    sentences = [*map(words, captions)]
    orders = range(1, len(ORDER_WEIGHTS) + 1)
    counts = Counter(gram for said in sentences for order in orders for gram in {*_ngrams(said, order)})
    most = math.log(len(sentences) + 1)
    return {gram: round(1 - math.log(n) / most, 2) for gram, n in sorted(counts.items()) if n >= COMMON}


def consensus(captions: Sequence[str], rarity: Mapping[str, float]) -> str:
    """By its mean CIDEr with each draw as the reference. A flawed one wins only if all are."""
    sentences = [text.split() for text in captions]
    vectors = [_vector(said, rarity) for said in sentences]
    expected: Counter[str] = Counter()
    for vector in vectors:
        expected.update(vector)

    def merit(at: int) -> tuple[bool, float]:
        fit = sum(math.exp(-((len(sentences[at]) - len(said)) ** 2) / (2 * SIGMA**2)) for said in sentences)
        shared = sum(
            weight * expected[gram] * ORDER_WEIGHTS[gram.count(" ")] for gram, weight in vectors[at].items()
        )
        return not is_flawed(sentences[at]), fit * shared

    return captions[max(range(len(captions)), key=merit)]


def is_flawed(said: Sequence[str]) -> bool:
    """Whether it breaks off, or names something twice."""
    if not said or said[-1] in ("the", "a", "an", "and", "or", "of", "to", "with", "into", "some"):
        return True
    named = [
        f"{before} {word}" if word in KINDS and before not in LINKS and at > 1 else word
        for at, (before, word) in enumerate(pairwise(["", *said]))
        if word not in LINKS and before != "the"  # "The pan" refers back, where "salt and salt" repeats.
    ]
    return len({*named}) < len(named) or any(before == word for before, word in pairwise(said))


def _vector(said: Sequence[str], rarity: Mapping[str, float]) -> dict[str, float]:
    """Its n-grams' weights, of length 1 for each n. An n-gram that is repeated counts once."""
    vector: dict[str, float] = {}
    for order in range(1, len(ORDER_WEIGHTS) + 1):
        counts = Counter(_ngrams(said, order))
        norm = math.hypot(*(count * rarity.get(gram, 1.0) for gram, count in counts.items())) or 1
        vector |= {gram: rarity.get(gram, 1.0) / norm for gram in counts}
    return vector
