import random
from itertools import permutations

import pytest

from template_lens.analysis.classify.matching import matching_test


def noise(size, seed, diagonal=0.0):
    rng = random.Random(seed)
    return [[rng.gauss(-5, 1) + diagonal * (i == j) for j in range(size)] for i in range(size)]


@pytest.mark.parametrize("size", [5, 6, 7, 8])
def test_p_and_lead_match_their_definitions(size):
    matrix = noise(size, seed=size, diagonal=0.5)
    sums = [sum(map(list.__getitem__, matrix, order)) for order in permutations(range(size))]
    found = matching_test(matrix)
    assert found.p == sum(own >= sums[0] - 1e-4 for own in sums) / len(sums)
    assert found.lead == pytest.approx(sums[0] / size - sum(map(sum, matrix)) / size**2)


@pytest.mark.parametrize("size", [8, 11])
def test_noise_seldom_passes_and_a_strong_diagonal_does(size):
    assert sum(matching_test(noise(size, seed)).followed for seed in range(300)) <= 9
    assert 0 < matching_test(noise(size, seed=0, diagonal=4)).p < 0.001


@pytest.mark.parametrize("size", [8, 11])
def test_a_diagonal_that_leads_by_rounding_is_a_tie(size):
    matrix = [[-j + 1e-6 * (i == j) for j in range(size)] for i in range(size)]
    assert matching_test(matrix).p == 1
