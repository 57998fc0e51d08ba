from itertools import combinations

import pytest

from template_lens.analysis.check.matrix import measure_matrix
from template_lens.errors import TemplateLensError
from tests.analysis.rules import Rules, labelled

SUM = labelled("Al/2 has 3/3 and 4/4 | Al/2 has 7/5")
OTHER_SUM = labelled("Bo/2 has 5/3 and 9/4 | Bo/2 has 14/5")
ADDER = Rules(lambda w: f"{w[0]}/2", "has", lambda w: f"{int(w[2]) + int(w[4])}/5")

FIVE = labelled("a/2 a/3 a/4 a/5 a/6 | x/7")
OTHER_FIVE = labelled("b/2 b/3 b/4 b/5 b/6 | x/7")


def last_row(rule):
    model = Rules(lambda w: "x/7" if rule([word == "a" for word in w]) else "y/7")
    return measure_matrix(model, FIVE, [OTHER_FIVE]).depends[-1]


def test_known_dependencies_are_found_and_the_rest_is_zero_or_not_measured():
    assert measure_matrix(ADDER, SUM, [OTHER_SUM]).depends == (
        (None,),
        (None, 1),
        (None, None, None),
        (None, None, None, None),
        (None, 0, 1, 1, 0),
    )


def test_a_level_that_no_donor_changes_is_not_measured():
    matrix = measure_matrix(ADDER, SUM, [labelled("Bo/2 has 3/3 and 9/4 | Bo/2 has 12/5")])
    assert matrix.depends[4] == (None, 0, None, 1, 0)
    assert matrix.strengths[4] == (None, 0.0, None, 1.0, 0.0)


def test_the_template_is_measured_where_a_donor_rewords_it():
    model = Rules("so", lambda w: f"{w[1]}/2" if w[0] == "copy" else "no/2")
    sample, donor = labelled("copy 3/2 | so 3/2"), labelled("skip 4/2 | so no/2")
    assert measure_matrix(model, sample, [donor]).depends == ((0,), (1, 1))


@pytest.mark.parametrize("size", [2, 3, 5])
def test_redundant_levels_are_all_marked_and_no_bystander_is(size):
    for redundant in combinations(range(5), size):
        row = last_row(lambda kept, redundant=redundant: any(kept[at] for at in redundant))
        assert row == (None, *(int(at in redundant) for at in range(5)), None)


def test_two_redundant_pairs_are_both_found():
    row = last_row(lambda kept: (kept[0] or kept[3]) and (kept[1] or kept[4]))
    assert row == (None, 1, 1, 0, 1, 1, None)


def test_a_redundant_pair_is_found_beside_a_plain_dependency():
    assert last_row(lambda kept: kept[2] and (kept[0] or kept[4])) == (None, 1, 0, 1, 0, 1, None)


def test_strength_is_the_mean_over_the_resamples():
    model = Rules(lambda w: f"{int(w[0]) % 2}/3")
    donors = [labelled(f"{number}/2 | {number % 2}/3") for number in (3, 4, 5, 7)]
    sample = labelled("2/2 | 0/3")
    assert measure_matrix(model, sample, donors).strengths[2][1] == 0.75
    assert measure_matrix(model, sample, donors, resamples=2).strengths[2][1] == 0.5


def test_without_redundancy_the_whole_matrix_takes_two_batches():
    model = Rules(*ADDER.rules)
    measure_matrix(model, SUM, [OTHER_SUM])
    assert model.calls == 2


def test_a_donor_that_is_not_aligned_is_refused():
    with pytest.raises(TemplateLensError, match="'9'"):
        measure_matrix(ADDER, SUM, [labelled("Bo/2 has 5/3 and 9/3 | Bo/2 has 14/5")])
