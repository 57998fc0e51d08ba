"""The particulars of a question that the variants change."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from template_lens.errors import TemplateLensError
from template_lens.text.arithmetic.notation import Notation, notation_of
from template_lens.text.arithmetic.numbers import SIGNS, parse_number, spell_like
from template_lens.text.english import lexicon
from template_lens.text.english.categories import PROPER_FAMILIES, category_of
from template_lens.text.english.spelling import is_plural, respell, singular
from template_lens.text.english.word_lists import NOT_PEOPLE
from template_lens.text.problem import Problem
from template_lens.text.question import Question, Span, occurrences, read_question
from template_lens.text.slots.finding import find_slots
from template_lens.text.slots.kinds import Kind

MAX_SLOTS = 64

_NUMBERED = re.compile(r"(.+)#(\d{1,9})", re.DOTALL)
_SIGNED_AMOUNT = re.compile(rf"(?:[{SIGNS}]\s?)?(.+?)(?:\s?[{SIGNS}])?")


@dataclass(frozen=True)
class Slot:
    """One text of the prompt, at every place where it varies."""

    id: str
    text: str
    kind: Kind
    spans: tuple[Span, ...]
    # Where a slot that was found automatically stands in another form: "Apple" for "apples".
    respelled: tuple[Span, ...] = ()
    # The user's replacements. None means that they are drawn.
    choices: tuple[str, ...] | None = None


def resolve_slots(problem: Problem, kinds: Collection[Kind] | None = None) -> list[Slot]:
    """The problem's slots, in the order of the prompt. `kinds` chooses among found ones."""
    question = read_question(problem.prompt, notation_of(problem.prompt, problem.answer or ""))
    if problem.slots is None:
        slots = _of_kinds(_found_slots(question), kinds)
    else:
        slots = _named_slots(problem, question)
    return sorted(slots, key=lambda slot: min(slot.spans + slot.respelled))


def traceable_slots(problem: Problem, kinds: Collection[Kind] | None = None) -> list[Slot]:
    """The same, or an error for more than `trace` takes. It is raised before a model loads."""
    slots = resolve_slots(problem, kinds)
    if len(slots) > MAX_SLOTS:
        raise TemplateLensError(
            f"The prompt has {len(slots)} slots, but trace takes at most {MAX_SLOTS}, since each "
            "is a pass over the answer. Name fewer with --slot, or use classify.",
            reason="too many slots",
        )
    return slots


def fill_prompt(prompt: str, slots: Sequence[Slot], values: Sequence[str]) -> str:
    """The prompt with each slot's value in its places."""
    edits = []
    for slot, value in zip(slots, values, strict=True):
        edits += [(span, value) for span in slot.spans]
        for start, end in slot.respelled:
            edits.append(((start, end), _respelled(slot, prompt, prompt[start:end], value)))
    pieces, position = [], 0
    for (start, end), text in sorted(edits):
        pieces += [prompt[position:start], text]
        position = end
    return "".join(pieces) + prompt[position:]


def _respelled(slot: Slot, prompt: str, spelling: str, value: str) -> str:
    if slot.kind != "number":
        return respell(slot.text, spelling, value) or value
    notation = notation_of(prompt)
    number = parse_number(value, notation)
    if number is None:
        return value
    return spelling if value == slot.text else spell_like(number, spelling, notation)


def _take(spans: list[Span], claimed: set[int]) -> tuple[Span, ...]:
    """Those of the spans that no slot has yet. Their characters are added to `claimed`."""
    taken = []
    for span in spans:
        if claimed.isdisjoint(range(*span)):
            claimed.update(range(*span))
            taken.append(span)
    return tuple(taken)


def _found_slots(question: Question) -> list[Slot]:
    claimed, slots = set[int](), {}
    for found in find_slots(question):
        # For a noun of no known category, no replacement is known to make sense.
        is_strange = found.kind == "noun" and not category_of(singular(found.text.lower()))
        if is_strange or found.text in slots or not (spans := _take(found.spans, claimed)):
            continue
        spellings = [question.text[start:end] for start, end in spans]
        text = found.text if found.text in spellings else spellings[0]
        exact = tuple(span for span, word in zip(spans, spellings, strict=True) if word == text)
        respelled = tuple(sorted(set(spans) - set(exact)))
        name = _id_of(text, exact, question.places(text))
        slots[text] = Slot(name, text, found.kind, exact, respelled)
    if not slots:
        raise TemplateLensError(
            "No slot was found: the prompt has no amount, name, counted thing, or quoted or "
            "listed word. Name what to vary with --slot TEXT, or with slots={TEXT: None} in "
            "Python.",
            reason="no slot",
        )
    return list(slots.values())


