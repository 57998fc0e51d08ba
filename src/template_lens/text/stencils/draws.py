"""A stencil's slots, and seeded draws of their values that meet its conditions."""

import keyword
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.text.english.lexicon import common_words, names
from template_lens.text.stencils.expressions import Expression

COMMON_WORDS = 5_000
_FORMS = 'Use { min = 2, max = 40 }, { kind = "name" }, { kind = "word" } or { choices = [...] }.'
# Draws are given up by the work done, not by the clock, so that a seed always gives one result.
_WORK = 300_000
_WORK_PER_SUCCESS = 40_000
_REPEATS_BEFORE_REUSE = 50


@dataclass(frozen=True)
class Source:
    """Where one slot's values come from: whole numbers, a kind of word, or the user's choices."""

    numbers: tuple[int, int] | None = None
    kind: str | None = None
    choices: tuple[Any, ...] = ()


def read_slot(name: Any, spec: Any, owner: str) -> Source:
    place = f"Slot {name!r} of {owner}"
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise TemplateLensError(
            f"{place} cannot be named in a hole. Use letters, digits and _, start with a letter, "
            "and avoid Python's keywords."
        )
    if isinstance(spec, list | tuple):
        spec = {"choices": spec}
    keys = set(spec) if isinstance(spec, Mapping) else set()
    if keys == {"min", "max"}:
        return Source(numbers=_read_range(spec["min"], spec["max"], place))
    if keys == {"kind"} and spec["kind"] in ("name", "word"):
        return Source(kind=spec["kind"])
    if keys == {"choices"} and isinstance(spec["choices"], list | tuple):
        if not spec["choices"]:
            raise TemplateLensError(f"{place} has no choices. List at least one.")
        return Source(choices=tuple(_read_choice(choice, place) for choice in spec["choices"]))
    raise TemplateLensError(f"{place} cannot be {spec!r:.80}. {_FORMS}")


def _read_range(low: Any, high: Any, place: str) -> tuple[int, int]:
    if type(low) is not int or type(high) is not int:
        raise TemplateLensError(
            f"{place} needs whole numbers for min and max. For decimals, divide in the hole: "
            "{cents / 100:.2f}."
        )
    if low > high:
        raise TemplateLensError(f"{place} has min {low} above max {high}. Swap them.")
    return low, high


def _read_choice(choice: Any, place: str) -> Any:
    if isinstance(choice, Mapping):
        return {str(field): _read_choice(value, place) for field, value in choice.items()}
    if isinstance(choice, list | tuple):
        return tuple(_read_choice(item, place) for item in choice)
    if isinstance(choice, str | int) or (isinstance(choice, float) and math.isfinite(choice)):
        return choice
    raise TemplateLensError(
        f"{place} has the choice {choice!r:.60}. Use texts, finite numbers, lists or records."
    )


def draw_values(
    sources: Mapping[str, Source], conditions: Sequence[Expression], seed: int
) -> Iterator[dict[str, Any]]:
    """Values for every slot, without end. They repeat only once new ones are hard to find."""
    seen: set[str] = set()
    repeats = 0
    for values in _allowed(sources, conditions, random.Random(f"stencil {seed}")):
        key = repr(values)
        repeats = repeats + 1 if key in seen else 0
        if repeats == _REPEATS_BEFORE_REUSE:
            seen.clear()
        if key not in seen:
            seen.add(key)
            repeats = 0
            yield values


def _allowed(
    sources: Mapping[str, Source], conditions: Sequence[Expression], rng: random.Random
) -> Iterator[dict[str, Any]]:
    kinds = Counter(source.kind for source in sources.values() if source.kind)
    pools = {kind: names() if kind == "name" else common_words(COMMON_WORDS) for kind in kinds}
    for kind, count in kinds.items():
        if count > len(pools[kind]):
            raise TemplateLensError(f"There are only {len(pools[kind])} {kind}s. Use fewer slots.")
    failures: Counter[Expression] = Counter()
    successes = wasted = 0
    while wasted <= _WORK + successes * _WORK_PER_SUCCESS:
        # Two slots of one kind never get the same word.
        words = {kind: rng.sample(pools[kind], count) for kind, count in kinds.items()}
        values = {name: _pick(source, words, rng) for name, source in sources.items()}
        failed = next((each for each in conditions if not each.value(values)), None)
        if failed is None:
            successes += 1
            yield values
        else:
            failures[failed] += 1
            wasted += len(sources) + sum(condition.work for condition in conditions)
    # Conditions are tried in order, so the last that failed stopped what the others let through.
    culprit = max(failures, key=failures.__getitem__ if successes else list(conditions).index)
    raise TemplateLensError(
        f"{culprit.place}: it cannot be met{' often enough' if successes else ''}. {successes} of "
        f"{successes + failures.total():,} draws met every condition. Change the slots' ranges, "
        "or compute the value in a hole instead of drawing it."
    )


def _pick(source: Source, words: dict[str, list[str]], rng: random.Random) -> Any:
    if source.numbers:
        return rng.randint(*source.numbers)
    return words[source.kind].pop() if source.kind else rng.choice(source.choices)
