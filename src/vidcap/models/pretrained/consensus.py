"""Minimum Bayes risk (MBR) decoding: of a step's samples, the one with the best CIDEr against the others."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from vidcap.evaluation.cider import SIGMA
from vidcap.models.pretrained.draws import Draw
from vidcap.support.text import words

MIN_DOCUMENT_FREQUENCY = 3  # A word in fewer training captions than this gets the highest IDF.
ORDER_WEIGHTS = (1, 0.8, 0.6, 0.4)  # Of 1-grams to 4-grams. A few samples say less about the long ones.
ORDERS = range(1, len(ORDER_WEIGHTS) + 1)
NEIGHBOURS = 20  # Training captions that vote. At a cosine of 1, together they weigh as much as the samples.
# Function words.
LINKS = frozenset(
    "the a an and or then to of in on with into onto it them some for from over off out up down until at "  # noqa: SIM905
    "by is are".split()
)
# Nouns that end the names of different ingredients, as in soy sauce and fish sauce.
HEAD_NOUNS = frozenset(
    {"sauce", "powder", "oil", "pepper", "seeds", "cheese", "paste", "leaves", "juice", "onion"}
)


def idf_table(captions: Iterable[str]) -> dict[str, float]:
    """The IDF of each common word, scaled so that an unseen word has 1.

    It holds no longer n-grams, since captions could be pieced together from those, even from their hashes.
    """
    sentences = [*map(words, captions)]
    counts = Counter(word for sentence in sentences for word in {*sentence})
    highest = math.log(len(sentences) + 1)
    common = sorted((word, n) for word, n in counts.items() if n >= MIN_DOCUMENT_FREQUENCY)
    return {word: round(1 - math.log(n) / highest, 2) for word, n in common}


class Consensus:
    """If it is given training captions, those nearest the samples vote too, for the wording people use."""

    def __init__(self, idf: Mapping[str, float], training_captions: Sequence[str] = ()) -> None:
        self.idf, self.training = idf, [text.split() for text in training_captions]
        self.has_ngrams = any(" " in key for key in idf)  # As the tables of release 0.2 have.
        postings = defaultdict(list)
        for number, sentence in enumerate(self.training):
            for word, weight in self._unit_vector(sentence).items():
                postings[word].append((number, weight))
        self.inverted_index = {
            word: tuple(map(np.array, zip(*each, strict=True))) for word, each in postings.items()
        }

    def __call__(self, samples: Sequence[Draw]) -> str:
        """The sample with the best mean CIDEr against the voters. A flawed one wins only if all are."""
        sentences = [each.words for each in samples]
        vectors = [self._tf_idf(sentence) for sentence in sentences]
        votes: Counter[str] = Counter()  # Summed, so that scoring is linear in the number of samples.
        for each in samples:
            votes.update(self._expected_tf_idf(each))
        for sentence, cosine in self._neighbours(votes):
            share = cosine * len(samples) / NEIGHBOURS
            votes.update({ngram: share * weight for ngram, weight in self._tf_idf(sentence).items()})
        lengths = np.array([*map(len, sentences)])
        length_penalties = np.exp(-((lengths - lengths[:, None]) ** 2) / (2 * SIGMA**2)).sum(1)

        def utility(at: int) -> tuple[bool, float]:
            similarity = sum(
                weight * votes[ngram] * ORDER_WEIGHTS[ngram.count(" ")]
                for ngram, weight in vectors[at].items()
            )
            return not is_flawed(sentences[at]), length_penalties[at] * similarity

        return " ".join(sentences[max(range(len(samples)), key=utility)])

    def _expected_tf_idf(self, sample: Draw) -> dict[str, float]:
        """Each n-gram's last word is replaced by all that might have been drawn there, by their chances.

        This Rao-Blackwellisation makes a sample's vote less noisy, so fewer are needed.
        """
        expected: defaultdict[str, float] = defaultdict(float)
        for order in ORDERS:
            norm = math.hypot(*map(self._idf, _ngrams(sample.words, order))) or 1
            for first, chances in enumerate(sample.chances[order - 1 :]):
                for word, chance in chances.items():
                    ngram = " ".join([*sample.words[first : first + order - 1], word])
                    expected[ngram] += chance * self._idf(ngram) / norm
        return expected

    def _neighbours(self, votes: Mapping[str, float]) -> list[tuple[list[str], float]]:
        """The nearest training captions by their unigrams, each with its cosine."""
        query = {word: weight for word, weight in votes.items() if " " not in word}
        norm, cosines = math.hypot(*query.values()) or 1, np.zeros(len(self.training))
        for word in filter(self.inverted_index.__contains__, query):
            numbers, weights = self.inverted_index[word]
            cosines[numbers] += weights * query[word] / norm
        return [(self.training[at], cosines[at]) for at in np.argsort(-cosines, stable=True)[:NEIGHBOURS]]

    def _tf_idf(self, sentence: Sequence[str]) -> dict[str, float]:
        """Its n-grams' weights, normalised for each n apart, as in CIDEr."""
        vectors = (self._unit_vector(_ngrams(sentence, order)) for order in ORDERS)
        return {ngram: weight for vector in vectors for ngram, weight in vector.items()}

    def _unit_vector(self, ngrams: Sequence[str]) -> dict[str, float]:
        """A repeated n-gram adds to the norm but is counted once, so repeating never pays."""
        counts = Counter(ngrams)
        idf = {ngram: self._idf(ngram) for ngram in counts}
        norm = math.hypot(*(count * idf[ngram] for ngram, count in counts.items())) or 1
        return {ngram: idf[ngram] / norm for ngram in counts}

    def _idf(self, ngram: str) -> float:
        """Of a longer n-gram, what it would be if its words occurred independently."""
        if self.has_ngrams:
            return self.idf.get(ngram, 1.0)
        return min(1.0, sum(self.idf.get(word, 1.0) for word in ngram.split()))


def is_flawed(sentence: Sequence[str]) -> bool:
    """Whether it breaks off, or names something twice."""
    if not sentence or sentence[-1] in ("the", "a", "an", "and", "or", "of", "to", "with", "into", "some"):
        return True
    named = [
        f"{before} {word}" if word in HEAD_NOUNS and before not in LINKS and at > 1 else word
        for at, (before, word) in enumerate(pairwise(["", *sentence]))
        # "The pan" refers back, where "salt and salt" repeats.
        if word not in LINKS and before != "the"
    ]
    return len({*named}) < len(named) or any(before == word for before, word in pairwise(sentence))


def _ngrams(sentence: Sequence[str], order: int) -> list[str]:
    return [" ".join(sentence[first : first + order]) for first in range(len(sentence) - order + 1)]
