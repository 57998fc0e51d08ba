"""From what the model wrote to a trial's value and outcome."""

from template_lens.analysis.stress.departure import find_departure
from template_lens.analysis.stress.original import Original
from template_lens.analysis.stress.plans import Plan
from template_lens.results.stress import Outcome, Trial
from template_lens.text.answer import Answer
from template_lens.text.english.cue import ANSWER_CUE


def judge(original: Original, plan: Plan, written: Answer, context: str) -> Trial:
    """`context` is the text that the plan's opening follows."""
    value = _value(original, plan, written, context)
    outcome = _outcome(original, value, plan.expected)
    has_failed = plan.expected is not None and outcome != "follows"
    return Trial(
        test=plan.test,
        prompt=plan.prompt,
        opening=plan.opening,
        written=written.text,
        value=value,
        expected=plan.expected,
        outcome=outcome,
        variant=plan.variant,
        word=plan.word,
        cut_off=written.cut_off,
        departure=find_departure(original, plan, written.text) if has_failed else None,
    )


def _outcome(original: Original, value: str | None, expected: str | None) -> Outcome:
    if value is None:
        return "none"
    if original.agree(value, expected):
        return "follows"
    return "original" if original.is_value(value) else "other"


def _value(original: Original, plan: Plan, written: Answer, context: str) -> str | None:
    """The final value, if the model wrote it itself."""
    opening, context = (ANSWER_CUE, "") if plan.test == "cut" else (plan.opening, context)
    final = original.value_of(written._replace(text=opening + written.text), plan.prompt, context)
    if final is None or final.end <= len(opening):
        return None
    # "The answer is 68 - 15 = 53" goes on working, and shows nothing about what was fixed.
    is_worked_out = plan.test == "cut" and "=" in written.text[: final.start - len(opening)]
    return None if is_worked_out else final.text
