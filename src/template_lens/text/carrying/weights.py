"""Every prior and weight with which the text ranks a word's origins.

`python -m benchmarks.weights` shows what each is worth.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """Log-odds in nats."""

    certain: float = 12.0  # the text leaves no other reading
    likely: float = 3.0  # a copy, before anything else is known
    # A reading that falls behind the best by less than this cannot be ruled out.
    settled: float = 2.4

    # Ways of getting a number other than by copying it.
    stated: float = 7.0  # the text says so: "because 40 / 8 = 5", "60 minutes in an hour"
    respelled: float = 2.5  # 20% as 0.2
    complement: float = 1.5  # 20% as 80%
    solved: float = 2.0
    guessed_operand: float = -1.2

    # Constants.
    counted_things: float = 5.0
    implied_constant: float = 3.0
    zero_or_one: float = 2.0
    unknown: float = -4.0

    # Solutions use each quantity about once, and seldom reach one value in two ways.
    first_use: float = 2.5
    out_of_order: float = -0.5
    squared: float = -1.5  # one quantity as both factors of "4 * 4"
    latest_result: float = 1.0
    last_sentences: float = 1.0
    slot_in_final_value: float = 2.0
    coincidence: float = -2.0
    # The user's replacements were most likely chosen to keep results whole and positive.
    senseless_result: float = -1.0

    # What stands around two numbers of one value.
    both_money: float = 1.0
    only_mention_is_money: float = -1.5
    only_origin_is_money: float = -1.0
    only_one_is_percent: float = -2.5
    same_unit: float = 2.0
    other_unit: float = -1.0
    same_fraction: float = 4.0
    same_clause: float = 3.0  # the question's own, word for word
    shared_word: float = 1.0
    most_from_words: float = 4.0

    # Letters and pronouns.
    letter_just_used: float = -2.0
    later_spelling: float = -0.5
    latest_slot: float = 1.0


WEIGHTS = Weights()
