"""The finding: the sentence that opens every view of a labelled answer, and a few more."""

from collections import Counter
from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results import findings
from template_lens.results.findings import accuracy
from template_lens.results.kinds import AnswerResult, Answers, Measured
from template_lens.results.records import Label, Verdict
from template_lens.text.thinking import is_mark
from template_lens.views.common import captions

# Of the tested words. Random weights follow a few in a hundred, by chance.
NEXT_TO_NOTHING = 0.1
# Four variants have 24 pairings, so their p is never under 0.01.
_FEWEST_VARIANTS = 5


def sentences(result: AnswerResult) -> list[str]:
    """The headline first."""
    if not any(map(captions.is_varied, result.slots)):
        return ["Nothing in the question could be varied, so nothing was tested.", *grade(result)]
    about = _about_the_model(result) if isinstance(result, Measured) else _about_the_text(result)
    return [*about, _vouching(result), *grade(result)]


def grade(result: AnswerResult | Answers) -> Iterator[str]:
    """A given answer is called so, lest its grade be taken for the model's."""
    if result.solved is not None:
        answer = "the given answer" if result.answer_by == "user" else "the answer"
        value = f", {one_line(result.solution, 40)}" if result.solution else ""
        opening = (
            f"Solved: {answer} reaches" if result.solved else f"Not solved: {answer} does not reach"
        )
        yield f"{opening} the solution{value}."


def miss(result: AnswerResult, at: findings.MissAt) -> str:
    """As in "at 25 + 32: wanted 57, wrote 67"."""
    wanted, wrote = captions.wanted_and_written(result.words[at.word], at.variant)
    step = captions.step(result, at.word, at.variant)
    place = f"at {step}" if captions.is_arithmetic(result.words[at.word]) else step
    return f"{place}: wanted {wanted}, wrote {wrote}"


def _about_the_text(result: AnswerResult) -> Iterator[str]:
    content = sum(word.label == "content" for word in result.words)
    words = counted(captions.word_count(result), "word")
    doubts = sum(bool(word.doubt) for word in result.words)
    but = f", and {doubts:,} {_is(doubts)} in doubt" if doubts else ""
    yield (
        f"By the text alone, {content:,} of the answer's {words} "
        f"{'changes' if content == 1 else 'change'} with the slots{but}."
    )
    yield "No model was run."


def _about_the_model(result: Measured) -> Iterator[str]:
    yield f"{_following(result, _verdicts(result, 'content'))}{_rightness(result)}."
    yield from _misses(result)
    yield from _steadiness(result)


def _rightness(result: Measured) -> str:
    """A model may follow a word and yet never get it right, so the two stand side by side."""
    every, computed = accuracy(result.words).varied, accuracy(result.words, "computed").varied
    if not every.total:
        return ""
    said = f"; it writes the right word {every.right:,} of {counted(every.total, 'time')}"
    if 0 < computed.total < every.total:
        return f"{said}, and {computed.right:,} of {computed.total:,} where it must compute"
    return said


def _steadiness(result: Measured) -> Iterator[str]:
    template = _verdicts(result, "template")
    if template["steady"] or template["moves"]:
        yield (
            f"Of {counted(template.total(), 'template word')}, {template['steady']:,} "
            f"{'holds' if template['steady'] == 1 else 'hold'} steady{_untested(template)}."
        )
    elif all(word.score is None for word in result.words):
        yield f"Whether the template holds steady was {captions.NOT_MEASURED}."


def _verdicts(result: Measured, label: Label) -> Counter[Verdict]:
    words = [word for word in result.words if word.label == label and not is_mark(word.text)]
    return findings.verdicts(words)


def _following(result: Measured, content: Counter[Verdict]) -> str:
    words = counted(content.total(), "content word")
    tested = content["followed"] + content["ignored"]
    if all(word.verdict is None for word in result.words):
        return f"Whether the model follows the slots was {captions.NOT_MEASURED}"
    if not content.total():
        return "The answer has no content word for the model to follow"
    if not tested and len(result.variants) < _FEWEST_VARIANTS:
        return (
            f"The variants are too few to test whether the model follows the {words} "
            f"(--variants {_FEWEST_VARIANTS} is the least)"
        )
    if not tested:
        is_in_doubt = all(word.doubt for word in result.words if word.label == "content")
        why = "all are in doubt" if is_in_doubt else "too few of their fills differ"
        return f"Whether the model follows the {words} could not be tested ({why})"
    verb = "follows"
    if content["followed"] <= NEXT_TO_NOTHING * tested:
        verb = "follows next to nothing:"
    return f"The model {verb} {content['followed']:,} of {words}{_untested(content)}"


def _untested(verdicts: Counter[Verdict]) -> str:
    return f" ({verdicts['untested']:,} untested)" if verdicts["untested"] else ""


def _misses(result: Measured) -> Iterator[str]:
    kinds = Counter(at.kind for at in findings.misses(result.words))
    errors = sum(kinds[kind] for kind in findings.ERRORS)
    if first := findings.first_error(result.words):
        which = "only miss" if errors == 1 else f"first miss of {errors:,}"
        yield f"Its {which} is in variant {first.variant}, {miss(result, first)}."
    elif any(map(findings.is_compared, result.words)):
        yield "It makes no miss in the changed variants."
    if kinds["reworded"]:
        yield f"Not counted as errors: {counted(kinds['reworded'], 'rewording')}."


def _vouching(result: AnswerResult) -> str:
    vouching = findings.vouching(result.words)
    if not vouching.total:
        return "No word is in doubt."
    if not vouching.doubts:
        words = counted(vouching.total, "content word")
        return f"No word is in doubt: {vouching.total:,} of {words} vouched for."
    doubts = vouching.doubts.total()
    return (
        f"Of {counted(vouching.total, 'word')} that may vary, {vouching.vouched:,} "
        f"{_is(vouching.vouched)} vouched for and {doubts:,} {_is(doubts)} in doubt."
    )


def _is(count: int) -> str:
    return "is" if count == 1 else "are"
