"""The sentences that the terminal, the page and the figures all say about an answer."""

import re
from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.accuracy import CHECKED_ROLES, accuracy
from template_lens.results.answers import Answers
from template_lens.results.kinds import AnswerResult, Result, Trace
from template_lens.results.records import CarriedWord, SlotValues, TracedWord
from template_lens.text.thinking import is_mark

NOT_MEASURED = "not measured"
ACCURACY_RULE = (
    "A word is right if greedy decoding gives it after the variant's own earlier words "
    "(teacher-forced). Only fills that come from a slot, or from arithmetic on such words, count, "
    "and none that is in doubt. A rewording counts as not right here. "
    "The original stands apart, because the model may have memorised it."
)

_OPERAND = re.compile(r"\b([sw])(\d{1,9})\b")
_SENTENCE_END = re.compile(r"[.:!?]\s|\n")
_WORDS_BEFORE_A_FLAG = 8
_WORDS_BEFORE_A_MISS = 5
_LONGEST_WORD = 40


def author(result: AnswerResult | Answers) -> str:
    if result.model is None or result.answer_by != "model":
        return "as given"
    return f"written by {result.settings.get('answer_model', result.model.name)}"


def setup(result: Result) -> str:
    settings = result.settings
    named = [f"{key} {settings[key]}" for key in ("method", "score", "seed") if key in settings]
    model = result.model.name if result.model else "no model"
    return ", ".join([model, counted(len(result.variants), "variant"), *named])


def share(result: Result) -> str:
    words = word_count(result)
    count = words - sum(word.label == "content" for word in result.words)
    return f"{count / (words or 1):.0%} of the words ({count:,} of {words:,})"


def word_count(result: Result) -> int:
    """Markup, such as `<think>`, stands among the words and is none."""
    return sum(not is_mark(word.text) for word in result.words)


def endings(result: AnswerResult | Answers) -> Iterator[str]:
    """Why the answer on show stops short, if it does."""
    if result.cut_off and result.answer_by == "user":
        yield "The given answer was cut off."
    elif result.cut_off:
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


def formula(result: Result, word: CarriedWord, variant: int = 0) -> str:
    """The word's formula, with each operand as this variant spells it."""

    def spell(match: re.Match[str]) -> str:
        index = int(match[2])
        if match[1] == "s" and index < len(result.slots):
            return result.slots[index].values[variant]
        if match[1] == "w" and index < len(result.words):
            return result.words[index].fills[variant].strip()
        return match[0]

    return _OPERAND.sub(spell, word.formula or "")


def is_arithmetic(word: CarriedWord) -> bool:
    return word.role == "computed" and word.formula is not None


def step(result: AnswerResult, index: int, variant: int) -> str:
    """What the model is asked for at this word: its arithmetic, or the words that lead up to it."""
    word = result.words[index]
    if is_arithmetic(word):
        return one_line(formula(result, word, variant), 80)
    before = result.words[max(0, index - _WORDS_BEFORE_A_MISS) : index]
    text = "".join(earlier.fills[variant] for earlier in before)
    lead_up = one_line(_SENTENCE_END.split(text.rstrip())[-1], 80)
    return f'after "{lead_up}"' if lead_up else "at the start"


def wanted_and_written(word: CarriedWord, variant: int) -> tuple[str, str]:
    written = word.written[variant] if word.written else ""
    nothing = "a line break" if "\n" in written else "nothing"
    wanted, wrote = (one_line(text, _LONGEST_WORD) for text in (word.fills[variant], written))
    if wrote == wanted and word.misses and word.misses[variant]:
        wrote += " (spaced otherwise)"
    return wanted, wrote or nothing


def variant_name(variant: int) -> str:
    return f"Variant {variant}" if variant else "Original"


def slots_followed(word: TracedWord) -> str:
    """The slots that the model was measured to use, where `slots` are those of the formula."""
    if not word.has("slots_followed"):
        return NOT_MEASURED
    return "untested" if word.slots_followed is None else ", ".join(word.slots_followed) or "none"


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
    return one_line(_SENTENCE_END.split("".join(word.text for word in words))[-1])
