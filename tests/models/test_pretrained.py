import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, decoders, models

import vidcap
from vidcap.experiment.store import load_state, save_model
from vidcap.models.base import Job
from vidcap.models.int8 import uses_int8
from vidcap.models.pretrained.averaging import average
from vidcap.models.pretrained.captioner import FILLER, Pretrained, runs_of_steps
from vidcap.models.pretrained.consensus import Consensus, idf_table, is_flawed
from vidcap.models.pretrained.draws import Draw, Sample, in_words
from vidcap.models.pretrained.network import END, START, Video, VideoT5
from vidcap.models.pretrained.sampling import sample
from vidcap.segments import Segment
from vidcap.training import trainer

FOODS, VERBS, POTS = ("onion", "leek", "rice", "egg"), ("chop", "fry"), ("pan", "bowl")


def test_without_context_or_training_it_is_the_published_t5_on_each_step(t5):
    model, weights, _ = t5
    draw, tokens = np.random.default_rng(0).integers, model.config.vocab_size
    speech, captions = (
        [[*draw(2, tokens, size).tolist(), END] for size in sizes] for sizes in ((150, 0, 7), (3, 40, 9))
    )
    expected = 0
    with torch.no_grad():
        for said, caption in zip(speech, captions, strict=True):
            logits = model(
                torch.tensor([said]), decoder_input_ids=torch.tensor([[START, *caption[:-1]]])
            ).logits
            expected += torch.nn.functional.cross_entropy(
                logits[0], torch.tensor(caption), reduction="sum"
            ).item()
        network = VideoT5(weights, 2, 1, range(tokens), context=False)
        assert network.loss([Video(speech, torch.ones(3, 1))], [captions]).item() == pytest.approx(
            expected, rel=2e-4
        )


def kitchen(videos, seed):
    """The second step says only "it", and the pot is only in the frames."""
    draw, segments = np.random.default_rng(seed).integers, []
    for number in range(videos):
        food = FOODS[draw(4)]
        for at, said in enumerate((food, "it")):
            verb, pot = VERBS[draw(2)], draw(2)
            caption, frames = f"{verb} the {food} in the {POTS[pot]}", np.eye(2, dtype=np.float32)[[pot]]
            segments.append(
                Segment(
                    f"{number}_{at}",
                    str(number),
                    (caption,),
                    at,
                    at + 1,
                    f"Now, {verb} {said}!",
                    frames=frames,
                )
            )
    return segments


def captioner(folder, **changes):
    settings = {
        "revision": None,
        "rank": 4,
        "members": 1,
        "context": True,
        "rate": 0.01,
        "batch_size": 8,
        "steps": 120,
        "most_epochs": 50,
    }
    decoding = {"speech_tokens": 20, "samples": 6, "temperature": 0.6}
    return Pretrained(
        model=str(folder), **settings | decoding | {"evaluate_every": 40, "dev_limit": 4} | changes
    )


@pytest.fixture(scope="module")
def fitted(t5):
    model, train = captioner(t5[2]), kitchen(64, 0)
    train[:12] = [replace(each, speech="") for each in train[:12]]
    train[-12:] = [replace(each, frames=None) for each in train[-12:]]
    return model, model.load(model.fit(train, kitchen(4, 1), Job()))


def test_it_learns_from_its_own_speech_its_neighbours_and_its_frames(fitted):
    model, state = fitted
    test = kitchen(8, 2)[::-1]
    assert model.caption(state, test) == [each.captions[0] for each in test]


def test_it_works_without_frames_or_speech_but_invents_nothing_without_both(fitted):
    model, state = fitted
    test = kitchen(1, 2)
    blind = [replace(each, frames=None) for each in test]
    assert [text.split()[:3] for text in model.caption(state, blind)] == [
        each.captions[0].split()[:3] for each in test
    ]
    deaf = [replace(each, speech="") for each in test]
    assert [text.split()[-1] for text in model.caption(state, deaf)] == [
        each.captions[0].split()[-1] for each in test
    ]
    assert model.caption(state, [replace(each, speech="") for each in blind]) == ["", ""]


