"""Min-p sampling of several captions for each step of a video.

Samples with the same prefix share one row of the decoder and of its KV cache, so the cost grows with the
number of distinct prefixes and not with the number of samples.
"""

import torch
from torch import Tensor

from vidcap.models.pretrained.draws import Sample
from vidcap.models.pretrained.network import END, START, Video, VideoT5

MAX_TOKENS = 48
MIN_P = 0.02  # A token is never sampled if its probability is under this share of the likeliest token's.
# Each further token costs a whole decoder pass, so sampling stops when no step has more than this share of
# its samples unfinished.
MAX_UNFINISHED = 0.1


class KvCache:
    """One decoder layer's self-attention for the newest token of each prefix."""

    def __init__(self, position_bias: Tensor) -> None:
        self.position_bias = position_bias
        self.cached: Tensor | None = None  # Prefixes x (keys, values) x heads x tokens x width.

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        shape = (len(queries), len(self.position_bias), 1, -1)
        new = torch.stack([keys.reshape(shape), values.reshape(shape)], 1)
        self.cached = new if self.cached is None else torch.cat([self.cached, new], 3)
        length = self.cached.shape[3]
        bias = self.position_bias[:, length - 1, :length]
        scores = (queries.reshape(shape) * self.cached[:, 0]).sum(-1) + bias
        return (scores.softmax(-1)[..., None] * self.cached[:, 1]).sum(2).flatten(1)

    def reorder(self, parents: Tensor) -> None:
        """Row i now continues what was row `parents[i]`."""
        if self.cached is not None:
            self.cached = self.cached.index_select(0, parents)


@torch.inference_mode()
def sample(network: VideoT5, video: Video, count: int, temperature: float) -> list[list[Sample]]:
    """Up to `count` captions a step, from the tokens of the video's speech and of the training captions.

    The first is greedy, and the samples are the same at each call. An unfinished sample is left out, unless
    its step has no other.
    """
    device, steps = video.tokens.device, len(video.speech)
    encoded, vocabulary = network.encode([video]), video.vocabulary(network.caption_tokens)
    head = network.head[vocabulary].float()
    position_bias = network.decoder_position_bias(MAX_TOKENS)
    caches = [KvCache(position_bias) for _ in network.decoder]
    generator = torch.Generator().manual_seed(0)
    samples = torch.full((steps * count, MAX_TOKENS), START, device=device)
    unfinished = torch.arange(steps * count, device=device)
    prefix = unfinished // count  # For each unfinished sample, its row among the distinct prefixes.
    # For each distinct prefix, its step and its last token.
    step, last_token = torch.arange(steps, device=device), torch.full((steps,), START, device=device)
    chances: list[list[dict[int, float]]] = [[] for _ in range(len(samples))]
    for position in range(MAX_TOKENS):
        x = network.decode(network.embed(video, last_token, step), caches, encoded, [video], [step])
        weights = _min_p_weights(network.logits(x, video, step, vocabulary, head), temperature)
        noise = _exponential_noise(count, len(vocabulary), generator).to(device)
        chosen = (weights[prefix] / noise[unfinished % count]).argmax(1)
        samples[unfinished, position] = vocabulary[chosen]
        of_prefix = _chances(weights, vocabulary)
        for number, row in zip(unfinished.tolist(), prefix.tolist(), strict=True):
            chances[number].append(of_prefix[row])
        continues = vocabulary[chosen] != END
        unfinished = unfinished[continues]
        if (unfinished // count).bincount(minlength=1).max() <= MAX_UNFINISHED * count:
            break
        # A new prefix is an old one and a token, numbered as a pair so that `unique` finds the distinct ones.
        pairs, prefix = (prefix * len(vocabulary) + chosen)[continues].unique(return_inverse=True)
        parents = pairs // len(vocabulary)
        step, last_token = step[parents], vocabulary[pairs % len(vocabulary)]
        for cache in caches:
            cache.reorder(parents)
    drawn = [*map(Sample, samples.tolist(), chances)]
    by_step = [drawn[first : first + count] for first in range(0, len(drawn), count)]
    return [
        [Sample(tokens[: tokens.index(END)], each) for tokens, each in rows if END in tokens] or rows[:1]
        for rows in by_step
    ]


def _chances(weights: Tensor, vocabulary: Tensor) -> list[dict[int, float]]:
    """For each row, those of the few tokens that min-p leaves."""
    rows, columns = weights.nonzero().T
    shares = weights[rows, columns] / weights.sum(1)[rows]
    chances: list[dict[int, float]] = [{} for _ in range(len(weights))]
    for row, token, share in zip(rows.tolist(), vocabulary[columns].tolist(), shares.tolist(), strict=True):
        chances[row][token] = share
    return chances


def _min_p_weights(logits: Tensor, temperature: float) -> Tensor:
    """Unnormalised probabilities, cut by min-p before the temperature is applied."""
    relative = (logits - logits.amax(1, keepdim=True)).exp()
    return relative.masked_fill(relative < MIN_P, 0) ** (1 / temperature)


def _exponential_noise(count: int, tokens: int, generator: torch.Generator) -> Tensor:
    """For the Gumbel-max trick: the argmax of weights over Exp(1) noise is a sample from those weights.

    Unlike inverse-CDF sampling, it lets rounding change almost no sample. It is drawn on the CPU, so that
    every device gets the same. The first row is constant, which makes the first sample greedy.
    """
    noise = torch.empty(count, tokens).exponential_(generator=generator)
    noise[0] = 1
    return noise
