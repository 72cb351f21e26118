"""Sampled tokens as words, with what else might have been drawn in each word's place."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tokenizers import Tokenizer


class Sample(NamedTuple):
    tokens: list[int]
    chances: list[dict[int, float]]  # At each place, of every token that could have been drawn.


class Draw(NamedTuple):
    words: list[str]
    chances: Sequence[Mapping[str, float]]  # At each place, of words that any of the step's draws has.


def in_words(samples: Sequence[Sample], tokenizer: Tokenizer) -> list[Draw]:
    """A word's chance is that of its first token, shared among the words that were seen to begin with it."""
    spelt = [_words_and_places(each.tokens, tokenizer) for each in samples]
    begun: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for (tokens, _), places in zip(samples, spelt, strict=True):
        for word, at in places:
            begun[tokens[at]][word] += 1

    def of_words(of_tokens: Mapping[int, float]) -> dict[str, float]:
        chances: defaultdict[str, float] = defaultdict(float)
        for token in filter(begun.__contains__, of_tokens):
            for word, count in begun[token].items():
                chances[word] += of_tokens[token] * count / begun[token].total()
        return chances

    return [
        Draw([word for word, _ in places], [of_words(chances[at]) for _, at in places])
        for (_, chances), places in zip(samples, spelt, strict=True)
    ]


def _words_and_places(tokens: list[int], tokenizer: Tokenizer) -> list[tuple[str, int]]:
    """Each word begins just after the tokens that spell those before it."""
    beginnings = [tokenizer.decode(tokens[:length]).split() for length in range(len(tokens) + 1)]
    words = beginnings[-1]
    return [(word, beginnings.index(words[:at])) for at, word in enumerate(words)]
