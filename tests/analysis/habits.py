"""Scripted models with known habits, for the question of how many beads someone has."""

import re

from tests.support import scripted_model

QUESTION = "Ola has 41 beads, finds 27 and loses 15. How many has she now?"
ANSWER = " 41 + 27 = 68. 68 - 15 = 53. The answer is 53."

_ASKED = re.compile(r"\w+ has (\d+) \w+, finds (\d+) and loses (\d+)\. How many has \w+ now\?")
_CUE = "\n\nThe answer is"


def uses_steps(numbers, results):
    """Each number comes from the last result that the answer holds, true or not."""
    first, found, lost = numbers
    total = results[0] if results else first + found
    left = results[1] if results[1:] else total - lost
    return f" {first} + {found} = {total}. {total} - {lost} = {left}. The answer is {left}."


def answers_from_the_question(numbers, results):
    first, found, lost = numbers
    return re.sub(r"-?\d+\.$", f"{first + found - lost}.", uses_steps(numbers, results))


def recites(numbers, results):
    return ANSWER


def slips(numbers, results):
    """Adds one too many, unless the question is the original."""
    wrong = [] if numbers == (41, 27, 15) else [numbers[0] + numbers[1] + 1]
    return uses_steps(numbers, results or wrong)


def rest_of_answer(habit, text, *, thinks=False):
    """What a model with this habit writes after the text, which holds the question."""
    asked = _ASKED.search(text)
    numbers, written = tuple(map(int, asked.groups())), text[asked.end() :]
    written = written.rpartition("assistant\n")[2]
    results = [int(result) for result in re.findall(r"= (\d+)", written)]
    whole = habit(numbers, results)
    if thinks:
        whole = "<think>" + whole.replace(" The answer", "</think> The answer")
    if _CUE in written:
        so_far = results[-1] if results and habit in (uses_steps, slips) else None
        whole = f" {so_far}." if so_far else whole.rpartition(" is")[2]
        written = written.rpartition(_CUE)[2]
    pieces = re.compile(r"\s*(?:\w+|\S)")
    return "".join(pieces.findall(whole)[len(pieces.findall(written)) :])


def model_that(habit, *, thinks=False):
    def script(text):
        return rest_of_answer(habit, text, thinks=thinks) if _ASKED.search(text) else None

    return scripted_model(script, name=habit.__name__)
