"""Every prior and weight with which the text ranks a word's origins."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """Log-odds in nats. In `classify`, the model's evidence is added to them."""

    certain: float = 12.0  # the text leaves no other reading
    likely: float = 3.0

    # What stands around two numbers of one value.
    both_money: float = 1.0
    only_mention_is_money: float = -1.5
    only_origin_is_money: float = -0.3
    both_percent: float = 1.5
    only_mention_is_percent: float = -1.5
    same_unit: float = 2.0
    other_unit: float = -1.0
    same_verb: float = 1.0

    # Letters.
    letter_just_used: float = -2.0
    later_spelling: float = -0.5
    latest_slot: float = 1.0


WEIGHTS = Weights()
