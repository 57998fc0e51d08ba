"""Carrying changed slots through a given answer, with no model and no torch.

1. Read the statements, and give each word a formula over the slots and earlier words.
2. Draw other values for the slots, and fill each word by its formula.
3. Check each variant, and mark the words whose fills cannot be vouched for.
"""

import time
from collections.abc import Sequence

from template_lens.analysis import text_half
from template_lens.errors import TemplateLensError
from template_lens.results.kinds import Variation
from template_lens.results.records import Usage
from template_lens.results.settings import Settings, WordRule
from template_lens.text.answer import Answer
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.merging import merge, paper_word_of
from template_lens.text.carrying.setup import Setup
from template_lens.text.problem import Problem

TEXT_SETTINGS = {"variants", "seed", "kinds", "word_rule", "max_words"}


def vary(
    problem: Problem,
    *,
    variants: int = 8,
    seed: int = 0,
    kinds: Sequence[str] | None = None,
    word_rule: WordRule = "default",
    max_words: int | None = None,
) -> Variation:
    """Label the problem's answer, and say what a right answer would be in each variant.

    It reads only the text, and needs no model. Check a word's `doubt` before relying on its fills.

    Args:
        problem: The question and its answer, with any slots that you name.
        variants: How many variants, the original included.
        seed: Seeds the replacements.
        kinds: Vary only the found slots of these kinds, such as "number" and "name".
        word_rule: How the answer is cut into words: "default" or "paper".
        max_words: Analyse only this many of the answer's opening words.

    Returns:
        Each variant's question and answer, and each word's label, fills, formula and doubt.
    """
    settings = Settings.among(locals())
    text_half.check_problem(problem, settings)
    if problem.answer is None:
        raise TemplateLensError(
            "vary needs an answer, since it has no model to write one. Give it with --answer, or "
            "Problem(prompt, answer=...) in Python, or use classify.",
            reason="no answer",
        )
    return vary_answer(problem, Answer(problem.answer, "user"), settings)


def vary_answer(
    problem: Problem, answer: Answer, settings: Settings, context: str = ""
) -> Variation:
    started = time.perf_counter()
    setup = text_half.setup_of(problem, answer, settings)
    decisions = setup.decisions
    if settings.word_rule == "paper":
        decisions = merge(decisions, paper_word_of(decisions))
    return variation_of(setup, decisions, answer, settings, context, started)


def variation_of(
    setup: Setup,
    decisions: Sequence[Decision],
    answer: Answer,
    settings: Settings,
    context: str,
    started: float,
) -> Variation:
    variants = text_half.variant_fields(setup, decisions)
    if context:  # it may open the answer's thinking
        variants[0]["context"] = context
    return Variation.model_validate(
        {
            **text_half.answer_fields(setup, answer, context),
            "settings": settings.model_dump(mode="json", include=TEXT_SETTINGS),
            "variants": variants,
            "words": text_half.word_fields(decisions),
            "notes": setup.notes,
            "usage": Usage(seconds=time.perf_counter() - started, forward_passes=0, tokens=0),
        }
    )
