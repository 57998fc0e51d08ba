"""What every analysis of an answer takes from the text alone. Nothing here imports torch."""

from collections.abc import Sequence
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.results.records import SlotValues
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.formula import render
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.setup import Setup, set_up
from template_lens.text.grading.grade import is_solved
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.words import word_spans


def check_problem(problem: object, settings: Settings) -> None:
    if not isinstance(problem, Problem):
        raise TemplateLensError(
            f"The problem is a {type(problem).__name__}. Pass Problem(prompt, answer=...)."
        )
    resolve_slots(problem, settings.kinds)


def setup_of(problem: Problem, answer: Answer, settings: Settings) -> Setup:
    if answer.cut_off and not answer.text.strip():
        raise TemplateLensError(
            "The model reached the limit of tokens before it wrote anything, as one does that "
            "thinks unseen. Raise max_new_tokens.",
            reason="cut off",
        )
    if not answer.text.strip():
        raise TemplateLensError(
            "The model wrote an empty answer. Give an answer of your own, reword the prompt, or "
            "use a chat model.",
            reason="empty answer",
        )
    return set_up(
        problem,
        answer.text,
        variants=settings.variants,
        seed=settings.seed,
        kinds=settings.kinds,
        word_rule=settings.word_rule,
        max_words=settings.max_words,
    )


def answer_fields(setup: Setup, answer: Answer, context: str = "") -> dict[str, Any]:
    """An `AnswerResult`'s texts and slots. `context` is the text that the answer follows."""
    problem = setup.problem
    return {
        "prefix": problem.prefix,
        "prompt": problem.prompt,
        "answer": setup.text,
        "solution": problem.solution,
        "solved": is_solved(answer.text, problem.solution, problem.prompt, context),
        "answer_by": answer.by,
        "cut_off": answer.cut_off,
        "unanalysed": answer.text[len(setup.text) :],
        "slots": [
            SlotValues(
                id=slot.id,
                text=slot.text,
                kind=slot.kind,
                spans=tuple(sorted(slot.spans + slot.respelled)),
                values=values,
            )
            for slot, values in zip(setup.slots, zip(*setup.values, strict=True), strict=True)
        ],
    }


def variant_fields(setup: Setup, decisions: Sequence[Decision]) -> list[dict[str, Any]]:
    fills = zip(*(decision.fills for decision in decisions), strict=True)
    return [
        {"prompt": setup.prompt(values), "answer": "".join(words)}
        for values, words in zip(setup.values, fills, strict=True)
    ]


def word_fields(decisions: Sequence[Decision]) -> list[dict[str, Any]]:
    spans = word_spans(decision.fills[0] for decision in decisions)
    return [
        {
            "text": decision.fills[0],
            "start": start,
            "end": end,
            "label": "template" if decision.origin is None else "content",
            "fills": decision.fills,
            "origin": decision.origin,
            "role": decision.role,
            "formula": None if decision.tree is None else render(decision.tree),
            "ambiguous": decision.ambiguous,
            "doubt": decision.doubt,
            "doubt_from": decision.doubt_from,
            "rivals": tuple(map(render, decision.rivals)),
            "statement": decision.statement,
        }
        for decision, (start, end) in zip(decisions, spans, strict=True)
    ]