def test_a_fitted_model_holds_no_training_sentence_unless_asked_and_then_says_so(t5, tmp_path, caplog):
    train = kitchen(8, 0) + [
        Segment(f"short{at}", "short", ("chop the leek",), at, at + 1) for at in range(3)
    ]
    for keep in (False, True):
        state = captioner(t5[2], steps=1, keep_captions=keep).fit(train, kitchen(1, 1), Job())
        save_model(tmp_path / str(keep), state)
        stored = (tmp_path / str(keep) / "model.json").read_text()
        assert "leek" in state["idf"] and not any(" " in key for key in state["idf"])
        assert ("the leek" in stored) == ("Sharing it" in stored) == ("Sharing it" in caplog.text) == keep


def test_the_shipped_model_holds_single_words_only():
    state = load_state(Path(vidcap.__file__).parent / "shipped/captioner")
    texts = {key for key, value in state.items() if re.search("[a-z] [a-z]", repr(value))}
    assert texts <= {"curve_measure"}
    assert state["idf"]["the"] < state["idf"]["onion"] < state["idf"]["saffron"]


def test_a_state_with_the_keys_of_release_0_2_captions_alike(fitted, caplog):
    model, loaded = fitted
    names = {
        "caption_tokens": "known",
        "idf": "rarity",
        "_step_bias": "_heed",
        "feature_projection": "cue",
        "copy_gates": "copy",
        "key_value": "remember",
        "lora_a": "down",
        "lora_b": "up",
    }
    old = {
        re.sub("|".join(names), lambda new: names[new[0]], key): each for key, each in loaded.state.items()
    }
    test = kitchen(2, 2)
    reloaded = model.load(old | {"captions": ["fry the egg"]})
    assert model.caption(reloaded, test) == [each.captions[0] for each in test]
    assert "Sharing it shares them" in caplog.text


def test_draws_follow_the_chances_that_training_sees(t5):
    network = VideoT5(t5[1], 2, 1, [END, 3], context=True)
    network.head = network.head / 20
    video = Video([[3, END], [4, 4, END]], torch.ones(2, 1))
    samples = sample(network, video, 2000, 1)[0]
    drawn = [each.tokens for each in samples]

    def chance(caption):
        with torch.no_grad():
            return float((-network.loss([video], [[[*caption, END], [END]]])).exp())

    for caption in ([3], [4], [4, 3]):
        assert drawn.count(caption) / drawn.count([]) == pytest.approx(chance(caption) / chance([]), rel=0.25)
    after_4 = [each for each in samples if each.tokens[:1] == [4]]
    assert samples[0].chances[0][4] == pytest.approx(len(after_4) / 2000, abs=0.03)
    assert after_4[0].chances[1][END] == pytest.approx(drawn.count([4]) / len(after_4), abs=0.05)


def test_a_word_of_several_tokens_shares_the_chance_of_its_first():
    pieces = ["▁", "a", "▁mari", "nade", "nara", "▁add", "▁salt"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces]))
    tokenizer.decoder = decoders.Metaspace()
    chances = [{5: 1.0}, {0: 0.9, 6: 0.1}, {1: 1.0}, {2: 0.6, 6: 0.4}, {3: 0.5, 4: 0.5}]
    drawn = in_words([Sample([5, 0, 1, 2, last], chances) for last in (3, 3, 4)], tokenizer)
    assert drawn[2].words == ["add", "a", "marinara"]
    assert drawn[2].chances == [{"add": 1}, {"a": 0.9}, pytest.approx({"marinade": 0.4, "marinara": 0.2})]


