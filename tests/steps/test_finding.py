import itertools
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from vidcap.experiment.shipped import SHIPPED
from vidcap.experiment.step_finder import fit_finder
from vidcap.experiment.store import load_state
from vidcap.folds import write_fold
from vidcap.models.finder.choosing import by_pace, candidates, choose
from vidcap.models.finder.finder import Finder
from vidcap.models.finder.network import SpanNetwork, cues
from vidcap.segments import Segment, save_segments
from vidcap.speech.alignment import place
from vidcap.speech.normal import plain_timed, plain_words
from vidcap.speech.words import Word


def test_all_sources_of_speech_get_one_form():
    forms = [
        "Um, I'm adding 1/2 cup. Don’t stir!",
        "um , i 'm adding 1/2 cup . do n't stir",
        "I'M ADDING 1/2 CUP DON'T STIR",
    ]
    for text in forms:
        timed = plain_timed(Word(word, at, at + 1) for at, word in enumerate(text.split()))
        assert (
            plain_words(text)
            == [each.word for each in timed]
            == ["i'm", "adding", "1/2", "cup", "don't", "stir"]
        )


def test_a_step_is_placed_despite_misheard_words_and_a_phrase_said_twice():
    said = plain_words("hello now add the salt bye now add the flower and mix it all very well thanks")
    steps = [
        plain_words(text) for text in ("now add the flour and mix it all very well", "never said at all", "")
    ]
    assert place(steps, said) == [(6, 15), None, None]


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 4), st.integers(0, 8)), max_size=7))
def test_the_choice_is_the_best_set_of_spans_that_share_no_word(offers):
    gains = {(first, first + more): score / 8 - 0.25 for first, more, score in offers}

    def are_apart(spans):
        return all(before[1] < after[0] for before, after in itertools.pairwise(spans))

    sets = (each for size in range(len(gains) + 1) for each in itertools.combinations(sorted(gains), size))
    best = max(sum(map(gains.get, each)) for each in sets if are_apart(each))
    chosen = choose(np.array(list(gains)), np.array(list(gains.values())) + 0.25, 0.25)
    assert are_apart(chosen)
    assert sum(map(gains.get, chosen)) == best


@torch.no_grad()
def test_a_step_that_begins_ends_somewhere():
    network, words = SpanNetwork(9, 8, 0), (torch.arange(9), cues([*"abcabcxyz"]))
    torch.testing.assert_close(network.span_probabilities(*words).sum(1), network(*words)[0].sigmoid())


def test_cues_tell_new_words_from_repeated_ones():
    is_new, is_last, said_before, said_after = cues(["egg", "salt", "egg"])[:, 3:7].T.tolist()
    assert (is_new, is_last) == ([1, 1, 0], [0, 1, 1])
    assert said_before == said_after[::-1] == pytest.approx([0, 0, np.exp(-2 / 40)])


def test_a_video_far_longer_than_any_in_training_counts_as_a_usual_one():
    usual, wordy, very_long = (float(cues(["word"] * count)[0, -1]) for count in (900, 1800, 9000))
    assert usual == very_long == 0 and wordy == pytest.approx(np.log(2))


def test_a_long_step_with_vague_ends_is_a_candidate():
    probabilities = np.zeros((200, 160))
    for first in range(20, 60):
        probabilities[first, 120 - first : 160 - first] = 1 / 40**2 / 2  # Each span is unlikely.
    times = np.arange(200.0), np.arange(200.0) + 1
    ((first, last),) = choose(*candidates(probabilities, *times), 0.12)
    assert abs(first - 40) < 6 and abs(last - 140) < 6


def test_slow_talk_is_likelier_to_be_a_step():
    starts = np.array([0.0, 1, 2, 4])
    weighted = by_pace(np.ones((4, 1)), starts, np.append(starts[1:], 6))
    assert weighted[:, 0] == pytest.approx([2 / 3, 2 / 3, 4 / 3, 4 / 3])


def test_steps_get_a_margin_but_never_overlap_or_leave_the_video(monkeypatch):
    finder = Finder(load_state(SHIPPED / "steps"))
    monkeypatch.setattr(finder, "steps", lambda words: [[each] for each in words])
    words = [Word("a", 0.5, 3), Word("b", 4, 5), Word("c", 9, 12), Word("d", 11, 20), Word("e", 30, 31)]
    assert finder.spans(words, 15) == [(0, 3.5), (3.5, 6), (8, 11), (11, 15)]
    assert finder.spans([], 15) == []


@torch.no_grad()
def test_a_finder_of_release_0_2_ignores_the_newer_cues():
    state = load_state(SHIPPED / "steps")
    del state["weight:by_length"]
    state["weight:place.weight"] = state["weight:place.weight"][:, :3]
    network, words, given = Finder(state).network, torch.arange(9), cues([*"abcabcxyz"])
    first_three = given * (torch.arange(given.shape[1]) < 3)
    torch.testing.assert_close(network(words, given), network(words, first_three))
    assert network.place.weight[:, :3].tolist() == state["weight:place.weight"].tolist()


def test_it_learns_to_leave_out_chatter(tmp_path):
    draw = np.random.default_rng(0).integers

    def talk():
        return [f"word{number}" for number in draw(30, size=draw(4, 12))]

    segments = []
    for video in map(str, range(40)):
        steps = [["now", *talk(), "done"] for _ in range(3)]
        (tmp_path / f"{video}.txt").write_text(" ".join(word for step in steps for word in (*talk(), *step)))
        segments += [
            Segment(f"{video}_{at}", video, ("x",), at, at + 1, " ".join(step))
            for at, step in enumerate(steps)
        ]
    files = [tmp_path / "segments.json", tmp_path / "official.json"]
    save_segments(files[0], segments)
    write_fold(*files, "official", 0)
    settings = {"min_videos": 2, "width": 16, "dropout": 0, "rate": 0.02, "l2": 0, "batch_size": 2}
    fit_finder(*files, tmp_path, tmp_path / "model", settings | {"steps": 120, "evaluate_every": 10}, 0)
    steps = [["now", *talk(), "done"] for _ in range(2)]
    said = [*talk(), *steps[0], *talk(), *steps[1], *talk()]
    found = Finder(load_state(tmp_path / "model")).steps(
        [Word(word, at, at + 1) for at, word in enumerate(said)]
    )
    assert [[each.word for each in step] for step in found] == steps


def test_a_video_twice_as_long_has_twice_the_steps():
    finder = Finder(load_state(SHIPPED / "steps"))
    said = plain_words((Path(__file__).parents[1] / "captioning/narrations/omelette.txt").read_text())
    long, longer = (
        len(finder.steps([Word(word, at, at + 1) for at, word in enumerate(said * times)]))
        for times in (20, 40)
    )
    assert long >= 20 and longer == pytest.approx(2 * long, rel=0.1)
