from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from vidcap.errors import VidcapError
from vidcap.models.base import Job
from vidcap.models.dropout import Dropout
from vidcap.models.transformer.batches import Source
from vidcap.models.transformer.captioner import Transformer, vocabulary_of
from vidcap.models.transformer.network import EncoderDecoder, sinusoids
from vidcap.models.transformer.packing import Packing
from vidcap.segments import Segment
from vidcap.support.text import Vocabulary

WORDS, WIDTH = 20, 16
SOURCES = [Source([3, 4, 5]), Source([6]), Source([7, 8, 9, 10, 11]), Source([12, 3]), Source([4, 4, 4, 4])]
CAPTIONS = [[5, 6], [7, 8, 9, 10], [], [11], [3, 19, 18]]
TINY = Transformer(
    width=32,
    layers=1,
    heads=1,
    dropout=0.1,
    label_smoothing=0.1,
    l2=0.0,
    rate=0.003,
    batch_size=16,
    steps=200,
    evaluate_every=50,
    patience=None,
    average_over=1,
    min_count=1,
    speech_words=80,
    unknown_words="keep",
    sampled_frames=3,
    object_share=1.0,
)


def stock_layer(layer, heads):
    """torch's own layer, with the same weights."""
    kind = nn.TransformerDecoderLayer if hasattr(layer, "source") else nn.TransformerEncoderLayer
    stock = kind(WIDTH, heads, WIDTH, 0.0, norm_first=True)
    stock.linear1, stock.linear2, stock.norm1 = layer.feed_in, layer.feed_out, layer.own_norm
    attentions = [(stock.self_attn, layer.own)]
    if hasattr(layer, "source"):
        stock.norm2, stock.norm3 = layer.source_norm, layer.feed_norm
        attentions.append((stock.multihead_attn, layer.source))
    else:
        stock.norm2 = layer.feed_norm
    for theirs, ours in attentions:
        theirs.in_proj_weight.data = torch.cat(
            [ours.query.weight, ours.key.weight, ours.value.weight]
        ).detach()
        theirs.out_proj.weight = ours.output.weight
    return stock


def stock_logits(network, source, given_words):
    def embed(words):
        return network.embedding[words] * WIDTH**0.5 + sinusoids(len(words), WIDTH)

    memory, states = embed(source.words), embed(given_words)
    for layer in network.encoder:
        memory = stock_layer(layer, network.heads)(memory)
    future = nn.Transformer.generate_square_subsequent_mask(len(given_words))
    for layer in network.decoder:
        states = stock_layer(layer, network.heads)(states, network.encoder_norm(memory), future)
    return network.decoder_norm(states) @ network.embedding.T


@pytest.fixture(params=[1, 4], ids=["one head", "four heads"])
def network(request):
    torch.manual_seed(0)
    network = EncoderDecoder(WORDS, 0, WIDTH, 2, request.param, 0.0, 0.1)
    for parameter in network.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    return network


def test_loss_and_gradients_are_those_of_torchs_layers(network):
    pairs = zip(SOURCES, CAPTIONS, strict=True)
    logits = torch.cat([stock_logits(network, source, [Vocabulary.START, *words]) for source, words in pairs])
    wanted = torch.tensor([word for words in CAPTIONS for word in (*words, Vocabulary.END)])
    expected = nn.functional.cross_entropy(logits, wanted, label_smoothing=0.1)
    found = network.loss(SOURCES, CAPTIONS)
    torch.testing.assert_close(found, expected)
    shared = [network.embedding, network.encoder[0].own.output.weight, network.decoder[0].source_norm.weight]
    torch.testing.assert_close(torch.autograd.grad(found, shared), torch.autograd.grad(expected, shared))


@pytest.mark.parametrize("heads", [1, 4])
def test_the_bfloat16_loss_is_close_to_the_plain_one(heads):
    torch.manual_seed(0)
    network = EncoderDecoder(WORDS, 3, WIDTH, 2, heads, 0.0, 0.1)
    network.kinds.data[1:].normal_()
    frames = np.random.default_rng(0).random((5, 2, 3), np.float32)
    sources = [Source(each.words, [5, 7][: at % 3], frames[at]) for at, each in enumerate(SOURCES)]

    def with_gradients(loss):
        return torch.cat(
            [each.flatten() for each in (loss, *torch.autograd.grad(loss, network.parameters()))]
        )

    expected = with_gradients(network.loss(sources, CAPTIONS))
    with torch.autocast("cpu", torch.bfloat16):
        mixed = network.loss(sources, CAPTIONS)
    assert 0 < (with_gradients(mixed) - expected).norm() < 0.03 * expected.norm()


def test_cached_decoding_is_greedy_decoding(network):
    for source, found in zip(SOURCES, network.eval().decode(SOURCES, 6), strict=True):
        words = [Vocabulary.START]
        for _ in found:
            words.append(
                int(stock_logits(network, source, words)[-1, Vocabulary.END :].argmax()) + Vocabulary.END
            )
        assert until_end(found) == until_end(words[1:])


def until_end(words):
    return words[: words.index(Vocabulary.END) + 1] if Vocabulary.END in words else words


