"""Varying only the found slots of some kinds."""

import pytest

import template_lens as tl

STORY = tl.Problem(
    "Hana has 14 apples and 1 pear, and buys 23 apples. How many apples has Hana?",
    "Hana has 14 + 23 = 37 apples.",
)


@pytest.mark.parametrize(
    ("kinds", "content"),
    [
        (["number"], ["14", "23", "37"]),
        (["name"], ["Hana"]),
        ("noun", ["apples"]),
        ("name, number", ["Hana", "14", "23", "37"]),
        (("number", "word", "number"), ["14", "23", "37"]),
        (None, ["Hana", "14", "23", "37", "apples"]),
    ],
)
def test_only_the_chosen_kinds_vary(kinds, content):
    result = tl.vary(STORY, kinds=kinds)
    assert [word.text.strip() for word in result.words if word.label == "content"] == content


def test_the_rest_of_the_question_stays_and_stays_grammatical():
    for variant in tl.vary(STORY, kinds=["number"], variants=40).variants:
        assert variant.prompt.startswith("Hana has ")
        assert " apples and 1 pear, " in variant.prompt
        assert " 1 apples" not in variant.prompt + variant.answer


def test_named_slots_vary_whatever_the_kinds():
    problem = tl.Problem(STORY.prompt, STORY.answer, {"Hana": None, "14": None})
    assert [slot.id for slot in tl.vary(problem, kinds=["number"]).slots] == ["Hana", "14"]


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        (["numbers"], "'numbers' is not a kind of slot. Use one or more of: number, name"),
        ([3], "'3' is not a kind of slot"),
        ("", "is not a kind of slot"),
        ([], "kinds is empty"),
        (["word"], "No slot of the kind word was found.* name, noun, number"),
    ],
)
def test_kinds_that_cannot_work_are_refused(kinds, message):
    with pytest.raises(tl.TemplateLensError, match=message):
        tl.vary(STORY, kinds=kinds)
