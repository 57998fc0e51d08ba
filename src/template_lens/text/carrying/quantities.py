"""Telling quantities apart by what they are as functions of the slots.

A quantity's key is its value, modulo a large prime, at one arbitrary point. So `a + b - a` has
the key of `b`, and two numbers that are equal only by chance have different keys.
"""

from collections.abc import Container, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b

from template_lens.text.arithmetic.formula import Tree, compute

Key = int

_PRIME = 2**61 - 1
_LARGEST_POWER = 64


def _arbitrary(*parts: object) -> Key:
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest()) % _PRIME


@lru_cache(maxsize=4096)
def _of_constant(value: Fraction) -> Key:
    return value.numerator * _inverse(value.denominator) % _PRIME


@lru_cache(maxsize=4096)
def _inverse(key: Key) -> Key:
    return pow(key, -1, _PRIME) if key % _PRIME else 0


class Quantities:
    def __init__(self, trials: Sequence[Mapping[str, Fraction]] = ()) -> None:
        """`trials` are values of the slots under which a right reading should make sense."""
        self._trials: list[tuple[Mapping[str, Fraction], dict[Key, Fraction | None]]] = [
            (slots, {}) for slots in trials
        ]
        self._constants: dict[Key, Fraction] = {}
        self._slots: dict[Key, str] = {}
        # For each derived quantity, a tree and the quantity that each of its names stands for.
        self._definitions: dict[Key, tuple[Tree, Mapping[str, Key]]] = {}
        self._order: dict[Key, int] = {}
        self._behind: dict[Key, frozenset[str]] = {}

    def constant(self, value: Fraction) -> Key:
        key = _of_constant(value)
        self._constants[key] = value
        return key

    def is_constant(self, key: Key) -> bool:
        return key in self._constants

    def is_given(self, key: Key) -> bool:
        return key in self._constants or key in self._slots

    def slot(self, name: str) -> Key:
        key = _arbitrary(name)
        self._slots[key], self._behind[key] = name, frozenset([name])
        return key

    def derived(self, tree: Tree, parts: Mapping[str, Key], value: Fraction) -> Key:
        """The key of a tree over other quantities, which has this value in the original."""
        key = self.key_of(tree, parts)
        if key == _of_constant(value) or all(map(self.is_constant, parts.values())):
            return self.constant(value)
        # A false equation may reach a constant's key, as 8 / 8 = 3 does that of 1.
        if not any(key in known for known in (self._slots, self._definitions, self._constants)):
            self._definitions[key], self._order[key] = (tree, parts), len(self._order)
            self._behind[key] = self.slots_of(*parts.values())
        return key

    def key_of(self, tree: Tree, parts: Mapping[str, Key]) -> Key:
        if isinstance(tree, str):
            return parts[tree]
        if isinstance(tree, Fraction):
            return self.constant(tree)
        keys = [self.key_of(part, parts) for part in tree[1:]]
        match tree[0], *keys:
            case "+", int(a), int(b):
                return (a + b) % _PRIME
            case "-", int(a), int(b):
                return (a - b) % _PRIME
            case "*", int(a), int(b):
                return a * b % _PRIME
            case "/", int(a), int(b):
                return a * _inverse(b) % _PRIME
            case "**", int(a), int(b) if b <= _LARGEST_POWER:
                return pow(a, b, _PRIME)
            case "choose", int(a), int(b):
                above, *below = (_arbitrary("factorial", own % _PRIME) for own in (a, b, a - b))
                return above * _inverse(below[0] * below[1] % _PRIME) % _PRIME
            case "numerator", int(a):  # so that over its denominator it is the fraction again
                return a * _arbitrary("denominator", a) % _PRIME
        return _arbitrary(tree[0], *keys)

    def is_sensible(self, key: Key, original: Fraction) -> bool:
        """Whether, in each trial, a quantity is still positive and whole if it was."""
        values = (self.value(key, *trial) for trial in self._trials)
        return all(
            value is not None
            and (value > 0 or original <= 0)
            and (value.denominator == 1 or original.denominator > 1)
            for value in values
        )

    def slots_of(self, *keys: Key) -> frozenset[str]:
        """The slots from which these quantities are computed."""
        return frozenset[str]().union(*(self._behind.get(key, ()) for key in keys))

    def value(
        self, key: Key, slots: Mapping[str, Fraction], known: dict[Key, Fraction | None]
    ) -> Fraction | None:
        """A quantity's value under these slots. `known` keeps what was computed on the way."""
        for own in sorted(self.parts_of(key, known), key=lambda own: self._order.get(own, -1)):
            if own in self._slots:
                known[own] = slots.get(self._slots[own])
            elif own in self._constants:
                known[own] = self._constants[own]
            else:
                tree, parts = self._definitions[own]
                known[own] = compute(tree, {name: known[part] for name, part in parts.items()})
        return known[key]

    def parts_of(self, key: Key, skipped: Container[Key] = ()) -> set[Key]:
        """A quantity and all that it is computed from."""
        found, waiting = set(), [key]
        while waiting:
            if (own := waiting.pop()) not in found and own not in skipped:
                found.add(own)
                waiting += self._definitions[own][1].values() if own in self._definitions else ()
        return found
