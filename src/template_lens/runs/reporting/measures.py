"""The few numbers that are kept of each problem."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from template_lens.results import findings
from template_lens.results.findings import CHECKED_ROLES, accuracy
from template_lens.results.kinds import AnswerResult, Answers
from template_lens.results.records import CarriedWord, Miss
from template_lens.results.stress import Stress, stress_rates
from template_lens.results.thinking import answer_in, reply_start, thinking_and_reply
from template_lens.runs.reporting.estimates import Ratio, Ratios
from template_lens.runs.storing.folder import Finished
from template_lens.runs.storing.records import Manifest
from template_lens.text.grading.grade import Grade, grade
from template_lens.text.thinking import without_marks
from template_lens.text.words import split_words

MISS_KINDS: tuple[Miss, ...] = get_args(Miss)


def measure_answer(result: Finished) -> Ratios:
    """What runs can be compared on, even if their words differ."""
    if isinstance(result, Answers):
        end = reply_start(result)
        texts = {"": result.answer, "think_": result.answer[:end], "reply_": result.answer[end:]}
        return {
            f"{prefix}words": Ratio(len(split_words(without_marks(text))))
            for prefix, text in texts.items()
            if text
        }
    vouching = findings.vouching(result.words)
    ratios = {"vouched": Ratio(vouching.vouched, vouching.total)}
    if not findings.is_unvaried(result.words):
        ratios["vouched_answers"] = Ratio(not vouching.doubts)
    for prefix, words in _parts(result, result.words).items():
        template = sum(word.label == "template" for word in words)
        ratios[f"{prefix}template_share"] = Ratio(template / len(words))
        ratios[f"{prefix}words"] = Ratio(len(words))
    if isinstance(result, Stress):
        ratios |= {key: Ratio(*rate) for key, rate in stress_rates(result).items()}
    return _measured(ratios)


def measure_accuracy(result: AnswerResult, words: Sequence[CarriedWord]) -> Ratios:
    """The accuracy on the checked fills of these words of the result."""
    overall = accuracy(words).varied
    ratios = {"right": Ratio(overall.right, overall.total)}
    for prefix, part in _parts(result, words).items():
        for role in CHECKED_ROLES:
            tally = accuracy(part, role)
            ratios[prefix + role] = Ratio(tally.varied.right, tally.varied.total)
            ratios[f"{prefix}{role}_original"] = Ratio(tally.original.right, tally.original.total)
    return _measured(ratios)


def measure_verdicts(words: Sequence[CarriedWord]) -> Ratios:
    """What the model did at these words."""
    counts = findings.verdicts(words)
    ratios = {"template_moves": Ratio(counts["moves"], counts["moves"] + counts["steady"])}
    if counts:
        ratios["followed"] = Ratio(counts["followed"], sum(w.label == "content" for w in words))
    for role in CHECKED_ROLES:
        own = [word for word in words if word.role == role]
        tested = [word for word in own if word.verdict in ("followed", "ignored")]
        ratios[f"{role}_followed"] = Ratio(findings.verdicts(tested)["followed"], len(tested))
        ratios[f"{role}_lead"] = Ratio(sum(word.lead or 0 for word in tested), len(tested))
        # A rewording is neither right nor an error, so it cannot thin out the errors.
        kinds, fills = _misses(own)
        ratios[f"{role}_errors"] = Ratio(kinds["stale"] + kinds["wrong"], fills - kinds["reworded"])
    kinds, fills = _misses(words)
    return _measured(ratios | {kind: Ratio(kinds[kind], fills) for kind in MISS_KINDS})


def grade_result(result: Finished, solution: str) -> Grade:
    answer = answer_in(result)
    return grade(answer.text, solution, result.prompt, answer.context or "")


def graded_as(result: Finished, manifest: Manifest) -> str | None:
    """The measure that the answer's grade counts in. None if the reference's model wrote it."""
    if result.answer_by != "model":
        return "solved"
    return None if manifest.reference else "final_answer"


def _misses(words: Sequence[CarriedWord]) -> tuple[Counter[Miss], int]:
    """The changed variants' misses by kind, and the fills that could have been missed."""
    fills = sum(len(word.fills) - 1 for word in words if findings.is_compared(word))
    return Counter(miss.kind for miss in findings.misses(words)), fills


def _measured(ratios: Ratios) -> Ratios:
    return {key: ratio for key, ratio in ratios.items() if ratio.whole}


def _parts(result: AnswerResult, words: Sequence[CarriedWord]) -> dict[str, Sequence[CarriedWord]]:
    thinking, reply = thinking_and_reply(result, words)
    parts = {"": thinking + reply, "think_": thinking, "reply_": reply}
    return {prefix: part for prefix, part in parts.items() if part}
