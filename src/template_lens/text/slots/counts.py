"""A number that counts things which the prompt also lists: "80, 90 and 70 on her 3 tests".

No other number could take its place, since the list would stay as long.
"""

import re
from collections.abc import Collection, Sequence

from template_lens.text import other_languages
from template_lens.text.arithmetic.numbers import Number
from template_lens.text.english import listing

_MOST_LISTED = 12
_AND = "|".join((listing.AND, "&", *other_languages.AND))
# Between two numbers of a list: a unit, then a comma or "and", then a sign.
_BETWEEN = re.compile(rf"\$?((?: ?[^\s\d,.$]+)??)\$?(?:,? (?:{_AND}) |[,;] ?|[、，和])[\\$€£]*")
_ENGLISH_JOINT = re.compile(rf",? {listing.AND} |[,;] ")
_ANY_JOINT = re.compile(rf",? (?:{_AND}) (?=\S)|[,;] ")
_OPENS_A_LIST = re.compile(r"(?:[ -][^\W\d_]+){1,4}?( ?[:(—–]| -|,) ?")
_LIST_END = re.compile(r"[.?!)](?!\d)| [-–] |—|\n|$")


def listed_counts(numbers: Sequence[Number], names: Collection[str], prompt: str) -> set[Number]:
    runs = _runs(numbers, prompt)
    in_a_run = {number for run in runs for number in run}
    lengths = {len(run) for run in runs}
    return {
        number
        for number in numbers
        if number.value.denominator == 1
        and 1 < number.value <= _MOST_LISTED
        and number not in in_a_run
        and listing.may_count(number, prompt)
        and (
            number.value in lengths
            or _is_spelled_out_after(number, prompt)
            or listing.counts_what_is_named(number, names, prompt)
        )
    }


def _runs(numbers: Sequence[Number], prompt: str) -> list[list[Number]]:
    """The lists of numbers that have one unit, or none: "5 kg, 7 kg and 9 kg"."""
    runs: list[list[Number]] = []
    for number in numbers:
        between = runs and _BETWEEN.fullmatch(prompt, runs[-1][-1].end, number.start)
        if between and prompt.startswith(between[1], number.end):
            runs[-1].append(number)
        else:
            runs.append([number])
    return [run for run in runs if len(run) > 1]


def _is_spelled_out_after(number: Number, prompt: str) -> bool:
    """As in "3 pets: a dog, a cat and a fish" and "2 friends, Mia and Joe"."""
    opening = _OPENS_A_LIST.match(prompt, number.end)
    if opening is None:
        return False
    end = _LIST_END.search(prompt, opening.end())
    text = prompt[opening.end() : end.start() if end else None]
    # Other languages' words for "and" include "a".
    items = (_ENGLISH_JOINT if f" {listing.AND} " in text else _ANY_JOINT).split(text)
    if opening[1] != ",":
        return len(items) == number.value
    # After a comma the sentence may just go on, so the items must be names or short.
    *first, last = items[: int(number.value)]
    is_closed = re.search(rf" (?:{_AND}) {re.escape(last)}", text)
    return (
        len(first) + 1 == number.value
        and bool(is_closed)
        and all(item.count(" ") < 2 and not re.search(r"\d", item) for item in first)
    )
