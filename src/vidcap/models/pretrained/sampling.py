"""Drawing several captions for each step of a video. Those that begin alike share their arithmetic."""

import torch
from torch import Tensor

from vidcap.models.pretrained.network import END, START, Network, Video

LONGEST_CAPTION = 48  # Tokens.
RAREST = 0.02  # A token is never drawn if it has less than this share of the likeliest one's chance.
STRAGGLERS = 0.1  # Of each step's captions, this share is not waited for: each token costs a whole pass.


class _History:
    """One layer's keys and values of the captions so far: beginnings x 2 x heads x tokens x width."""

    def __init__(self, bias: Tensor) -> None:
        self.bias = bias
        self.past: Tensor | None = None
        self.parents = torch.empty(0)

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        shape = (len(queries), len(self.bias), 1, -1)
        new = torch.stack([keys.reshape(shape), values.reshape(shape)], 1)
        self.past = new if self.past is None else torch.cat([self.past.index_select(0, self.parents), new], 3)
        length = self.past.shape[3]
        scores = (queries.reshape(shape) * self.past[:, 0]).sum(-1) + self.bias[:, length - 1, :length]
        return (scores.softmax(-1)[..., None] * self.past[:, 1]).sum(2).flatten(1)


@torch.inference_mode()
def sample(
    network: Network, video: Video, unsaid: Tensor, count: int, temperature: float
) -> list[list[list[int]]]:
    """Up to `count` captions a step, of the tokens that are said and those in `unsaid`.

    The first is greedy, and the draws are the same at each call. A caption that was not finished is left
    out, unless its step has no other.
    """
    device, steps = video.tokens.device, len(video.speech)
    remembered, allowed = network.remember([video]), video.vocabulary(unsaid)
    head = network.head[allowed].float()
    histories = [_History(bias) for bias in [network.decoder_bias(LONGEST_CAPTION)] * len(network.decoder)]
    generator = torch.Generator().manual_seed(0)
    written = torch.full((steps * count, LONGEST_CAPTION), START, device=device)
    unfinished = torch.arange(steps * count, device=device)
    beginning = unfinished // count  # Of each unfinished caption: its row among the distinct beginnings.
    step, tokens = torch.arange(steps, device=device), torch.full((steps,), START, device=device)
    for place in range(LONGEST_CAPTION):
        x = network.decode(network.embed(video, tokens, step), histories, remembered, [video], [step])
        logits = network.logits(x, video, step, allowed, head)
        odds = (logits - logits.amax(1, keepdim=True)).exp()
        odds = odds.masked_fill(odds < RAREST, 0) ** (1 / temperature)
        # A race of exponential clocks: unlike a cumulative sum, it lets rounding change almost no draw.
        clocks = torch.empty(count, len(allowed)).exponential_(generator=generator).to(device)
        clocks[0] = 1
        drawn = (odds[beginning] / clocks[unfinished % count]).argmax(1)
        written[unfinished, place] = allowed[drawn]
        goes_on = allowed[drawn] != END
        unfinished = unfinished[goes_on]
        if (unfinished // count).bincount(minlength=1).max() <= STRAGGLERS * count:
            break
        distinct, beginning = (beginning * len(allowed) + drawn)[goes_on].unique(return_inverse=True)
        parents = distinct // len(allowed)
        step, tokens = step[parents], allowed[distinct % len(allowed)]
        for history in histories:
            history.parents = parents
    by_step = written.unflatten(0, (steps, count)).tolist()
    return [[row[: row.index(END)] for row in rows if END in row] or rows[:1] for rows in by_step]
