import numpy as np
import pytest

from template_lens.analysis.bootstrap import mean_interval, ratio_interval


def test_the_interval_of_a_mean_is_the_normal_one_on_a_large_sample():
    values = np.random.default_rng(0).normal(3, 2, 400)
    reach = 1.96 * values.std() / 20
    expected = (values.mean() - reach, values.mean() + reach)
    assert mean_interval(values) == pytest.approx(expected, abs=0.02)
    assert mean_interval(values, seed=-1) == mean_interval(values, seed=-1)


def test_a_ratio_resamples_its_pairs_together():
    assert ratio_interval([1, 10, 0], [2, 20, 0]) == (0.5, 0.5)


def test_too_little_data_gives_no_interval():
    assert mean_interval([]) is None
    assert mean_interval([1.0]) is None
    assert ratio_interval([0, 0], [0, 0]) is None
