"""The user's grouping of slots and template wordings into levels, checked without a model."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, cycle, islice
from typing import NamedTuple, Protocol

from template_lens.errors import TemplateLensError
from template_lens.text.question import Span, occurrences

# One group for each level from 2 up: slot ids, or a mapping in which a slot id has None and
# template words have their other wordings.
Levels = Sequence[Sequence[str] | Mapping[str, Sequence[str] | None]]
PlainGroup = dict[str, list[str] | None]

_REASON = "bad levels"
_EXAMPLE = '[["18", "10"], {"will be": ["was"]}]'
_OCCURRENCE = re.compile(r"(.+)#([1-9][0-9]{0,8})", re.DOTALL)


class NamedSpans(Protocol):
    """A slot, before or after its values are drawn."""

    @property
    def id(self) -> str: ...
    @property
    def spans(self) -> tuple[Span, ...]: ...


class Wording(NamedTuple):
    """Template words that the user varies."""

    name: str
    others: tuple[str, ...]
    prompt_spans: tuple[Span, ...]
    answer_spans: tuple[Span, ...]

    def fills(self, original: str, variants: int) -> tuple[str, ...]:
        return (original, *islice(cycle(self.others), variants - 1))


class Group(NamedTuple):
    slots: tuple[str, ...]
    wordings: tuple[Wording, ...]


def parse_level(text: str) -> PlainGroup:
    """Read one `--level`: "18; 10" or "will be=was|is; +=-". A backslash escapes ; = and |."""
    group: PlainGroup = {}
    for item in filter(str.strip, _cut(text, ";")):
        name, *rest = _cut(item, "=")
        name = _unescape(name)
        if not name:
            raise _error(
                f"The level {text!r} has no text before an '='. Write TEXT=OTHER, and an equals "
                "sign in TEXT as '\\='."
            )
        if name in group:
            raise _error(f"The level {text!r} names {name!r} twice. Name it once.")
        group[name] = [_unescape(other) for other in _cut("=".join(rest), "|")] if rest else None
    return group


def _cut(text: str, separator: str) -> list[str]:
    pieces = [""]
    for unit in re.findall(r"\\[;=|\\]|.", text, re.DOTALL):
        if unit == separator:
            pieces.append("")
        else:
            pieces[-1] += unit
    return pieces


def _unescape(text: str) -> str:
    return re.sub(r"\\([;=|\\])", r"\1", text.strip())


def plain_levels(levels: Levels | None) -> list[PlainGroup] | None:
    """The grouping in one form that JSON can hold. This checks its shape."""
    if levels is None:
        return None
    if not _is_list(levels):
        raise _error(f"levels must be a list with one group for each level, such as {_EXAMPLE}.")
    groups = [_plain_group(group, number) for number, group in enumerate(levels, start=2)]
    for (low, first), (high, second) in combinations(enumerate(groups, start=2), 2):
        if shared := [name for name in first if name in second]:
            raise _error(f"{shared[0]!r} is on levels {low} and {high}. Put it on one of them.")
    return groups


def _plain_group(group: object, number: int) -> PlainGroup:
    if isinstance(group, Mapping):
        items = list(group.items())
    elif isinstance(group, list | tuple):
        items = [(name, None) for name in group]
    else:
        raise _error(
            f"Level {number} is {group!r}, not a group. Give each level as a list of slots or as a "
            f"dict, such as levels={_EXAMPLE}."
        )
    if not items:
        raise _error(f"Level {number} is empty. Name a slot or template words, or leave it out.")
    for name, others in items:
        if not _is_text(name):
            raise _error(f"Level {number} names {name!r}. Give each slot or wording as text.")
        if others is not None and not (_is_list(others) and others and all(map(_is_text, others))):
            raise _error(
                f"The other wordings of {name!r} are {others!r}. Give a list of one or more "
                "texts, none of them empty."
            )
    return {name: None if others is None else list(others) for name, others in items}


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def resolve_levels(
    levels: Levels | None, prompt: str, answer: str | None, slots: Sequence[NamedSpans]
) -> tuple[Group, ...]:
    """Find each group's slots and wordings. With no answer yet, a wording may still be absent."""
    ids = [slot.id for slot in slots]
    groups = []
    for number, group in enumerate(plain_levels(levels) or (), start=2):
        for name, others in group.items():
            _require_name(name, others, number, ids)
        wordings = [_find(name, others, prompt, answer) for name, others in group.items() if others]
        groups.append(Group(tuple(name for name in group if name in ids), tuple(wordings)))
    _refuse_overlaps([wording for group in groups for wording in group.wordings], slots)
    return tuple(groups)


def _require_name(name: str, others: list[str] | None, number: int, ids: Sequence[str]) -> None:
    if others is None and name not in ids:
        raise _error(
            f"Level {number} names {name!r}, which is not a slot. The slots are "
            f"{', '.join(map(repr, ids))}. Name one of them, or give other wordings for {name!r} "
            "if it is template."
        )
    if others is not None and name in ids:
        raise _error(
            f"Level {number} gives other wordings for {name!r}, which is a slot. Name it alone "
            "here, and give its replacements with the slots."
        )


def _find(name: str, others: Sequence[str], prompt: str, answer: str | None) -> Wording:
    """Every occurrence, or with "#2" the second, counting through the prompt and the answer."""
    found = _occurrences(name.strip(), prompt, answer or "")
    if not found and (match := _OCCURRENCE.fullmatch(name)):
        found = _occurrences(match[1].strip(), prompt, answer or "")[int(match[2]) - 1 :][:1]
    if not found and answer is not None:
        raise _error(
            f"The wording {name!r} is in neither the prompt nor the answer. Give whole words, "
            "spelled as they stand there."
        )
    return Wording(
        name,
        tuple(other.strip() for other in others),
        prompt_spans=tuple(span for in_answer, span in found if not in_answer),
        answer_spans=tuple(span for in_answer, span in found if in_answer),
    )


def _occurrences(text: str, prompt: str, answer: str) -> list[tuple[bool, Span]]:
    parts = ((False, prompt), (True, answer))
    return [(in_answer, span) for in_answer, part in parts for span in occurrences(text, part)]


def _refuse_overlaps(wordings: Sequence[Wording], slots: Sequence[NamedSpans]) -> None:
    for first, second in combinations(wordings, 2):
        if overlap(first.prompt_spans, second.prompt_spans) or overlap(
            first.answer_spans, second.answer_spans
        ):
            raise _error(
                f"The wordings {first.name!r} and {second.name!r} overlap. Shorten one, or name "
                f"one occurrence of it, as in {_first_of(second.name)!r}."
            )
    for wording in wordings:
        for slot in slots:
            if overlap(wording.prompt_spans, slot.spans):
                raise _error(
                    f"The wording {wording.name!r} overlaps the slot {slot.id!r}. Name only the "
                    "template words around the slot."
                )


def _first_of(name: str) -> str:
    return name if _OCCURRENCE.fullmatch(name) else f"{name}#1"


def overlap(first: Sequence[Span], second: Sequence[Span]) -> bool:
    return any(start < stop and begin < end for start, end in first for begin, stop in second)


def _error(message: str) -> TemplateLensError:
    return TemplateLensError(message, _REASON)
