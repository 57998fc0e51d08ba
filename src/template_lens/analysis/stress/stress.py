"""Testing whether a model's answer survives new numbers, and depends on its steps.

1. Get the answer, and carry other values through it, as `vary` does.
2. Plan the trials: varied questions, planted errors and cuts, each with its controls.
3. Have the model write them all in one batch.
4. Compare each final value with the one that the answer's own formula gives.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from template_lens.analysis import text_half
from template_lens.analysis.reading.contexts import answer_of, context_of, resolved
from template_lens.analysis.stress.original import Original
from template_lens.analysis.stress.outcomes import judge
from template_lens.analysis.stress.plans import Plan, Plans, plan_cuts, plan_variants
from template_lens.analysis.stress.steps import plan_steps
from template_lens.analysis.vary import variation_of
from template_lens.models.backend import Backend, Start, require
from template_lens.printable import one_line
from template_lens.results.settings import Settings
from template_lens.results.stress import Stress, Trial
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem
from template_lens.text.thinking import thinking_length

# The default limit for a model that thinks.
THINKING_TOKENS = 8192
# Room to state a value, but not to take up the working again.
_CUT_TOKENS = 24
_SAVED_SETTINGS = (
    "variants", "seed", "kinds", "max_new_tokens", "temperature", "chat", "chat_options", "system",
    "chat_markup",
)  # fmt: skip


def stress(
    model: Backend,
    problem: Problem,
    *,
    variants: int = 8,
    seed: int = 0,
    kinds: Sequence[str] | None = None,
    max_new_tokens: int | None = None,
    temperature: float = 0.0,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
) -> Stress:
    """Test whether an answer survives new numbers, and really depends on its steps.

    Args:
        model: What `load_model` returns. It may be served.
        problem: The question. The model writes the answer if there is none.
        variants: How many variants, the original included.
        seed: Seeds the replacements, the planted errors and any sampling.
        kinds: Vary only the found slots of these kinds. By default, all.
        max_new_tokens: The limit for the answer, and for each trial. By default 256, or 8,192
            for a model that thinks.
        temperature: Sample what the model writes. 0 is greedy.
        chat: Whether to use the chat template. By default, if there is one.
        chat_options: Variables for the chat template.
        system: A system message. It is never varied.

    Returns:
        The varied answer, with the trials of the three tests and their controls.
    """
    settings = Settings.among(locals())
    require(model, None, "stress")
    text_half.check_problem(problem, settings)
    return stress_answer(model, problem, answer_of(model, problem, settings), settings)


def stress_answer(model: Backend, problem: Problem, answer: Answer, settings: Settings) -> Stress:
    started = time.perf_counter()
    # The final value needs the whole answer, and the formulas need each number as a word.
    settings = settings.model_copy(update={"max_words": None, "word_rule": "default"})
    context = context_of(model, problem.prompt, problem.prefix, settings, answer)
    if _thinks(answer, context.text) and (roomier := _room_to_think(settings)):
        settings = roomier
        answer = answer_of(model, problem, settings) if answer.cut_off else answer
    setup = text_half.setup_of(problem, answer, settings)
    variation = variation_of(setup, setup.decisions, answer, settings, context.text, started)
    original = Original(setup, answer, context.text)

    tests = _plan(model, original, answer, settings.seed)
    plans = [plan for test in tests for plan in test.trials]
    count = len(plans)
    plans += [plan for test in tests for plan in test.controls]
    starts = [_start(model, plan, problem, answer, settings) for plan in plans]
    written, usage = model.write(starts, settings.temperature)
    # A given answer does not show whether the model thinks. Its own trials do.
    is_short_of_room = any(
        plan.test == "variant" and own.cut_off and _thinks(own, start.context.text)
        for plan, own, start in zip(plans, written, starts, strict=True)
    )
    if is_short_of_room and (roomier := _room_to_think(settings)):
        return stress_answer(model, problem, answer, roomier)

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


def _thinks(answer: Answer, context: str) -> bool:
    """A hosted model hides its thinking, which then shows only as a cut-off with no text."""
    return thinking_length(answer.text, context) > 0 or (answer.cut_off and not answer.text)


def _room_to_think(settings: Settings) -> Settings | None:
    """None if the limit has been chosen already, as a user's always has."""
    if "max_new_tokens" in settings.model_fields_set:
        return None
    return settings.model_copy(update={"max_new_tokens": THINKING_TOKENS})


def _plan(model: Backend, original: Original, answer: Answer, seed: int) -> list[Plans]:
    variants = plan_variants(original, with_control=answer.by == "user")
    if why := model.why_not("continue"):
        return [variants, Plans(notes=[f"The step and cut tests were skipped. {why}"])]
    return [variants, plan_steps(original, seed), plan_cuts(original)]


def _start(
    model: Backend, plan: Plan, problem: Problem, answer: Answer, settings: Settings
) -> Start:
    context = context_of(
        model, plan.prompt, problem.prefix, settings, answer if plan.opening else None
    )
    limit = _CUT_TOKENS if plan.test == "cut" else settings.max_new_tokens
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
