"""ROUGE-L (Lin 2004), from the best precision and the best recall over the references."""

from collections.abc import Iterable

BETA = 1.2


def rouge_l(prediction: str, references: Iterable[str]) -> float:
    """From 0 to 1, for words parted by single spaces."""
    if not prediction:
        return 0.0
    words = prediction.split(" ")
    places: dict[str, int] = {}
    for place, word in enumerate(words):
        places[word] = places.get(word, 0) | 1 << place
    everywhere = (1 << len(words)) - 1
    longest, recall = 0, 0.0
    for reference in references:
        theirs = reference.split(" ")
        # A row of the common subsequence's table as the bits of one integer (Crochemore et al. 2001).
        row = everywhere
        for word in theirs:
            if matched := row & places.get(word, 0):
                row = ((row + matched) | (row - matched)) & everywhere
        common = len(words) - row.bit_count()
        longest, recall = max(longest, common), max(recall, common / len(theirs))
    precision = longest / len(words)
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision) if longest else 0.0
