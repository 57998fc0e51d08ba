"""The sentences that the terminal, the page and the figures all say about an answer."""

import re
from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.accuracy import CHECKED_ROLES, accuracy
from template_lens.results.answers import Answers
from template_lens.results.kinds import AnswerResult, Result, Trace
from template_lens.results.records import CarriedWord, SlotValues, TracedWord

ACCURACY_RULE = (
    "A word is right if greedy decoding gives it after the variant's own earlier words "
    "(teacher-forced). Only fills that come from a slot, or from arithmetic on such words, count. "
    "The original stands apart, because the model may have memorised it."
)

_OPERAND = re.compile(r"\b([sw])(\d{1,9})\b")
_WORDS_BEFORE_A_FLAG = 8


def author(result: AnswerResult | Answers) -> str:
    return (
        f"written by {result.model.name}"
        if result.model and result.answer_by == "model"
        else "as given"
    )


def setup(result: Result) -> str:
    settings = result.settings
    named = [f"{key} {settings[key]}" for key in ("method", "score", "seed") if key in settings]
    model = result.model.name if result.model else "no model"
    return ", ".join([model, counted(len(result.variants), "variant"), *named])


def share(result: Result) -> str:
    count = sum(word.label == "template" for word in result.words)
    return f"{result.template_share:.0%} of the words ({count:,} of {len(result.words):,})"


def endings(result: AnswerResult | Answers) -> Iterator[str]:
    """Why the answer on show stops short, if it does."""
    if result.cut_off:
        limit = result.settings.get("max_new_tokens")
        at_limit = f" at {counted(limit, 'token')}" if isinstance(limit, int) else ""
        yield f"The answer was cut off{at_limit}. Raise --max-new-tokens for the rest."
    if isinstance(result, AnswerResult) and result.unanalysed:
        yield (
            f"The answer was shortened to {counted(len(result.words), 'word')} by --max-words. "
            f'Not analysed: "{one_line(result.unanalysed, 60)}"'
        )


def remarks(result: AnswerResult | Answers) -> list[str]:
    return [*endings(result), *result.notes]


def places(slot: SlotValues) -> str:
    count = len(slot.spans)
    return f"{count} places, which vary together" if count > 1 else ""


def replacements(slot: SlotValues, limit: int = 8) -> str:
    values = [one_line(value, 30) for value in dict.fromkeys(slot.values[1:])]
    separator = "; " if any("," in value for value in values) else ", "
    more = f" and {len(values) - limit} more" if len(values) > limit else ""
    return separator.join(values[:limit]) + more


def formula(result: Result, word: CarriedWord) -> str:
    """The word's formula, with each operand as the original spells it."""

    def spell(match: re.Match[str]) -> str:
        parts = result.slots if match[1] == "s" else result.words
        return parts[int(match[2])].text.strip() if int(match[2]) < len(parts) else match[0]

    return _OPERAND.sub(spell, word.formula or "")


def word_slots(word: TracedWord) -> str:
    strengths = word.slot_strengths
    return ", ".join(
        f"{slot} ({strengths[slot]:.2f})" if slot in strengths else slot for slot in word.slots
    )


def word_sources(trace: Trace, word: TracedWord) -> str:
    return ", ".join(
        f"{one_line(trace.words[source.word].text)} (word {source.word}, {source.strength:.2f})"
        for source in word.sources
    )


def accuracy_rows(result: AnswerResult) -> list[tuple[str, str, str]]:
    """For each checked role: the tally in the other variants, and in the original."""
    tallies = {role: accuracy(result.words, role) for role in CHECKED_ROLES}
    return [(role, str(tally.varied), str(tally.original)) for role, tally in tallies.items()]


def flags(trace: Trace) -> list[str]:
    """What is wrong with the answer itself."""
    found = [
        f'False arithmetic at word {index}: "{_lead_up(trace, index)}"'
        for index in trace.false_arithmetic
    ]
    if trace.unused_slots:
        found.append(f"Slots that the answer never uses: {', '.join(trace.unused_slots)}")
    return found


def _lead_up(result: Result, index: int) -> str:
    words = result.words[max(0, index - _WORDS_BEFORE_A_FLAG) : index + 1]
    return one_line(re.split(r"[.:!?]\s|\n", "".join(word.text for word in words))[-1])
