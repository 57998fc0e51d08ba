"""Scripted models that write an answer from what they read, so their dependencies are known."""

import re

import pytest

from template_lens.text.words import split_words
from tests.support import scripted_model


def writer(question, words, **options):
    """A model that answers prompts matching `question` with `words`, one at a time.

    A word is a text, or a function of the question's match and of the answer's words so far.
    """

    def script(text):
        match = re.match(question, text)
        if match is None:
            return None
        written = split_words(text[match.end() :])
        if len(written) >= len(words):
            return ""
        word = words[len(written)]
        return word if isinstance(word, str) else f" {word(match, [w.strip() for w in written])}"

    return scripted_model(script, **options)


def reciter(answer, **options):
    """A model that knows one answer by heart, and goes on with it whatever it has read."""
    words = split_words(answer)

    def script(text):
        written = split_words(text[_QUESTION.match(text).end() :])
        return words[len(written)] if len(written) < len(words) else ""

    return scripted_model(script, **options)


# Up to the first line break, or else to the end of the second sentence.
_QUESTION = re.compile(r".*\n|[^.]*\.[^.]*\.|.*")
SUM = r"(\w+) is (\d+)\. Add (\d+) and (\d+)\."


def adder(total=lambda q, w: int(w[3]) + int(w[5])):
    """Writes " So Hana gets 14 + 23 = 37 . Answer : 37", each word from the nearest source."""
    name, first, second = (lambda q, w: q[1]), (lambda q, w: q[3]), (lambda q, w: q[4])
    words = [" So", name, " gets", first, " +", second, " =", total, ".", " Answer", ":"]
    return writer(SUM, [*words, lambda q, w: w[7]])


PROMPT = "Hana is 9. Add 14 and 23."
SLOTS = dict.fromkeys(["Hana", "9", "14", "23"])
ANSWER = " So Hana gets 14 + 23 = 37. Answer: 37"


def content(result):
    return [word.text.strip() for word in result.words if word.label == "content"]


def assert_same_words(result, expected):
    """All that is saved of each word is equal, but for rounding."""
    numbers = {"score", "p", "lead"}
    for one, other in zip(result.words, expected.words, strict=True):
        assert one.model_dump(exclude=numbers) == other.model_dump(exclude=numbers)
        assert (one.score, one.lead) == pytest.approx((other.score, other.lead), abs=1e-4)
        assert one.p == pytest.approx(other.p, abs=0.01)
