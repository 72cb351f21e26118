import pytest

from vidcap.evaluation.dense import score_steps
from vidcap.evaluation.overlap import boundary_f1

TRUE = [(0, 10, "chop the red onion finely"), (10, 20, "fry an egg in butter")]


def test_boundary_f1_by_hand():
    # The overlap is 0.6, which passes two of four thresholds: precision 1/2, recall 1/4.
    assert boundary_f1([[(0, 6)]], [[(0, 10), (10, 20)]]) == pytest.approx(100 / 3)
    assert boundary_f1([[(0, 6)], []], [[(0, 10), (10, 20)], [(0, 1)]]) == pytest.approx(100 / 6)


def test_a_perfect_video_and_one_with_half_overlaps_and_an_extra_step():
    assert score_steps([TRUE], [TRUE]) == pytest.approx({"f1": 100, "soda_c": 100, "cider": 10})
    found = [(0, 6, TRUE[0][2]), (10, 16, TRUE[1][2]), (30, 40, "bye")]
    # SODA_c: 2 * 1.2 / (3 + 2). CIDEr: two of three steps score 10, at two of four thresholds.
    assert score_steps([found, []], [TRUE, TRUE]) == pytest.approx({"f1": 20, "soda_c": 24, "cider": 10 / 6})
