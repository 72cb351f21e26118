"""The metrics written in Python, against pycocoevalcap's classes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from vidcap.evaluation import bleu, cider
from vidcap.evaluation.ngrams import Ngrams
from vidcap.evaluation.rouge import rouge_l


def sentences(shortest):
    # The tokenizer joins 1 1/2 with a no-break space, at which all but ROUGE-L split.
    return st.lists(st.sampled_from(["a", "b", "c", "1\xa01/2"]), min_size=shortest, max_size=9).map(" ".join)


CORPORA = st.lists(st.tuples(sentences(0), st.lists(sentences(1), min_size=1, max_size=4)), min_size=1)


def theirs(scorer, corpus, **options):
    references = {number: each for number, (_, each) in enumerate(corpus)}
    return scorer.compute_score(references, {n: [text] for n, (text, _) in enumerate(corpus)}, **options)


@given(CORPORA)
def test_bleu(corpus):
    statistics = bleu.statistics(Ngrams(*zip(*corpus, strict=True)))
    whole, each = theirs(Bleu(), corpus, verbose=0)
    assert bleu.from_totals(statistics.sum(axis=0)) == pytest.approx(whole[3], rel=1e-9, abs=0)
    assert bleu.from_totals(statistics) == pytest.approx(each[3], rel=1e-9, abs=0)


@given(CORPORA)
def test_cider(corpus):
    ours = cider.statistics(Ngrams(*zip(*corpus, strict=True)))
    assert np.nan_to_num(ours) == pytest.approx(theirs(Cider(), corpus)[1])


@given(CORPORA)
def test_rouge(corpus):
    assert [rouge_l(*pair) for pair in corpus] == pytest.approx(theirs(Rouge(), corpus)[1])


@pytest.mark.parametrize("segments", [1, 3])
def test_cider_is_undefined_without_differing_references(segments):
    assert np.isnan(cider.statistics(Ngrams(["a b"] * segments, [["a b"]] * segments))).all()


def test_an_empty_prediction_does_not_match_an_empty_reference():
    assert rouge_l("", ["", "a"]) == 0
