"""Which words are in doubt, why, and what that passes on to."""

import pytest

import template_lens as tl
from template_lens.text.carrying import reasons
from template_lens.text.carrying.check import pass_on
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.filling import refill
from template_lens.text.carrying.planting import replant
from template_lens.text.carrying.setup import set_up


def doubts(prompt, answer, slots):
    """The words in doubt, in order, each with its reason."""
    problem = tl.Problem(prompt, answer, {name: [value] for name, value in slots.items()})
    words = tl.vary(problem, variants=2).words
    return [(word.text.strip(), word.doubt) for word in words if word.doubt]


@pytest.mark.parametrize(
    ("prompt", "answer", "slots", "word", "reason"),
    [
        ("Take 5 and 5.", "5 - 1 = 4", {"5#1": "7", "5#2": "9"}, "5", reasons.TWO_ORIGINS),
        ("Take 18 and 24.", "It is 6.", {"18": "20", "24": "35"}, "6", reasons.GUESSED),
        ("Take 8 and 4.", "8 @ 4 + 1 = 5", {"8": "9", "4": "6"}, "5", reasons.UNREAD),
        ("Take 12 and 4.", "12 / 4 = 3", {"12": "20", "4": "7"}, "3", reasons.FALSE_IN_VARIANT),
        ("Take 12 and 4.", "12 - 4 = 8", {"12": "5", "4": "7"}, "8", reasons.FALSE_IN_VARIANT),
        ("Take 12 and 4.", "12 > 4", {"12": "5", "4": "7"}, "12", reasons.FALSE_IN_VARIANT),
        ("Take 14 and 23.", "14 + 23 = 50", {"14": "31"}, "50", reasons.FALSE_IN_ORIGINAL),
        ("Take 500.", "500 - 37 = 463", {"500": "400"}, "37", reasons.UNKNOWN),
        ("Sort: pear, fig", "fig, pear", {"pear": "apple"}, "pear", reasons.ORDER),
        ("The capital of Peru?", "It is Lima.", {"Peru": "Chad"}, "Lima", reasons.MEANING),
        ("print(len('a' * 3))", "3", {"3": "4"}, "3", reasons.CODE),
    ],
)
def test_each_cause_gives_its_reason(prompt, answer, slots, word, reason):
    assert (word, reason) in doubts(prompt, answer, slots)


def test_a_doubt_passes_to_what_follows_from_it_and_no_further():
    answer = "500 - 37 = 463. 463 * 8 = 3704, so 3704. Also 500 * 8 = 4000."
    found = doubts("Take 500 and 8.", answer, {"500": "400", "8": "9"})
    assert found == [(word, reasons.UNKNOWN) for word in ("37", "463", "463", "3704", "3704")]


def test_origins_that_agree_in_every_variant_leave_no_doubt():
    assert not doubts("Take 5 and 5.", "5 - 1 = 4", {"5#1": "7", "5#2": "7"})


def test_a_result_on_which_the_rival_readings_agree_is_vouched_for():
    found = doubts("Take 5 and 5.", "5 * 5 = 25", {"5#1": "7", "5#2": "9"})
    assert [word for word, _ in found] == ["5", "5"]


def test_a_later_derivation_vouches_for_a_guess():
    slots = {"45": "52", "40": "35"}
    assert doubts("Take 45 and 40.", "It is 5.", slots)
    assert not doubts("Take 45 and 40.", "It is 5. Wait: 45 - 40 = 5.", slots)


def test_a_check_that_cannot_be_followed_leaves_the_final_value_vouched_for():
    answer = "<think>17 * 6 = 102. Check: 60 + 42 = 102.</think>The answer is 102."
    problem = tl.Problem("Take 17 boxes of 6.", answer, {"17": ["13"], "6": ["5"]})
    words = tl.vary(problem, variants=2).words
    assert any(word.doubt for word in words)
    assert (words[-2].fills[1], words[-2].doubt) == (" 65", None)


def test_known_constants_are_in_no_doubt():
    answer = "3.14 * 5 * 2 = 31.4 metres a minute, and 31.4 * 60 = 1884 in an hour."
    assert not doubts("A wheel of radius 5 turns once a minute.", answer, {"5": "10"})


def test_a_found_slot_that_causes_the_doubt_is_held_and_a_named_one_is_not():
    prompt = "Ida has 2 bags of 15 beads, and Ted has twice as many bags. How many beads has Ted?"
    answer = "2 * 2 = 4, and 4 * 15 = 60."
    found = tl.vary(tl.Problem(prompt, answer), kinds=["number"])
    assert [slot.text for slot in found.slots] == ["15"]
    assert found.notes[0].startswith("2 was held fixed")
    assert not any(word.doubt for word in found.words)
    named = tl.vary(tl.Problem(prompt, answer, {"2": None, "15": None}))
    assert [slot.text for slot in named.slots] == ["2", "15"]
    assert any(word.doubt for word in named.words)


def test_a_count_of_steps_is_held():
    prompt = "A plant is 40 cm tall and grows 15 cm a day. How tall is it after 2 days?"
    result = tl.vary(tl.Problem(prompt, "40 + 15 = 55, then 55 + 15 = 70."), kinds=["number"])
    assert [slot.text for slot in result.slots] == ["40", "15"]


def _set_up():
    problem = tl.Problem("Take 14 and 23.", slots={"14": ["31"], "23": ["48"]})
    return set_up(problem, "14 + 23 = 37, so 37.", variants=2, seed=0)


def test_what_a_model_wrote_is_in_doubt_with_all_that_follows():
    setup = _set_up()
    written = {0: Decision(("14", "99"), "model", "recalled")}
    decisions = pass_on(refill(setup.outline, setup.decisions, setup.values, written))
    found = [(own.fills[1].strip(), own.doubt, own.doubt_from) for own in decisions if own.doubt]
    reason = reasons.BY_MODEL
    assert found == [("99", reason, None), ("147", reason, 0), ("147", reason, 0)]


def test_a_planted_value_is_carried_on():
    setup = _set_up()
    assert "".join(replant(setup, setup.decisions, 4, "41")) == "14 + 23 = 41, so 41."
