import numpy as np
import pytest
from scipy import stats

from vidcap.evaluation import significance
from vidcap.evaluation.scores import STATISTICS, Scores

ZEROS = [0.0] * 10


def scores(rouges, videos):
    statistics = np.ones((len(videos), len(STATISTICS)))
    statistics[:, -2] = rouges
    return Scores([str(number) for number in range(len(videos))], videos, statistics)


def test_ten_wins_have_the_exact_wilcoxon_p():
    assert significance.wilcoxon(range(1, 11), ZEROS) == pytest.approx(2 / 2**10)


def test_the_correction_widens_the_plain_t_test():
    differences = np.arange(1, 11)
    plain = stats.ttest_rel(differences, ZEROS).statistic
    expected = 2 * stats.t.sf(plain / np.sqrt(1 + 10 / 8), 9)
    assert significance.corrected_t_test(differences, ZEROS) == pytest.approx(expected)


def test_the_larger_p_decides():
    steady, erratic = np.arange(100, 110), [*np.arange(1, 10) / 100, 50]
    assert significance.p_value(steady, ZEROS) == pytest.approx(2 / 2**10)
    assert significance.p_value(erratic, ZEROS) == significance.corrected_t_test(erratic, ZEROS) > 0.4


def test_no_evidence_is_p_one():
    assert significance.p_value(ZEROS, ZEROS) == significance.p_value([1.0], [0.0]) == 1


def test_the_fewest_folds_that_can_be_significant():
    fewest = significance.FEWEST_FOLDS
    least = [significance.p_value(100 + np.arange(folds), np.zeros(folds)) for folds in (fewest, fewest - 1)]
    assert least[0] < significance.LEVEL < least[1]


def test_the_interval_of_a_mean_is_near_the_normal_one():
    values = np.random.default_rng(1).normal(size=(400, 1))
    margin = 1.96 * values.std() / 20
    (interval,) = significance.mean_intervals(values)
    assert interval == pytest.approx((values.mean() - margin, values.mean() + margin), abs=0.01)


def test_videos_are_resampled_whole():
    rouges = np.linspace(0, 1, 20)
    once = significance.intervals(scores(rouges, np.arange(20)))
    repeated = significance.intervals(scores(rouges.repeat(5), np.arange(20).repeat(5)))
    assert repeated["rouge_l"] == pytest.approx(once["rouge_l"])


def test_differences_are_paired():
    rouges, videos = np.linspace(0, 0.9, 20), np.arange(20)
    found = significance.difference_intervals(scores(rouges + 0.01, videos), scores(rouges, videos))
    assert found["rouge_l"] == pytest.approx((1, 1))
    with pytest.raises(ValueError, match="same segments"):
        significance.difference_intervals(scores(rouges, videos), scores(rouges[1:], videos[1:]))
