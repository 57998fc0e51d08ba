"""The sentences that the terminal, the page and the figures all say about an answer."""

import re
from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.kinds import AnswerResult, Answers, Result
from template_lens.results.records import CarriedWord, SlotValues
from template_lens.text.thinking import is_mark

NOT_MEASURED = "not measured"

OPERAND = re.compile(r"\b([sw])(\d{1,9})\b")

_SENTENCE_END = re.compile(r"[.:!?]\s|\n")
# Of Markdown and of LaTeX. In a few words that are quoted, they would lack their partners.
_DELIMITERS = re.compile(r"\*\*(?!\d)|(?<!\d)\*\*|\\[()\[\]]|\$\$|#{2,} (?=\D)")
_CONTEXT = 24
_WORDS_BEFORE_A_MISS = 5
_LONGEST_WORD = 40


def author(result: AnswerResult | Answers) -> str:
    if result.model is None or result.answer_by != "model":
        return "as given"
    return f"written by {result.settings.get('answer_model', result.model.name)}"


def setup(result: Result) -> str:
    settings = result.settings
    named = {
        key: f"{key} {settings[key]}" for key in ("method", "score", "seed") if key in settings
    }
    if "score" in named and result.model and (top := result.model.top_logprobs):
        named["score"] = f"score {NOT_MEASURED}, leads from the {top} likeliest tokens"
    model = result.model.name if result.model else "no model"
    variants = f"the original and {counted(len(result.variants) - 1, 'variant')}"
    return ", ".join([model, variants, *named.values()])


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


def slot_name(result: Result, slot_id: str) -> str:
    """Its text. Slots that share theirs are told apart by their order in the question."""
    slot = next(slot for slot in result.slots if slot.id == slot_id)
    alike = sorted(other.spans for other in result.slots if other.text == slot.text)
    order = f" ({alike.index(slot.spans) + 1} of {len(alike)})" if len(alike) > 1 else ""
    return one_line(slot.text) + order


def is_varied(slot: SlotValues) -> bool:
    return len(set(slot.values)) > 1


def places(slot: SlotValues) -> str:
    if not is_varied(slot):
        return "no other value was found"
    if len(slot.spans) > 1:
        return f"{len(slot.spans)} places, which vary together"
    return ""


def spelled(result: Result, formula: str, variant: int = 0) -> str:
    """The formula, with each operand as this variant spells it."""

    def spell(match: re.Match[str]) -> str:
        index = int(match[2])
        if match[1] == "s" and index < len(result.slots):
            return result.slots[index].values[variant]
        if match[1] == "w" and index < len(result.words):
            return result.words[index].fills[variant].strip()
        return match[0]

    return one_line(OPERAND.sub(spell, formula), 80)


def is_arithmetic(word: CarriedWord) -> bool:
    return word.role == "computed" and word.formula is not None


def step(result: AnswerResult, index: int, variant: int) -> str:
    """What the model is asked for at this word: its arithmetic, or the words that lead up to it."""
    word = result.words[index]
    if is_arithmetic(word):
        return spelled(result, word.formula or "", variant)
    lead_up = _lead_up(result, index, variant)
    return f'after "{lead_up}"' if lead_up else "at the start"


def in_context(result: Result, index: int) -> str:
    """The word of the original, after those that lead up to it."""
    return _lead_up(result, index + 1, 0, _WORDS_BEFORE_A_MISS + 3)


def doubt(result: AnswerResult, index: int) -> str:
    """Why the word is in doubt. Where the doubt starts, with its rivals or its statement."""
    word = result.words[index]
    reason = word.doubt or ""
    if word.rivals:
        return f"{reason}: {', or '.join(_origin(result, rival) for rival in word.rivals)}"
    if not word.statement:
        return reason
    statement = one_line(word.statement, 200)
    is_bare_latex = "\\" in statement and not re.search(r"\$|\\[(\[]", statement)
    return rf"{reason}: \({statement}\)" if is_bare_latex else f"{reason}: {statement}"


def times_right(word: CarriedWord) -> str:
    """In the changed variants. Empty if the word is not checked."""
    return (
        f"{sum(word.right[1:])} of {len(word.right) - 1}" if word.right and not word.doubt else ""
    )


def wanted_and_written(word: CarriedWord, variant: int) -> tuple[str, str]:
    written = word.written[variant] if word.written else ""
    nothing = "a line break" if "\n" in written else "nothing"
    wanted, wrote = (one_line(text, _LONGEST_WORD) for text in (word.fills[variant], written))
    if wrote == wanted and word.misses and word.misses[variant]:
        wrote += " (spaced otherwise)"
    return wanted, wrote or nothing


def variant_name(variant: int) -> str:
    return f"Variant {variant}" if variant else "Original"


def _lead_up(result: Result, end: int, variant: int, words: int = _WORDS_BEFORE_A_MISS) -> str:
    """The last few words of the sentence, up to the word at `end`."""
    text = "".join(word.fills[variant] for word in result.words[max(0, end - _CONTEXT) : end])
    sentence = _SENTENCE_END.split(_DELIMITERS.sub("", text).rstrip())[-1]
    return one_line(" ".join(sentence.split()[-words:])[-2 * _LONGEST_WORD :])


def _origin(result: Result, formula: str) -> str:
    """Rivals all have one value, so a lone slot or word is told by where it stands."""
    value, lone = spelled(result, formula), OPERAND.fullmatch(formula)
    if lone is None:
        return value if OPERAND.search(formula) else f"the constant {value}"
    if lone[1] == "w":
        return f'the earlier {value} in "{in_context(result, int(lone[2]))}"'
    start, end = result.slots[int(lone[2])].spans[0]
    before = result.prompt[max(0, start - _CONTEXT) : start]
    after = result.prompt[end : end + _CONTEXT]
    around = re.sub(r"^\S*\s", "", before) + value + re.sub(r"\s\S*$", "", after)
    return f'the question\'s {value} in "{one_line(around)}"'
