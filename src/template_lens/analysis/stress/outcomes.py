"""From what the model wrote to a trial's value, its outcome, and where its working went astray."""

from collections.abc import Sequence
from fractions import Fraction

from template_lens.analysis.stress.original import ANSWER_CUE, Original
from template_lens.analysis.stress.plans import Plan
from template_lens.results.stress import Departure, Outcome, Trial
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.carrying.surroundings import is_label
from template_lens.text.words import split_words, word_spans

_WORDS_COMPARED = 4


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
        departure=_departure(original, plan, written.text) if has_failed else None,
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


def _departure(original: Original, plan: Plan, written: str) -> Departure | None:
    """The first number that neither the question nor the expected working holds.

    A model may take the steps in another order or other words, so places are not compared.
    """
    notation = original.notation
    known = {number.value for number in find_numbers(plan.prompt, notation)}
    known |= {value for value in _values(plan.working, notation) if value is not None}
    words = split_words(written, notation=notation)
    values = _values(words, notation)
    for index, (value, (_, end)) in enumerate(zip(values, word_spans(words), strict=True)):
        if value is not None and value not in known and not is_label(words, index):
            expected = _in_its_place(original, plan, words[:index], values)
            return Departure(start=end - len(words[index].strip()), end=end, expected=expected)
    return None


def _in_its_place(
    original: Original,
    plan: Plan,
    before: Sequence[str],
    written: Sequence[Fraction | None],
) -> str | None:
    """The expected number that follows the same words, or else the first that was never written."""
    notation = original.notation
    expected = _values(plan.working, notation)
    first = 0 if plan.word is None else plan.word + 1
    lead_up = [*split_words(plan.opening[-200:], notation=notation), *before]
    seen = set(written)

    def fit(at: int) -> tuple[int, bool, int]:
        shared = _shared_ending(lead_up[-_WORDS_COMPARED:], plan.working[:at][-_WORDS_COMPARED:])
        return shared if shared > 1 else 0, expected[at] not in seen, -at

    places = (at for at in range(first, len(expected)) if expected[at] is not None)
    best = max((at for at in places if original.decisions[at].origin), key=fit, default=None)
    if best is None or not any(fit(best)[:2]) or original.decisions[best].doubt:
        return None
    return plan.working[best].strip()


def _shared_ending(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    differing = (at for at, (a, b) in enumerate(pairs) if a.strip() != b.strip())
    return next(differing, min(len(one), len(other)))


def _values(words: Sequence[str], notation: Notation) -> list[Fraction | None]:
    """Of numbers in digits. A spelled one is more often a turn of phrase."""
    values = (None if word.strip()[:1].isalpha() else number_in(word, notation) for word in words)
    return [value and abs(value) for value in values]