def _of_kinds(slots: list[Slot], kinds: Collection[Kind] | None) -> list[Slot]:
    chosen = [slot for slot in slots if kinds is None or slot.kind in kinds]
    if not chosen:
        found = ", ".join(sorted({slot.kind for slot in slots}))
        raise TemplateLensError(
            f"No slot of the kind {' or '.join(kinds or ())} was found: the prompt has only "
            f"these: {found}. Add one of them to kinds, or leave kinds out.",
            reason="no slot",
        )
    return chosen


def _id_of(text: str, spans: tuple[Span, ...], everywhere: list[Span]) -> str:
    """The name that selects these places: "2#2" if the first "2" only numbers a list."""
    if len(spans) == 1 < len(everywhere) and spans[0] in everywhere:
        return f"{text}#{everywhere.index(spans[0]) + 1}"
    return text


def _named_slots(problem: Problem, question: Question) -> list[Slot]:
    named = problem.slots or {}
    places = {name: _locate(name, problem, question) for name in named}

    def precedence(name: str) -> tuple[int, int]:
        """The slot "New York" has its places before "York" does, and "4#2" before "4"."""
        text, spans = places[name]
        return -len(text), len(spans)

    claimed, slots = set[int](), []
    for name in sorted(named, key=precedence):
        text, spans = places[name][0], _take(places[name][1], claimed)
        if not spans:
            raise TemplateLensError(
                f"The slot {name!r} overlaps another slot wherever it stands in the prompt. "
                "Remove one of the two.",
                reason="bad slot",
            )
        choices = None if (given := named[name]) is None else tuple(given)
        if choices is not None and set(choices) == {text}:
            raise TemplateLensError(
                f"The slot {name!r} has no replacement but its own text, so it would not vary. "
                "Give it another.",
                reason="bad slot",
            )
        if choices is None:
            text, spans = _without_sign(text, spans, question.notation)
        slots.append(Slot(name, text, _kind_of(text, question), spans, choices=choices))
    return slots


def _locate(name: str, problem: Problem, question: Question) -> tuple[str, list[Span]]:
    """The text that a slot's name stands for, and its places."""
    text = name.strip()
    if spans := question.places(text):
        # The slot "4" is not in "3/4" or "4 500", unless it stands nowhere else.
        others = [own for own in (*question.numbers, *question.offered) if own.text != text]
        whole = [(a, b) for a, b in spans if not any(n.start <= a and b <= n.end for n in others)]
        return text, whole or spans
    numbered = _NUMBERED.fullmatch(text)
    if numbered is None or not (spans := question.places(numbered[1])):
        raise _absent(numbered[1] if numbered else text, problem)
    text, position = numbered[1], int(numbered[2])
    if not 1 <= position <= len(spans):
        times = "once" if len(spans) == 1 else f"{len(spans)} times"
        raise TemplateLensError(
            f"The slot {name!r} is not in the prompt, which has {text!r} {times}. Count from "
            f"{text + '#1'!r}.",
            reason="slot not in the prompt",
        )
    return text, [spans[position - 1]]


def _absent(text: str, problem: Problem) -> TemplateLensError:
    if text in problem.prompt:
        remedy = "It is only part of a longer word or number there; name the whole of it."
    elif other := re.search(re.escape(text), problem.prompt, re.IGNORECASE):
        remedy = f"Letter case counts, and the prompt has {other[0]!r}."
    elif occurrences(text, problem.prefix):
        remedy = "It is in the prefix, which is never varied; move that text to the prompt."
    else:
        remedy = "Spell it as the prompt does."
    return TemplateLensError(
        f"The slot {text!r} is not in the prompt. {remedy}", reason="slot not in the prompt"
    )


def _without_sign(
    text: str, spans: tuple[Span, ...], notation: Notation
) -> tuple[str, tuple[Span, ...]]:
    """Of "$5" or "20%", only the number is drawn anew."""
    amount = _SIGNED_AMOUNT.fullmatch(text)
    if amount is None or parse_number(amount[1], notation) is None:
        return text, spans
    return amount[1], tuple((at + amount.start(1), at + amount.end(1)) for at, _ in spans)


def _kind_of(text: str, question: Question) -> Kind:
    is_number = parse_number(text, question.notation) is not None
    if is_number and not text[0].isalpha():
        return "number"
    for found in find_slots(question):
        if found.text == text:
            return found.kind
    return "number" if is_number else _kind_of_word(text)


def _kind_of_word(text: str) -> Kind:
    """The kind of a word that the user named and the finder did not find."""
    word = text.lower()
    category = category_of(text) or category_of(singular(word))
    if category is not None and category.family in PROPER_FAMILIES:
        return "word"
    first = word.partition(" ")[0]
    is_rare = first.isalpha() and not lexicon.is_ordinary_word(first) and first not in NOT_PEOPLE
    if text.istitle() and len(first) > 1 and (is_rare or lexicon.is_first_name(first)):
        return "name"
    if category is not None:
        return "noun" if category.countable else "word"
    return "noun" if is_plural(word) and lexicon.is_noun(word) else "word"
