"""Giving a result of an earlier release what it lacks, so that no other code need know of those.

The first release saved no doubts, and no variant's whole answer.
"""

from bisect import bisect_right
from itertools import accumulate
from typing import TypeVar

from template_lens.errors import TemplateLensError
from template_lens.results.kinds import AnswerResult, Result
from template_lens.results.records import CarriedWord
from template_lens.text.carrying.decision import Decision

OTHER_FILLS = "its saved variants are not those that the text gives"

Carried = TypeVar("Carried", bound=AnswerResult)


def mended(result: Result) -> Result:
    if not isinstance(result, AnswerResult) or "doubt" in result.words[0].model_fields_set:
        return result
    answers = map("".join, zip(*(word.fills for word in result.words), strict=True))
    variants = tuple(
        variant.model_copy(update={"answer": answer})
        for variant, answer in zip(result.variants, answers, strict=True)
    )
    return with_checked_doubts(result.model_copy(update={"variants": variants}))


def with_checked_doubts(result: Carried) -> Carried:
    """The result with the doubts that `vary` has under its saved values, beside its own."""
    decisions = _decisions(result)
    if decisions is None:
        # No word varies in these, so each word that varies in the result is doubted.
        decisions = [Decision((result.answer,) * len(result.variants), None, "template")]
    ends = list(accumulate(len(decision.fills[0]) for decision in decisions))

    def checked(word: CarriedWord) -> CarriedWord:
        # Releases and word rules split an answer in different places.
        same = decisions[bisect_right(ends, word.start) : bisect_right(ends, word.end - 1) + 1]
        doubt = word.doubt or next((own.doubt for own in same if own.doubt), None)
        fills = tuple(map("".join, zip(*(own.fills for own in same), strict=True)))
        if fills != word.fills and (len(set(fills)) > 1 or len(set(word.fills)) > 1):
            doubt = doubt or OTHER_FILLS
        return word.model_copy(update={"doubt": doubt})

    return result.model_copy(update={"words": tuple(map(checked, result.words))})


def _decisions(result: AnswerResult) -> list[Decision] | None:
    """None if the text is now refused, or if these values would now pose other questions."""
    # Opening a newer result should not wait for the word lists.
    from template_lens.text.carrying.outline import outline_answer
    from template_lens.text.carrying.setup import Setup, with_values
    from template_lens.text.problem import Problem
    from template_lens.text.slots.posing import stem
    from template_lens.text.slots.slot import Slot

    slots = []
    for saved in result.slots:
        exact = tuple(span for span in saved.spans if result.prompt[slice(*span)] == saved.text)
        respelled = tuple(span for span in saved.spans if span not in exact)
        slots.append(Slot(saved.id, saved.text, saved.kind, exact, respelled))  # type: ignore[arg-type]
    values = list(zip(*(slot.values for slot in result.slots), strict=True))
    try:
        problem = Problem(result.prompt, result.answer, prefix=result.prefix)
        outline = outline_answer(stem(result.prompt), slots, result.answer)
        setup = with_values(Setup(problem, outline, []), values)
    except TemplateLensError:
        return None
    return setup.decisions if setup.prompts == [own.prompt for own in result.variants] else None
