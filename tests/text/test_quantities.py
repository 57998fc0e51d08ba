from fractions import Fraction

from template_lens.text.carrying.quantities import Quantities


def test_a_false_equation_does_not_redefine_a_constant():
    quantities = Quantities()
    slot, one = quantities.slot("s0"), quantities.constant(Fraction(1))
    total = quantities.derived(("+", "w0", "w1"), {"w0": slot, "w1": one}, Fraction(9))
    quantities.derived(("/", "w0", "w0"), {"w0": slot}, Fraction(3))
    assert quantities.value(total, {"s0": Fraction(20)}, {}) == 21
    assert not quantities.slots_of(one)
