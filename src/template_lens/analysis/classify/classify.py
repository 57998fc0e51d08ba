"""Labelling each word of an answer as template or content, and saying what a model does there.

1. Get the answer, and draw other values for the question's slots.
2. Walk through the answer, and decide each word's fills: what a right answer would say there.
3. Judge the model on the finished variants: each word's score, verdict and misses.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from template_lens.analysis.classify.deciding import decide_words, in_word_rule
from template_lens.analysis.classify.recording import finish
from template_lens.analysis.classify.study import prepare
from template_lens.analysis.reading.answers import answer_of
from template_lens.analysis.text_half import check_problem
from template_lens.errors import TemplateLensError
from template_lens.models.collector import rarely_collecting
from template_lens.models.model import Model
from template_lens.models.request import refuse_served
from template_lens.results import settings as options
from template_lens.results.kinds import Classification
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.carrying.setup import Setup
from template_lens.text.problem import Problem


def classify(
    model: Model,
    problem: Problem,
    *,
    variants: int = 8,
    seed: int = 0,
    kinds: Sequence[str] | None = None,
    method: options.Method = "guided",
    score: options.Score | None = None,
    threshold: float | None = None,
    filler: options.Filler = "condition",
    fillers: Sequence[str] | None = None,
    word_rule: options.WordRule = "default",
    max_new_tokens: int = 256,
    max_words: int | None = None,
    temperature: float = 0.0,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
) -> Classification:
    """Label each word of the problem's answer. The model writes the answer if there is none.

    `variants` counts the original. `score` and `threshold` default to those of the method.
    """
    settings = Settings.among(locals())
    check_arguments(model, problem, settings, "classify")
    return classify_answer(model, problem, answer_of(model, problem, settings), settings)


def check_arguments(model: object, problem: object, settings: Settings, analysis: str) -> None:
    refuse_served(model, analysis)
    if not isinstance(model, Model):
        raise TemplateLensError(
            f"The model is a {type(model).__name__}. Pass what load_model(...) returns."
        )
    check_problem(problem, settings)


@rarely_collecting()
def classify_answer(
    model: Model,
    problem: Problem,
    answer: Answer,
    settings: Settings,
    *,
    setup: Setup | None = None,
    window: int | None = None,
) -> Classification:
    """`setup` is the text's work, if it is done. `window=1` gives the same result word by word."""
    started = time.perf_counter()
    study = prepare(model, problem, answer, settings, setup)
    decisions = decide_words(study, window)
    saved, _ = in_word_rule(study, decisions)
    return finish(study, saved, started)
