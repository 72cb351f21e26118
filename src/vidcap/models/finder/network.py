"""At each word, the probability that a step begins, and its hazard of ending."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidcap.models.dropout import Dropout

LONGEST_STEP = 160  # Words. Longer are 4% of YouCook2's steps.
DILATIONS = (1, 2, 4, 8, 16, 32, 1)  # Each layer is a dilated convolution of width 3.
EDGE_WORDS = 60  # About the length of a greeting or a farewell.
TALLIES = 6  # Learnt soft counts of what a step has said so far, on which its hazard of ending depends.
WORDS_AT_ONCE = 4096
RECENT_WORDS = 40  # About the length of a step.
FEWEST_WORDS, USUAL_WORDS, MOST_WORDS = 100, 900, 2000  # The range within which a video's length tells.
BEYOND_TRAINING = 4000  # Words. So long a video has more steps, and not longer ones.
LENGTH_GAIN = 5  # The weights of the length must move by whole units.
CUES = 8


def cues(words: Sequence[str]) -> Tensor:
    """Words x CUES: each one's place, whether and how near it is said before and after, and their number."""
    at = torch.arange(len(words))
    edges = [(-distance / EDGE_WORDS).exp() for distance in (at, at.flip(0))]
    gaps = [_since_last_said(words), _since_last_said(words[::-1]).flip(0)]
    repeats = [*(each.isinf().float() for each in gaps), *((-each / RECENT_WORDS).exp() for each in gaps)]
    count = USUAL_WORDS if len(words) > BEYOND_TRAINING else min(max(len(words), FEWEST_WORDS), MOST_WORDS)
    length = math.log(count / USUAL_WORDS)
    return torch.stack([at / len(words), *edges, *repeats, torch.full((len(words),), length)], 1)


def _since_last_said(words: Sequence[str]) -> Tensor:
    last: dict[str, float] = {}
    gaps = []
    for at, word in enumerate(words):
        gaps.append(at - last.get(word, -math.inf))
        last[word] = at
    return torch.tensor(gaps, dtype=torch.float32)


class SpanNetwork(nn.Module):
    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.place = nn.Linear(CUES, width)
        nn.init.normal_(self.place.weight, std=0.05)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in DILATIONS)
        self.out = nn.Linear(width, 3 + TALLIES)
        self.by_tally = nn.Linear(TALLIES, 1)
        self.by_length = nn.Parameter(torch.zeros(3 + TALLIES))  # A wordy video has longer steps.
        self.dropout = Dropout(dropout)

    def forward(self, words: Tensor, cues: Tensor) -> tuple[Tensor, ...]:
        """Each word's logits of beginning a step, ending one and lying in one; and the running tallies."""
        x = self.embedding(words) + self.place(cues)
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            normal = self.dropout(functional.layer_norm(x, x.shape[1:]))
            padded = functional.pad(normal, (0, 0, dilation, dilation))
            x = x + layer(torch.cat([padded[: len(x)], normal, padded[2 * dilation :]], 1)).relu() / 4
        out = self.out(functional.layer_norm(x, x.shape[1:])) + LENGTH_GAIN * cues[:, -1:] * self.by_length
        # The offsets are prior log odds: steps begin at one word in 100, and end at one in 40 of theirs.
        return out[:, 0] - 4.6, out[:, 1] - 3.7, out[:, 2], out[:, 3:].sigmoid().double().cumsum(0)

    def loss(self, words: Tensor, cues: Tensor, spans: Tensor) -> Tensor:
        begins, ends, inside, tallies = self(words, cues)
        first, last = spans.T
        at = torch.arange(len(words), device=words.device)
        within = (at >= first[:, None]) & (at <= last[:, None])
        step, word = within.nonzero().T
        ending = self._ending(ends, tallies, first[step], word)
        terms = [
            (begins, torch.isin(at, first), 1),
            (ending, word == last[step], 1),
            (inside, within.any(0), 0.1),
        ]
        return torch.stack(
            [
                weight * functional.binary_cross_entropy_with_logits(logits, truth.float(), reduction="sum")
                for logits, truth, weight in terms
            ]
        ).sum()

    def span_probabilities(self, words: Tensor, cues: Tensor) -> Tensor:
        """First word x further words: the probability that just these are a step."""
        begins, ends, _, tallies = self(words, cues)
        rows = []
        for first in torch.arange(len(words), device=words.device)[:, None].split(WORDS_AT_ONCE):
            last = first + torch.arange(LONGEST_STEP, device=words.device)
            ending = self._ending(ends, tallies, first, last.clamp(max=len(words) - 1))
            ending = ending.masked_fill(last >= len(words) - 1, 30)
            # P(end at a word) = the odds of ending there x P(surviving past it), here in logarithms.
            rows.append(
                functional.logsigmoid(begins[first]) + functional.logsigmoid(-ending).cumsum(1) + ending
            )
        return torch.cat(rows).exp_()

    def _ending(self, ends: Tensor, tallies: Tensor, first: Tensor, last: Tensor) -> Tensor:
        return ends[last] + self.by_tally((tallies[last] - tallies[first]).float().log1p())[..., 0]
