"""What the search for a variant's numbers pays for each thing that is amiss."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DrawWeights:
    # Faults. The search starts again to be rid of one.
    impossible: float = 1000.0  # a result has no value, another sign, or is past its limit
    inexact: float = 500.0  # a root is no longer exact, or a decimal no longer ends
    not_whole: float = 400.0
    shared_value: float = 300.0  # two slots have one value
    unchanged_slot: float = 60.0
    repeated_draw: float = 30.0  # an earlier variant has these very numbers
    other_length: float = 12.0  # a number has more or fewer digits than the original
    unchanged_result: float = 10.0
    result_of_one: float = 10.0  # "1 apples"
    # Blemishes.
    more_places: float = 2.0  # a result that was whole by chance has decimals
    chance_equality: float = 1.5  # with another result, a constant or a slot's original
    same_opening: float = 0.5  # for each recent variant whose number opens with this digit
    repeated_value: float = 0.6  # times the cube of how often a recent variant had it
    less_round: float = 0.6  # for each zero that is lost
    far_off: float = 0.7  # past three times the original, or a third; a slot pays by the doubling
    reordered: float = 0.15  # two slots change places in order of size
    # What a fault counts for in a step that was only guessed.
    guessed_share: float = 0.015
    # A slot's own penalty is a fault from this on.
    least_fault: float = 8.0
    # Whether the limits that the wording sets apply.
    keeps_limits: bool = True


DRAW_WEIGHTS = DrawWeights()
# One slot alone often has few values that suit the others. A test needs distinct ones, and its
# variants are only read, never saved.
ALONE_WEIGHTS = DrawWeights(inexact=40.0, not_whole=20.0, repeated_draw=900.0, keeps_limits=False)
