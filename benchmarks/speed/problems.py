"""The problems that are timed: seeded samples of files of questions and answers."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from random import Random

from template_lens import Problem, TemplateLensError
from template_lens.results.files import read_text
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.words import split_words

SHOTS = 8
LONG_ANSWER = 80
LONG_THINKING = 500


@dataclass
class Sample:
    """A file's questions and answers in a seeded order. A problem with no slot is passed over."""

    pairs: list[tuple[str, str]]

    def __iter__(self) -> Iterator[Problem]:
        for pair in self.pairs:
            try:
                problem = Problem(*pair)
                resolve_slots(problem)
            except TemplateLensError:
                continue
            yield problem


def read_sample(path: Path, seed: int) -> Sample:
    try:
        records = map(json.loads, filter(str.strip, read_text(path).split("\n")))
        pairs = [(row["question"], row.get("response") or row["answer"]) for row in records]
    except (ValueError, KeyError, TypeError):
        raise TemplateLensError(
            f"Each line of {path} must be a JSON object with a question, and an answer or response."
        ) from None
    Random(seed).shuffle(pairs)
    if not first(Sample(pairs), 1):
        raise TemplateLensError(f"{path} holds no problem that can be classified.")
    return Sample(pairs)


def words(problem: Problem) -> int:
    return len(split_words(problem.answer or ""))


def first(problems: Iterable[Problem], count: int) -> list[Problem]:
    return list(islice(problems, count))


def with_long_answers(problems: Iterable[Problem], count: int) -> list[Problem]:
    return first((problem for problem in problems if words(problem) >= LONG_ANSWER), count)


def with_exemplars(problems: Iterable[Problem], count: int) -> list[Problem]:
    """The first problems, each after the next eight, solved."""
    taken = first(problems, count + SHOTS)
    prefix = "".join(f"Q: {shot.prompt}\nA: {shot.answer}\n\n" for shot in taken[-SHOTS:])
    return [replace(problem, prefix=prefix + "Q: ") for problem in taken[:-SHOTS]]


def with_thinking(problems: Iterable[Problem], count: int) -> list[Problem]:
    thinking = (problem for problem in problems if "<think>" in (problem.answer or ""))
    return first((problem for problem in thinking if words(problem) >= LONG_THINKING), count)


def one_long_thought(problems: Iterable[Problem], count: int) -> list[Problem]:
    """One answer of `count` words: all the thinking on one question, again if it is too short."""
    thinking = with_thinking(problems, 1000)
    if not thinking:
        return []
    prompt = max(thinking, key=words).prompt
    thoughts = "\n\n".join(p.answer or "" for p in thinking if p.prompt == prompt)
    thoughts = thoughts.replace("<think>", "").replace("</think>", "")
    return [Problem(prompt, "<think>" + "".join(islice(cycle(split_words(thoughts)), count)))]
