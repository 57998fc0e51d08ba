"""What a trace adds under its answer, in the terminal, on the page and in the figure."""

from collections.abc import Iterator

from template_lens.printable import one_line
from template_lens.results.findings import CHECKED_ROLES, accuracy
from template_lens.results.kinds import Trace
from template_lens.results.records import TracedWord
from template_lens.views.common import captions
from template_lens.views.common.tables import Row, Table, to_word


def dependencies(trace: Trace) -> Table:
    content = [(at, word) for at, word in enumerate(trace.words) if word.label == "content"]
    strengths = [each for _, word in content for each in word.slot_strengths.values()]
    scale = "in brackets, from 0 to 1" if None not in strengths else captions.NOT_MEASURED
    remark = f"how far each slot or word moves the model is {scale}"
    headers = ("#", "word", "role", "depends on", "through", "model follows", "right")
    rows = [_row(trace, index, word) for index, word in content]
    return Table("Dependencies", remark, headers, rows, "r     r")


def accuracy_by_role(trace: Trace) -> Table:
    tallies = {role: accuracy(trace.words, role) for role in CHECKED_ROLES}
    rows = [(role, str(tally.varied), str(tally.original)) for role, tally in tallies.items()]
    remark = "teacher-forced: each is written after the variant's own earlier words"
    return Table("Words right", remark, ("", "variants", "original"), rows)


def flags(trace: Trace) -> Iterator[str]:
    """What is odd about the answer itself."""
    for index in trace.false_arithmetic:
        yield f'False arithmetic at word {index}: "{captions.in_context(trace, index)}"'
    if trace.unused_slots:
        names = ", ".join(captions.slot_name(trace, slot) for slot in trace.unused_slots)
        yield f"No word of the answer changes with: {names}"


def _row(trace: Trace, index: int, word: TracedWord) -> Row:
    names = {slot: captions.slot_name(trace, slot) for slot in word.slots}
    slots = (_with_strength(names[slot], word.slot_strengths.get(slot)) for slot in word.slots)
    sources = (
        _with_strength(
            f"{one_line(trace.words[source.word].text)} at #{source.word}", source.strength
        )
        for source in word.sources
    )
    followed = ", ".join(captions.slot_name(trace, slot) for slot in word.slots_followed or ())
    return (
        str(index),
        to_word(one_line(word.text), index),
        word.role,
        ", ".join(slots),
        ", ".join(sources),
        "untested" if word.slots_followed is None else followed or "none",
        "in doubt" if word.doubt else captions.times_right(word),
    )


def _with_strength(name: str, strength: float | None) -> str:
    return name if strength is None else f"{name} ({strength:.2f})"
