"""The language model: the likelihood of captions after a prompt with pictures, and the likeliest caption."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from vidcap.models.beam_search import beam_search
from vidcap.models.vision_language.published import Published
from vidcap.support.text import Vocabulary

# SmolVLM's chat template, for pictures that are not split into tiles.
PICTURE = "<fake_token_around_image><global-img>{}<fake_token_around_image>"
TEMPLATE = "<|im_start|>User:{}{}<end_of_utterance>\nAssistant:"
PLACEHOLDER, END = "<image>", "<end_of_utterance>"
MAX_TOKENS = 40
LORA_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


class LanguageModel(nn.Module):
    def __init__(
        self,
        published: Published,
        tokenizer: Tokenizer,
        prompt: str,
        in_int8: bool = False,
        lora: Mapping[str, Tensor] | None = None,
    ) -> None:
        super().__init__()
        self.decoder: Any = published.part("model.text_model", in_int8, lora)
        self.head = published.part("lm_head", in_int8)
        self.tokenizer, self.prompt = tokenizer, prompt
        self.end, self.placeholder = self._encode(END + PLACEHOLDER)
        self.markers = [number for number in tokenizer.get_added_tokens_decoder() if number != self.end]

    def add_lora(self, rank: int) -> LanguageModel:
        from peft import LoraConfig, inject_adapter_in_model

        inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=LORA_LAYERS), self.decoder)
        return self

    def loss(self, pictures: Sequence[Tensor], captions: Sequence[str]) -> Tensor:
        """Mean cross-entropy. The captions lie end to end after one prompt, unseen by each other."""
        prompt = self._prompt(pictures)
        wanted = [[*self._encode(f" {text}")[: MAX_TOKENS - 1], self.end] for text in captions]
        rows = [(0, place, 0, 0) for place in range(len(prompt) - 1)]
        for number, tokens in enumerate(wanted, 1):
            pairs = zip([0, *tokens], tokens, strict=False)
            rows += [(number, len(prompt) - 1 + at, *pair) for at, pair in enumerate(pairs)]
        caption, place, given, target = torch.tensor(rows, device=prompt.device).T
        # Each caption begins with its own copy of the prompt's last token.
        is_prompt = (place < len(prompt))[:, None]
        x = torch.where(is_prompt, prompt[place.clamp(max=len(prompt) - 1)], self.decoder.embed_tokens(given))
        sees = ((caption == 0) | (caption == caption[:, None])) & (place <= place[:, None])
        hidden = self.decoder(
            inputs_embeds=x[None], attention_mask=sees[None, None], position_ids=place[None], use_cache=False
        ).last_hidden_state[0]
        return functional.cross_entropy(self.head(hidden[caption > 0]).float(), target[caption > 0])

    @torch.inference_mode()
    def describe(self, segments: Sequence[Sequence[Tensor]], beam: int) -> list[str]:
        """A caption for each segment's pictures. Each prompt is read once, for all its hypotheses."""
        prompts = torch.stack([*map(self._prompt, segments)])
        read = self.decoder(inputs_embeds=prompts, use_cache=True)
        cache, first = read.cache, [read.last_hidden_state[:, -1]]
        held = torch.arange(len(prompts) * beam, device=prompts.device) // beam  # Each row's in the cache.

        def decoder(tokens: Tensor, parents: Tensor, live: Tensor) -> Tensor:
            if first:
                hidden = first.pop()[held[live]]
            else:
                cache.reorder_cache(held[parents[live]])
                held[live] = torch.arange(len(live), device=live.device)
                hidden = self.decoder(tokens[live, None], cache=cache, use_cache=True).last_hidden_state[:, 0]
            scores = self.head(hidden).log_softmax(-1)
            scores[:, torch.tensor(self.markers, device=scores.device)] = -torch.inf
            # The search knows its own end marker, whose number is that of an unused marker here.
            scores[:, Vocabulary.END], scores[:, self.end] = scores[:, self.end].clone(), -torch.inf
            return scores

        found = beam_search(decoder, len(prompts), beam, MAX_TOKENS, prompts.device, length_penalty=1)
        return [" ".join(text.split()) for text in self.tokenizer.decode_batch(found)]

    def _prompt(self, pictures: Sequence[Tensor]) -> Tensor:
        shown = "".join(PICTURE.format(PLACEHOLDER * len(each)) for each in pictures)
        tokens = torch.tensor(self._encode(TEMPLATE.format(shown, self.prompt)), device=pictures[0].device)
        is_picture = tokens == self.placeholder
        return self.decoder.embed_tokens(tokens).masked_scatter(is_picture[:, None], torch.cat([*pictures]))

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False).ids
