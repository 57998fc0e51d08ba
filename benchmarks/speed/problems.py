"""The problems that are timed, from a file with a question and an answer on each line."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from template_lens import Problem, TemplateLensError
from template_lens.results.files import read_text
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.words import split_words

SHOTS = 8
LONG_ANSWER = 80


def read_problems(path: Path) -> Callable[[], Iterator[Problem]]:
    """Each call goes through the file in order, without the problems that have no slot."""
    try:
        records = map(json.loads, filter(str.strip, read_text(path).split("\n")))
        pairs = [(record["question"], record["answer"]) for record in records]
    except (ValueError, KeyError, TypeError):
        raise TemplateLensError(
            f"Each line of {path} must be a JSON object with a question and an answer."
        ) from None

    def problems() -> Iterator[Problem]:
        for pair in pairs:
            try:
                problem = Problem(*pair)
                resolve_slots(problem)
            except TemplateLensError:
                continue
            yield problem

    if next(problems(), None) is None:
        raise TemplateLensError(f"{path} holds no problem that can be classified.")
    return problems


def words(problem: Problem) -> int:
    return len(split_words(problem.answer or ""))


def first(problems: Iterator[Problem], count: int) -> list[Problem]:
    return list(islice(problems, count))


def with_long_answers(problems: Iterator[Problem], count: int) -> list[Problem]:
    return first((problem for problem in problems if words(problem) >= LONG_ANSWER), count)


def with_exemplars(problems: Iterator[Problem], count: int) -> list[Problem]:
    """The first problems, each after the next eight, solved."""
    taken = first(problems, count + SHOTS)
    prefix = "".join(f"Q: {shot.prompt}\nA: {shot.answer}\n\n" for shot in taken[-SHOTS:])
    return [replace(problem, prefix=prefix + "Q: ") for problem in taken[:-SHOTS]]


def rambling(problems: Iterator[Problem], count: int) -> list[Problem]:
    """Three questions, and one answer of `count` words that solves them over and over."""
    asked = first(problems, 3)
    rounds = (f"{problem.answer}\n\nWait, let me check the next one.\n\n" for problem in asked)
    answer = islice(cycle(split_words("".join(rounds))), count)
    return [Problem("\n\n".join(problem.prompt for problem in asked), "".join(answer))]
