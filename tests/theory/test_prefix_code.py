import math
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens import TemplateLensError
from template_lens.theory import prefix_code
from template_lens.theory.theorem.convergence import count_codes, equation_3
from template_lens.theory.theorem.exact_layers import Head
from template_lens.theory.theorem.prefix_coder import MAX_POSITIONS, PrefixCoder, rotation


def closed_form(ids, n, gain):
    """Σ C(n, i) A^i ∇^i l_t, where the first position is its own predecessor."""
    total, differences = [0] * len(ids), list(ids)
    for i in range(n + 1):
        total = [t + math.comb(n, i) * gain**i * c for t, c in zip(total, differences, strict=True)]
        differences = [c - differences[max(t - 1, 0)] for t, c in enumerate(differences)]
    return total


def test_stacking_gives_289_quarters_where_equation_3_gives_273():
    assert prefix_code([0, F(1, 4)], grid=4) == [0, F(289, 4)]
    assert equation_3([F(0), F(1, 4)], n=2, gain=16) == F(273, 4)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 7), st.integers(1, 3), st.integers(2, 9), st.randoms())
def test_the_layers_give_the_corrected_closed_form(n, d, grid, rng):
    rows = [[F(rng.randrange(grid), grid) for _ in range(d)] for _ in range(n)]
    ids = [sum(value * grid**i for i, value in enumerate(row)) for row in rows]
    coder = PrefixCoder(n, d, grid)
    assert coder.values(coder(rows)) == closed_form(ids, n, grid ** (2 * d))


@pytest.mark.parametrize(
    ("n", "d", "grid"), [(1, 1, 3), (2, 1, 4), (3, 1, 4), (2, 2, 2), (4, 1, 3)]
)
def test_no_two_prefixes_share_a_code(n, d, grid):
    counts = count_codes(PrefixCoder(n, d, grid))
    assert counts.prefixes == sum(grid ** (d * length) for length in range(1, n + 1))
    assert counts.codes == counts.values_by_length == counts.prefixes


def test_prefixes_of_different_lengths_collide_without_the_offset():
    coder = PrefixCoder(2, 1, 4)
    states = coder(["1/4", "1/4"])
    assert coder.values(states) == [F(1, 4), F(1, 4)]
    assert coder.codes(states) == [F(1, 4), F(3, 8)]


@pytest.mark.parametrize("n", [2, 3, 4, 5, 7, 12, MAX_POSITIONS])
def test_one_head_reads_its_own_position_and_the_other_the_one_before(n):
    coder = PrefixCoder(n, 1, n)
    ids = [F(t, n) for t in range(n)]
    own, previous = coder.attention[0].heads
    assert own(coder.embed(ids), None) == ids
    assert previous(coder.embed(ids), None) == [ids[0], *ids[:-1]]


def test_the_query_rotation_must_be_transposed():
    coder = PrefixCoder(5, 1, 5)
    ids = [F(t, 5) for t in range(5)]
    own = coder.attention[0].heads[0]
    forward = Head(((0, 0), *rotation(5), (0, 0)), own.key, own.value)
    # It points at the masked position t + 1, and so falls back on t.
    assert forward(coder.embed(ids), None)[1:3] == ids[1:3]


def test_values_stay_exact_beyond_float64():
    first = prefix_code(["0", "0", "0", "0", "63/64"], grid=64)[-1]
    assert first == F(63, 64) * (1 + 64**2) ** 5
    assert F(float(first)) != first


def test_inputs_are_rounded_down_to_the_grid():
    assert prefix_code([0.24, "0.49"], grid=4) == [0, F(289, 4)]
    assert prefix_code([0.3], grid=10) == [F(3, 10)]


@pytest.mark.parametrize(
    ("inputs", "grid", "message"),
    [
        ([0, 1], 4, "position 2 is off the grid's range"),
        (["-1/4"], 4, "off the grid's range"),
        ([float("nan")], 4, "not a finite number"),
        (["1/0"], 4, "not a finite number"),
        (["1e999999999"], 4, "not a finite number"),
        ([], 4, "number of positions"),
        ([0] * 33, 4, "from 1 to 32"),
        ("0,1/4", 4, "must be a sequence"),
        ([[0, 0]], 4, "must have 1 number"),
        ([0], 1, "The grid"),
        ([0], 0.25, "The grid"),
        ([0], 10**12, "The grid"),
    ],
)
def test_bad_input_is_named(inputs, grid, message):
    with pytest.raises(TemplateLensError, match=message):
        prefix_code(inputs, grid=grid)