@pytest.mark.skipif(not uses_int8("fastest", torch.device("cpu")), reason="int8 needs an x86 processor")
def test_int8_gives_about_the_same_loss(fitted):
    model, loaded = fitted
    video, captions = Video([[5, 11, 7, END], [12, END]], torch.ones(2, 12)), [[[11, 7, END], [3, END]]]
    exact = replace(model, precision="mixed").load(loaded.state)
    with torch.no_grad():
        losses = [float(each.network.loss([video], captions)) for each in (loaded, exact)]
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.05)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_resumed_training_ends_the_same(t5, tmp_path, monkeypatch, threads, request):
    request.addfinalizer(lambda before=torch.get_num_threads(): torch.set_num_threads(before))  # noqa: B008
    torch.set_num_threads(threads)
    model, data = captioner(t5[2], members=2, steps=6, evaluate_every=2), (kitchen(16, 0), kitchen(2, 1))
    expected = model.fit(*data, Job())
    step, stop = trainer.train_step, (1, 3)  # The second member's seed, and its step.
    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(trainer, "train_step", lambda *given: step(*given) if given[-2:] < stop else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.fit(*data, Job(checkpoint=tmp_path / "checkpoint"))
    monkeypatch.setattr(trainer, "train_step", lambda *given: step(*given) if given[-2:] >= (1, 2) else 1 / 0)
    np.testing.assert_equal(model.fit(*data, Job(checkpoint=tmp_path / "checkpoint")), expected)


def test_adapters_are_averaged_as_products_and_cut_to_their_rank():
    def member(b, a, bias):
        return {"q.lora_b": np.array(b, float), "q.lora_a": np.array(a, float), "bias": np.array([bias])}

    # Opposite signs in both factors are the same adapter, though the factors' means are zero.
    same = average([member([[1], [2]], [[3, 0]], 1), member([[-1], [-2]], [[-3, 0]], 2)])
    np.testing.assert_allclose(same["q.lora_b"] @ same["q.lora_a"], [[3, 0], [6, 0]], atol=1e-12)
    assert same["bias"] == [1.5]
    apart = average([member([[1], [0]], [[2, 0]], 0), member([[0], [3]], [[0, 2]], 0)])
    np.testing.assert_allclose(apart["q.lora_b"] @ apart["q.lora_a"], [[0, 0], [0, 3]], atol=1e-12)


def test_bfloat16_gives_about_the_same_loss(t5, monkeypatch):
    model, data = captioner(t5[2], steps=2), (kitchen(16, 0), kitchen(2, 1))
    losses = []
    for is_fast in (False, True):
        monkeypatch.setattr(
            "vidcap.models.pretrained.network.has_fast_bfloat16", lambda _, answer=is_fast: answer
        )
        losses.append(model.fit(*data, Job())["curve"][0]["loss"])
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.03)


def test_a_long_video_is_read_in_equal_parts():
    steps = [Segment(str(at), "v", start=-at) for at in range(33)]
    parts = list(runs_of_steps(steps))
    assert [len(part) for part in parts] == [11, 11, 11]
    assert [step for part in parts for step in part] == steps[::-1]


def test_filler_goes_and_negation_stays():
    said = "so i'm just going to add a so-called a-grade egg you don't want to burn it"
    assert " ".join(FILLER.sub("", said).split()) == "add so-called a-grade egg don't burn it"


def certain(*captions):
    return [Draw(text.split(), [{word: 1} for word in text.split()]) for text in captions]


def test_the_consensus_is_the_most_agreed_caption_that_has_no_flaw():
    idf = idf_table(["add the salt", "add the egg", "add the leek", "fry it"])
    assert idf == {"add": 0.32, "the": 0.32}
    consensus = Consensus(idf)
    drawn = certain("add the egg", "fry the leek", "fry the leek in oil", "chop the leek")
    assert consensus(drawn) == "fry the leek"
    assert consensus(certain(*["add salt and salt"] * 3, "add salt")) == "add salt"


def test_a_word_votes_by_its_chance_and_not_by_the_luck_of_the_draw():
    chances = [{"chop": 1}, {"leeks": 0.7, "eggs": 0.3}]
    drawn = [Draw(["chop", food], chances) for food in ("eggs", "eggs", "leeks")]
    assert Consensus({})(drawn) == "chop leeks"


def test_like_training_captions_settle_a_tie_but_are_never_the_answer():
    drawn, unlike = certain("cut a leek", "chop a leek"), ["boil rice"] * 30
    assert Consensus({}, [*unlike, "now chop a leek"])(drawn) == "chop a leek"
    assert Consensus({}, [*unlike, "now cut a leek"])(drawn[::-1]) == "cut a leek"
    assert Consensus({}, unlike)(certain("", "")) == ""


@pytest.mark.parametrize(
    ("caption", "flawed"),
    [
        ("add salt sugar and salt", True),
        ("add green pepper and green pepper", True),
        ("add pepper and pepper", True),
        ("add the egg to the", True),
        ("", True),
        ("add soy sauce and fish sauce", False),
        ("add chicken to the pan and fry the chicken", False),
    ],
)
def test_flaws(caption, flawed):
    assert is_flawed(caption.split()) == flawed
