"""A trace's levels, ready to draw: their names, their links, and the nested template."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from template_lens.printable import one_line
from template_lens.results.kinds import Trace
from template_lens.results.records import Level, Matrix, TracedWord, leading_space
from template_lens.views.common.captions import slot_name
from template_lens.views.common.marks import HOLE
from template_lens.views.typesetting.spans import Span

MATRIX_MEANING = (
    "The matrix shows direct dependence only, as measured on the model: one level is replaced and "
    "every other word is held. 1: the row's words are then lost; 0: they are not; -: not measured."
)


def level_name(trace: Trace, level: Level) -> str:
    if level.number == 1:
        return "template"
    slots = (slot_name(trace, slot) for slot in level.slots)
    return one_line(" & ".join([*slots, *(f'"{each}"' for each in level.wordings)])) or "no slot"


def slot_level(trace: Trace, slot_id: str) -> int | None:
    """The level at which the slot enters: the first of the smallest that hold it."""
    holders = [level for level in trace.levels if slot_id in level.slots]
    return min(holders, key=lambda level: len(level.slots)).number if holders else None


def links(trace: Trace) -> list[tuple[int, int]]:
    """(s, k) wherever a word of level k comes from an earlier word, or a slot, of level s."""
    found: set[tuple[int | None, int]] = set()
    for word in trace.words:
        sources = [trace.words[source.word] for source in word.sources]
        direct = set(word.slots).difference(*(source.slots for source in sources))
        found.update((source.level, word.level) for source in sources)
        found.update((slot_level(trace, slot), word.level) for slot in direct)
    return sorted((source, target) for source, target in found if source and source < target)


def sparsity(matrix: Matrix) -> str:
    triangle = [entry for k, row in enumerate(matrix.depends) for entry in row[: k + 1]]
    zeros, unmeasured = triangle.count(0), triangle.count(None)
    measured = len(triangle) - unmeasured
    if not measured:
        return "No entry of the matrix was measured."
    return (
        f"Sparsity {zeros / measured:.0%}, against 0% for the full triangle: "
        f"{zeros} of {measured} measured entries are 0 (the triangle has {len(triangle)})."
    )


@dataclass(frozen=True)
class Nest:
    """A template of one level, and what fills each of its holes."""

    name: str
    level: int
    parts: tuple[Span, ...]
    holes: tuple["Nest", ...]

    def below(self, depth: int = 0) -> Iterator[tuple[int, "Nest"]]:
        """Every hole under this one with its depth, in reading order."""
        for hole in self.holes:
            yield depth, hole
            yield from hole.below(depth + 1)


def nested_template(trace: Trace) -> Nest:
    """Table 1: each run of words above a level is a hole, which is in turn a template."""
    return _nest(trace.words, 1, ())


def _nest(words: Sequence[TracedWord], level: int, path: tuple[int, ...]) -> Nest:
    parts: list[Span] = []
    holes: dict[tuple[object, ...], Nest] = {}
    for is_hole, group in groupby(words, key=lambda word: word.level > level):
        run = list(group)
        text = "".join(word.text for word in run)
        if not is_hole:
            parts.append(Span(text))
            continue
        key = (text.strip(), *((word.level, *map(str.strip, word.fills)) for word in run))
        if key not in holes:
            holes[key] = _nest(run, min(word.level for word in run), (*path, len(holes) + 1))
        hole = holes[key]
        parts += [Span(leading_space(text)), Span(hole.name, HOLE)]
    if path:
        parts[0] = parts[0]._replace(text=parts[0].text.lstrip())
    name = f"<{'.'.join(map(str, path))}>"
    return Nest(name, level, tuple(part for part in parts if part.text), tuple(holes.values()))
