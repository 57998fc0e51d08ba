import pytest

from template_lens.errors import TemplateLensError
from template_lens.text.examples import EXAMPLES, example
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import resolve_slots


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"prompt": ""}, "prompt is empty"),
        ({"prompt": " \n"}, "prompt is empty"),
        ({"prompt": 7}, "must be text, not int"),
        ({"prompt": "a \ud83d"}, "character 3 is a lone surrogate"),
        ({"answer": "\t"}, "answer is empty"),
        ({"answer": ["5"]}, "answer must be text"),
        ({"prefix": None}, "prefix must be text"),
        ({"slots": ["5"]}, "must map each text"),
        ({"slots": {}}, "nothing would vary"),
        ({"slots": {5: None}}, "slot 5 must be text"),
        ({"slots": {" ": None}}, "text is empty"),
        ({"slots": {"5": "67"}}, "must be a list"),
        ({"slots": {"5": []}}, "empty list"),
        ({"slots": {"5": ["6", ""]}}, "is empty"),
        ({"slots": {"5": [None]}}, "must be text"),
        ({"slots": {"5": ["\udc80"]}}, "lone surrogate"),
    ],
)
def test_bad_fields_are_refused(fields, message):
    with pytest.raises(TemplateLensError, match=message) as refusal:
        Problem(**{"prompt": "Add 5.", **fields})
    str(refusal.value).encode()


def test_slots_are_copied_and_numbers_become_text():
    given = {"5": [6, 7.5]}
    problem = Problem("Add 5.", slots=given)
    given["5"].clear()
    assert problem.slots == {"5": ["6", "7.5"]}


@pytest.mark.parametrize(
    ("name", "slots"),
    [
        ("figure-10", ["exception", "currency", "t-shirt", "symbolic"]),
        ("figure-11", ["electric", "plain", "apartment", "brain"]),
        ("figure-12", ["6", "roses", "Mary", "16"]),
    ],
)
def test_the_papers_examples_have_its_slots(name, slots):
    assert [slot.id for slot in resolve_slots(example(name))] == slots


def test_every_example_has_slots_and_an_answer():
    assert all(resolve_slots(problem) and problem.answer for problem in EXAMPLES.values())


def test_an_unknown_example_lists_the_known():
    with pytest.raises(TemplateLensError, match="figure-10, figure-11"):
        example("figure-9")
