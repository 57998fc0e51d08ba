import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.analysis.probe.separation import auc_gain, separate


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=1), st.lists(st.integers(0, 4), min_size=1))
def test_auc_counts_pairs_with_ties_as_half_and_no_threshold_is_better(content, template):
    scores, labels = content + template, [True] * len(content) + [False] * len(template)
    result = separate(scores, labels)
    wins = sum((c > t) + (c == t) / 2 for c in content for t in template)
    assert result.auc == pytest.approx(wins / len(content) / len(template))
    assert auc_gain(scores, [0] * len(scores), labels)[0] == pytest.approx(result.auc - 0.5)

    def lead(cut):
        found, false = (sum(s > cut for s in each) / len(each) for each in (content, template))
        return found - false

    assert lead(result.best_threshold) == pytest.approx(max(map(lead, range(-1, 5))))


def test_a_clean_split_has_its_threshold_midway():
    result = separate([0.1, 0.2, 0.6, 0.9], [False, False, True, True])
    assert (result.auc, result.auc_interval) == (1, (1, 1))
    assert result.best_threshold == pytest.approx(0.4)


def test_the_curve_has_a_point_for_each_distinct_score():
    roc = separate([0.1, 0.6, 0.6, 0.9], [False, False, True, True]).roc
    assert (roc.false_positive_rates, roc.true_positive_rates) == ((0, 0, 0.5, 1), (0, 0.5, 1, 1))


def test_the_interval_narrows_with_more_words():
    scores, labels = [1, 3, 2, 4], [False, False, True, True]
    few, many = (separate(scores * count, labels * count).auc_interval for count in (3, 50))
    assert few[0] < many[0] < 0.75 < many[1] < few[1]


def test_a_gain_is_paired_by_word():
    scores, labels = [1, 3, 2, 4] * 3, [False, False, True, True] * 3
    assert auc_gain(scores, [2 * score for score in scores], labels) == (0, (0, 0))
