import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.text.words import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("8*2=16", ["8", "*", "2", "=", "16"]),
        ("Let's", ["Let", "'", "s"]),
        ("It is $1,250.50.", ["It", " is", " $", "1,250.50", "."]),
        ("1,2, 3 x .5", ["1", ",", "2", ",", " 3", " x", " .5"]),
        ("done.2 more", ["done", ".", "2", " more"]),
        ("one\n\ntwo \n", ["one", "\n\ntwo", " \n"]),
        ("他有3个 café", ["他", "有", "3", "个", " café"]),
        ("cafe\u0301 👍🏽", ["cafe\u0301", " 👍🏽"]),
    ],
)
def test_default_rule(text, words):
    assert split_words(text) == words


def test_paper_rule_splits_before_white_space_and_four_marks():
    words = ["So", ":", " 8*2=16", ",", " t-shirt's", ";", "\n\n1", ".5"]
    assert split_words("".join(words), "paper") == words


@pytest.mark.parametrize("rule", ["default", "paper"])
def test_a_mark_of_thinking_is_one_word(rule):
    words = ["<think>", "So", " 5", "</think>", "\nIt", "<|im_end|>"]
    assert split_words("".join(words), rule) == words


def test_a_kept_span_is_one_word():
    assert split_words("to New York!", keep=[(3, 11)]) == ["to", " New York", "!"]
    assert split_words("two cats", keep=[(4, 7)]) == ["two", " cat", "s"]
    assert split_words("(New York)", "paper", keep=[(1, 9)]) == ["(New York)"]


@settings(derandomize=True, deadline=None)
@given(st.text(), st.sampled_from(["default", "paper"]))
def test_no_word_is_lost_or_empty(text, rule):
    words = split_words(text, rule)
    assert "".join(words) == text
    assert all(words)
