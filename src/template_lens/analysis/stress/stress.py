"""Testing whether a model's answer survives new numbers, and depends on its steps.

1. Get the answer, and carry other values through it, as `vary` does.
2. Plan the trials: varied questions, planted errors and cuts, each with its controls.
3. Have the model write them all in one batch.
4. Compare each final value with the one that the answer's own formula gives.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from template_lens.analysis import text_half
from template_lens.analysis.reading.answers import Start, answer_of, write_from
from template_lens.analysis.reading.contexts import context_of, resolved
from template_lens.analysis.stress.cuts import CUT_TOKENS, plan_cuts
from template_lens.analysis.stress.original import Original
from template_lens.analysis.stress.outcomes import judge
from template_lens.analysis.stress.plans import Plan, Plans
from template_lens.analysis.stress.steps import plan_steps
from template_lens.analysis.stress.variants import plan_variants
from template_lens.analysis.vary import carry, variation_of
from template_lens.errors import TemplateLensError
from template_lens.models.served.model import ServedModel
from template_lens.printable import one_line
from template_lens.results.settings import Settings
from template_lens.results.stress import Stress, Trial
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem

if TYPE_CHECKING:
    from template_lens.models.model import Model

_SAVED_SETTINGS = (
    "variants", "seed", "kinds", "max_new_tokens", "temperature", "chat", "chat_options", "system",
    "chat_markup",
)  # fmt: skip
_CHAT_ONLY = (
    "The step and cut tests were skipped: through chat, a served model cannot continue a partial "
    "answer. Name its tokenizer with --tokenizer, or tokenizer= in Python."
)


def stress(
    model: Model | ServedModel,
    problem: Problem,
    *,
    variants: int = 8,
    seed: int = 0,
    kinds: Sequence[str] | None = None,
    max_new_tokens: int = 256,
    temperature: float = 0.0,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
) -> Stress:
    """Put the problem's answer to the three tests. The model writes the answer if there is none.

    `variants` counts the original. `max_new_tokens` bounds the answer, and each trial.
    """
    settings = Settings.among(locals())
    _check_model(model)
    text_half.check_problem(problem, settings)
    return stress_answer(model, problem, answer_of(model, problem, settings), settings)


def stress_answer(
    model: Model | ServedModel, problem: Problem, answer: Answer, settings: Settings
) -> Stress:
    started = time.perf_counter()
    # The final value needs the whole answer, and the formulas need each number as a word.
    settings = settings.model_copy(update={"max_words": None, "word_rule": "default"})
    context = context_of(model, problem.prompt, problem.prefix, settings, answer)
    setup, decisions = carry(problem, answer, settings)
    variation = variation_of(setup, decisions, answer, settings, context.text, started)
    original = Original(setup, decisions, answer, context.text)

    tests = _plan(model, original, answer, settings.seed)
    plans = [plan for test in tests for plan in test.trials]
    count = len(plans)
    plans += [plan for test in tests for plan in test.controls]
    starts = [_start(model, plan, problem, answer, settings) for plan in plans]
    written, usage = write_from(model, starts, settings.temperature)

    judged = [
        judge(original, plan, own, start.context.text)
        for plan, own, start in zip(plans, written, starts, strict=True)
    ]
    trials, controls = _with_controls(judged[:count], judged[count:]), judged[count:]
    notes = [*_value_notes(original), *(note for test in tests for note in test.notes)]
    saved = resolved(settings, context)
    measured = {
        "kind": "stress",
        "model": model.info,
        "settings": {name: saved[name] for name in _SAVED_SETTINGS},
        "value": original.value,
        "reached": original.reached,
        "trials": trials,
        "controls": controls,
        "notes": (*model.notes, *variation.notes, *notes),
        "usage": usage.model_copy(update={"seconds": time.perf_counter() - started}),
    }
    return Stress.model_validate(variation.present() | measured)


def _check_model(model: object) -> None:
    if isinstance(model, ServedModel):
        return
    from template_lens.models.model import Model

    if not isinstance(model, Model):
        raise TemplateLensError(
            f"The model is a {type(model).__name__}. Pass what load_model(...) returns."
        )


def _plan(model: Model | ServedModel, original: Original, answer: Answer, seed: int) -> list[Plans]:
    variants = plan_variants(original, with_control=answer.by == "user")
    if isinstance(model, ServedModel) and not model.continues:
        return [variants, Plans(notes=[_CHAT_ONLY])]
    return [variants, plan_steps(original, seed), plan_cuts(original)]


def _start(
    model: Model | ServedModel, plan: Plan, problem: Problem, answer: Answer, settings: Settings
) -> Start:
    context = context_of(
        model, plan.prompt, problem.prefix, settings, answer if plan.opening else None
    )
    limit = CUT_TOKENS if plan.test == "cut" else settings.max_new_tokens
    return Start(context, plan.opening, limit, settings.seed)


def _with_controls(trials: Sequence[Trial], controls: Sequence[Trial]) -> list[Trial]:
    held = {own.word: own.outcome == "original" for own in controls if own.test == "step"}
    return [
        trial.model_copy(update={"control": held[trial.word]}) if trial.test == "step" else trial
        for trial in trials
    ]


def _value_notes(original: Original) -> Iterator[str]:
    if original.value is None:
        yield (
            "The answer has no final value, so no trial has an expected one, and there is no step "
            "or cut to test. The model's answers to the new questions are kept for reading."
        )
    elif original.doubt:
        yield (
            f"The final value, {one_line(original.value, 40)}, is in doubt: "
            f"{original.doubt.rstrip('.')}. So no trial has an expected value, and none can follow."
        )
