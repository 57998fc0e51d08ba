import pytest

from template_lens.errors import TemplateLensError
from template_lens.text.levels.grouping import parse_level, plain_levels, resolve_levels
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import resolve_slots

PROMPT = "Mel will be 18 years old in 10 years."
ANSWER = "In years, age + 10 = 18."
SLOTS = resolve_slots(Problem(PROMPT, slots={"Mel": None, "18": None, "10": None}))


@pytest.mark.parametrize(
    ("flag", "group"),
    [
        ("18; 10;", {"18": None, "10": None}),
        ("1,250", {"1,250": None}),
        ("will be=was | is; +=-", {"will be": ["was", "is"], "+": ["-"]}),
        (r"\==is|\;; is==", {"=": ["is", ";"], "is": ["="]}),
        (r"\times=\cdot", {r"\times": [r"\cdot"]}),
    ],
)
def test_the_flag(flag, group):
    assert parse_level(flag) == group


@pytest.mark.parametrize("flag", ["==is", "18; 18"])
def test_a_bad_flag_is_quoted(flag):
    with pytest.raises(TemplateLensError, match=flag):
        parse_level(flag)


def test_lists_and_dicts_have_one_plain_form():
    plain = plain_levels((("18",), {"+": ("-",), "10": None}))
    assert plain == plain_levels(plain) == [{"18": None}, {"+": ["-"], "10": None}]


def test_wordings_are_found_in_the_prompt_and_the_answer():
    levels = [{"years#2": ["years ago"], "years#3": ["all"], "+": ["-", "*"]}, ["18", "10"]]
    worded, numbers = resolve_levels(levels, PROMPT, ANSWER, SLOTS)
    assert numbers == (("18", "10"), ())
    assert [(w.prompt_spans, w.answer_spans) for w in worded.wordings] == [
        (((31, 36),), ()),
        ((), ((3, 8),)),
        ((), ((14, 15),)),
    ]
    assert worded.wordings[2].fills("+", 4) == ("+", "-", "*", "-")


def test_a_wording_may_be_in_an_answer_that_is_not_written_yet():
    (group,) = resolve_levels([{"+": ["-"]}], PROMPT, None, SLOTS)
    assert group.wordings[0].answer_spans == ()


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ([["18"], ["10", "18"]], "'18' is on levels 2 and 3"),
        ([["19"]], "'19', which is not a slot. The slots are 'Mel', '18', '10'"),
        ([{"18": ["20"]}], "'18', which is a slot"),
        ([{"be 18": ["turn"]}], "'be 18' overlaps the slot '18'"),
        ([{"years old": ["y"]}, {"years": ["days"]}], "'years old' and 'years' overlap"),
        ([{"age +": ["x -"], "+": ["-"]}], r"'age \+' and '\+' overlap"),
        ([{"ear": ["eye"]}], "'ear' is in neither"),
        ([{"years#4": ["days"]}], "'years#4' is in neither"),
        ([{"old": "young"}], "wordings of 'old'"),
        ([{"old": []}], "wordings of 'old'"),
        ([{"old": [" "]}], "wordings of 'old'"),
        ([[18]], "names 18"),
        ([["18"], []], "Level 3 is empty"),
        (["18", "10"], "Level 2 is '18', not a group"),
        ("18", "must be a list"),
        ({"18": 2}, "must be a list"),
    ],
)
def test_bad_levels_get_an_error_that_names_the_word(levels, message):
    with pytest.raises(TemplateLensError, match=message):
        resolve_levels(levels, PROMPT, ANSWER, SLOTS)
