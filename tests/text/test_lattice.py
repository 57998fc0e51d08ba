"""The search over readings, against trying every one; and quantities, against algebra."""

import random
from itertools import product

import pytest

from template_lens.text.arithmetic.formula import parse
from template_lens.text.carrying.lattice import rank_choices
from template_lens.text.carrying.quantities import Quantities


@pytest.mark.parametrize("seed", range(5))
def test_margins_are_those_of_the_best_whole_path(seed):
    rng, steps, choices = random.Random(seed), 5, range(3)
    gains = {key: rng.random() for key in product(range(steps), choices, choices)}

    def total(path):
        return sum(gains[step, (0, *path)[step], choice] for step, choice in enumerate(path))

    def expand(step, state):
        return [(choice, gains[step, state, choice], choice) for choice in choices]

    paths = list(product(choices, repeat=steps))
    best = max(paths, key=total)
    for step, ranked in enumerate(rank_choices(0, steps, expand)):
        assert ranked[0].choice == best[step]
        for choice in choices:
            through = max(total(path) for path in paths if path[step] == choice)
            margin = min(own.margin for own in ranked if own.choice == choice)
            assert margin == pytest.approx(total(best) - through)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("a + b - a", "b", True),
        ("(a + b) ** 2", "a * a + 2 * a * b + b * b", True),
        ("a * 0.25", "a / 4", True),
        ("numerator(a / b) / denominator(a / b)", "a / b", True),
        ("a + a", "a * a", False),
        ("floor(a / b)", "a / b", False),
    ],
)
def test_quantities_are_the_same_only_if_they_always_agree(one, other, same):
    quantities = Quantities()
    slots = {name: quantities.slot(name) for name in "ab"}
    keys = {quantities.key_of(parse(formula), slots) for formula in (one, other)}
    assert (len(keys) == 1) == same