@pytest.mark.parametrize("length_penalty", [0, 1])
def test_a_beam_that_holds_every_sentence_finds_the_best(network, length_penalty):
    network.embedding.data = network.embedding.data[:6] / 3
    sources, known = [Source([3, 4, 5]), Source([5]), Source([4, 4])], range(3, 6)
    ended = [[*words, Vocabulary.END] for length in (1, 2) for words in product(known, repeat=length)]
    sentences = [*ended, *map(list, product(known, repeat=3))]

    @torch.no_grad()
    def score(source, words):
        logits = stock_logits(network, source, [Vocabulary.START, *words[:-1]])
        return logits.log_softmax(-1)[range(len(words)), words].sum() / len(words) ** length_penalty

    for source, found in zip(sources, network.eval().decode(sources, 3, 40, length_penalty), strict=True):
        assert until_end(found) == max(sentences, key=lambda words: score(source, words))


@given(st.lists(st.integers(1, 6), min_size=2, max_size=8), st.sampled_from([1, 2]))
def test_padding_is_undone_exactly(lengths, heads):
    packing = Packing(np.array(lengths), [slice(0, 1), slice(1, None)], heads, torch.device("cpu"))
    tokens = torch.randn(sum(lengths), 4, requires_grad=True)
    restored = packing.unpad(packing.pad(tokens))
    assert torch.equal(restored, tokens)
    assert torch.equal(torch.autograd.grad(restored, tokens, tokens)[0], tokens)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.25), torch.ones(500, 200)
    first, second = dropout(ones), dropout(ones, add_to=ones) - 1
    assert float((first == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert float(second.mean()) == pytest.approx(1, abs=0.01)
    assert float(((first == 0) & (second == 0)).float().mean()) == pytest.approx(0.25**2, abs=0.01)
    assert torch.equal(dropout.eval()(ones), ones)


def test_each_input_reaches_the_caption():
    segments = [
        Segment(
            f"{food}{pot}{verb}",
            "video",
            (f"{verb} {food} in {pot}",),
            speech=f"now {verb} it",
            frames=np.tile(np.eye(2, dtype=np.float32)[number] * 50 + 7, (4, 1)),
            objects=(food,),
        )
        for food in ("rice", "egg")
        for number, pot in enumerate(("pan", "wok"))
        for verb in ("fry", "stir")
    ]
    state = TINY.fit(segments * 2, segments, Job())
    assert TINY.caption(state, segments) == [segment.captions[0] for segment in segments]


def orders(*foods):
    return [Segment(food, "v", (f"fry the {food}",), speech=f"fry the {food} now") for food in foods]


@pytest.fixture(scope="module")
def pretrained():
    return replace(TINY, steps=50).fit(orders("rice", "egg", "leek"), orders("rice", "egg", "leek"), Job())


@pytest.mark.parametrize("beam", [1, 3])
def test_pretraining_transfers_though_the_vocabulary_differs(pretrained, beam):
    barely, train, test = replace(TINY, steps=1, rate=1e-6, beam=beam), orders("bean"), orders("egg", "leek")
    transferred = barely.fit(train, train, Job(pretrained=pretrained))
    assert barely.caption(transferred, test) == ["fry the egg", "fry the leek"]
    assert "bean" in transferred["vocabulary"]
    assert "egg" not in barely.caption(barely.fit(train, train, Job()), test)[0]


@pytest.mark.parametrize("setting", [{"width": 16}, {"layers": 2}, {"heads": 4}])
def test_a_pretraining_of_another_shape_is_refused(pretrained, setting):
    with pytest.raises(VidcapError, match=f"`{next(iter(setting))}` is .* Give both the same"):
        replace(TINY, **setting).fit(orders("egg"), orders("egg"), Job(pretrained=pretrained))


def test_subwords_spell_words_that_were_never_seen():
    model, train = replace(TINY, subwords=26), orders("rice", "ice", "egg", "leek")
    state = model.fit(train, train, Job())
    assert model.caption(state, train) == [each.captions[0] for each in train]
    vocabulary = vocabulary_of(state)
    assert len(vocabulary.encode("the")) == 1 < len(vocabulary.encode("leek"))
    assert vocabulary.decode(vocabulary.encode("The wiener, fix!")) == "the wiener fi <unknown>"
    assert model.survey(train)["vocabulary"] == state["vocabulary"]


def test_vocabulary_and_object_share_come_from_training_counts():
    captions = ["a pan", "a pan", "a rice pan", "a egg"]
    segments = [Segment(text, "v", (text,), objects=tuple(text.split()[1:])) for text in captions]
    state = replace(TINY, min_count=4, object_share=0.4).survey(segments)
    assert (state["vocabulary"], state["objects"]) == (["a", "pan"], ["pan"])


@pytest.mark.parametrize(("unknown_words", "expected"), [("keep", [3, 0, 3]), ("drop", [3, 3])])
def test_speech_is_cut_before_unknown_words_are_dropped(unknown_words, expected):
    model = replace(TINY, speech_words=3, unknown_words=unknown_words)
    segments = [Segment("a", "v", speech="Salt, um, salt. Salt!"), Segment("b", "v")]
    sources = model.sources({"vocabulary": ["salt"], "objects": []}, segments)
    assert [source.words for source in sources] == [expected, [Vocabulary.END]]
