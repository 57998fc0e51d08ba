import random
from collections import defaultdict
from fractions import Fraction as F
from itertools import accumulate, pairwise

import numpy as np
import pytest

from template_lens import TemplateLensError
from template_lens.theory import approximate
from template_lens.theory.experiments.claims import claims_of
from template_lens.theory.theorem.approximation import grid_sequences
from template_lens.theory.theorem.convergence import convergence
from template_lens.theory.theorem.exact_layers import dot


def random_causal_function(d, seed):
    rng = random.Random(seed)
    table = defaultdict(lambda: tuple(F(rng.randint(-999, 999), 7) for _ in range(d)))
    return lambda rows: tuple(table[rows[:t]] for t in range(1, len(rows) + 1))


def running_sum(rows):
    return list(accumulate(value for (value,) in rows))


@pytest.mark.parametrize(
    ("n", "d", "grid"), [(1, 1, 2), (2, 1, 4), (3, 1, 4), (2, 2, 3), (5, 1, 2)]
)
def test_a_random_causal_function_is_reproduced_exactly(n, d, grid):
    function = random_causal_function(d, seed=n)
    network = approximate(function, n=n, d=d, grid=grid)
    for sequence in grid_sequences(n, d, grid):
        assert network(sequence) == function(sequence)


def test_the_network_is_constant_on_each_cell_and_takes_any_prefix():
    network = approximate(running_sum, n=3, d=1, grid=4)
    assert network([0.3, 0.74, 0.999]) == ((F(1, 4),), (F(3, 4),), (F(3, 2),))
    assert network([0.3, 0.74]) == ((F(1, 4),), (F(3, 4),))


def test_arrays_go_in_and_come_out_of_the_function():
    network = approximate(lambda rows: np.cumsum(np.array(rows, float), 0), n=2, d=2, grid=2)
    outputs = np.array(network(np.array([[0.5, 0.1], [0.6, 0.7]])), float)
    assert outputs.tolist() == [[0.5, 0], [1, 0.5]]


def test_looking_up_one_unit_equals_summing_them_all():
    network = approximate(running_sum, n=2, d=1, grid=3)
    layer = network.value_layer
    for sequence in grid_sequences(2, 1, 3):
        for state in network.coder(sequence, 3.0):
            fired = [0 <= dot(state, layer.read) - start < layer.window for start in layer.starts]
            update = [dot(fired, column) for column in zip(*layer.writes, strict=True)]
            assert layer((state,)) == (tuple(map(sum, zip(state, update, strict=True))),)


@pytest.fixture(scope="module")
def measured():
    return convergence(seed=0, grids=(2, 4, 8))


def test_the_error_falls_as_delta_shrinks(measured):
    for coarse, fine in pairwise(measured.grids):
        assert fine.mean_error < 0.65 * coarse.mean_error
    assert all(row.exact_on_grid for row in measured.grids)


def test_softmax_approaches_hardmax(measured):
    errors = [row.code_error for row in measured.softmax]
    assert errors == sorted(errors, reverse=True)
    assert errors[0] > 1 and errors[-1] < 1e-9
    assert measured.softmax[0].same_output < 0.1 and measured.softmax[-1].same_output == 1


def test_the_theorem_stands_and_two_steps_of_its_proof_do_not(measured):
    assert {claim.id: finding.verdict for claim, finding in claims_of(measured)} == {
        "causal-approximation": "supported",
        "equation-3": "not supported",
        "unique-values": "not supported",
    }


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda rows: rows[::-1], r"not causal on the grid: after the prefix \(0\).*position 1"),
        (lambda rows: rows[:1], "gave 1 rows. Return 2"),
        (lambda rows: [(1, 2), (3, 4)], "must have 1 number"),
        (lambda rows: None, "must be a sequence"),
        (lambda rows: [float("inf")] * 2, "not a finite number"),
    ],
)
def test_a_bad_function_is_named(function, message):
    with pytest.raises(TemplateLensError, match=message):
        approximate(function, n=2, d=1, grid=4)


@pytest.mark.parametrize(("n", "d", "grid"), [(9, 1, 4), (32, 16, 65_536)])
def test_a_grid_too_large_is_refused_before_the_function_is_called(n, d, grid):
    with pytest.raises(TemplateLensError, match="too large to enumerate"):
        approximate(pytest.fail, n=n, d=d, grid=grid)


def test_a_grid_too_coarse_to_keep_the_codes_apart_is_refused():
    with pytest.raises(TemplateLensError, match="Two prefixes share a code"):
        approximate(running_sum, n=8, d=1, grid=2)


def test_bad_arguments_to_the_network_are_named():
    network = approximate(running_sum, n=2, d=1, grid=2)
    with pytest.raises(TemplateLensError, match="off the grid's range"):
        network([0.5, 1.0])
    with pytest.raises(TemplateLensError, match="3 positions"):
        network([0, 0, 0])
    with pytest.raises(TemplateLensError, match="sharpness"):
        network([0, 0], sharpness=-1)
