"""Tables that the terminal and the page both draw, and those under an answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from template_lens.printable import counted, one_line
from template_lens.results import findings
from template_lens.results.kinds import AnswerResult, Result
from template_lens.views.common import captions
from template_lens.views.common.marks import MISS_MEANINGS
from template_lens.views.typesetting.prose import inline

# On a page, where the keys and the overview reach the rest.
MOST_ROWS = 30


class Drawn(NamedTuple):
    """A cell that is more than its text on a page."""

    text: str
    markup: Markup

    def __str__(self) -> str:
        return self.text


Row = Sequence[str | Drawn]


class Table(NamedTuple):
    title: str
    remark: str
    headers: Sequence[str]
    rows: Sequence[Row]
    # Marks the columns that align right, as in " rr".
    right: str = ""
    # How many rows were left out.
    more: int = 0
    # Sentences that stand under it.
    notes: Sequence[str] = ()

    def first(self, count: int) -> "Table":
        left_out = max(0, len(self.rows) - count)
        return self._replace(rows=self.rows[:count], more=self.more + left_out)


def to_word(text: str, word: int, variant: int = 0) -> Drawn:
    """A cell that leads to a word of the answer."""
    button = '<button type="button" class="tl-go" data-go="{}" data-variant="{}">{}</button>'
    return Drawn(text, Markup(button).format(word, variant, inline(text)))


def links(*each: tuple[str, str]) -> Drawn:
    """A cell of texts, each with the address of a page."""
    anchors = (Markup('<a href="{1}">{0}</a>').format(*link) for link in each)
    return Drawn(", ".join(text for text, _ in each), Markup(", ").join(anchors))


def misses(result: AnswerResult) -> Table:
    found = [at for at in findings.misses(result.words) if at.kind in findings.ERRORS]
    return _missed("Misses", result, found)


def rewordings(result: AnswerResult) -> Table:
    found = [at for at in findings.misses(result.words) if at.kind not in findings.ERRORS]
    return _missed("Rewordings", result, found)


def doubts(result: AnswerResult) -> Table:
    """A row for each word at which a doubt starts, the most far-reaching first."""
    reached: defaultdict[int, int] = defaultdict(int)
    for index, word in enumerate(result.words):
        if word.doubt:
            reached[index if word.doubt_from is None else word.doubt_from] += 1
    starts = sorted(reached, key=lambda start: -reached[start])
    rows = [
        (
            to_word(captions.in_context(result, start), start),
            captions.doubt(result, start),
            f"{reached[start]:,}",
        )
        for start in starts[:MOST_ROWS]
    ]
    remark = f"{counted(sum(reached.values()), 'word')}, counted as neither right nor wrong"
    headers = ("starts at", "why", "words")
    return Table("In doubt", remark, headers, rows, "  r", len(starts) - len(rows))


def varied(result: Result) -> Table:
    rows = [
        (captions.slot_name(result, slot.id), slot.kind, _replacements(slot.values[1:]), places)
        for slot in result.slots
        for places in [captions.places(slot)]
    ]
    return Table("Varied", captions.setup(result), ("slot", "kind", "replaced by", ""), rows)


def _replacements(values: Sequence[str], limit: int = 8) -> str:
    distinct = [one_line(value, 30) for value in dict.fromkeys(values)]
    separator = "; " if any("," in value for value in distinct) else ", "
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    return separator.join(distinct[:limit]) + more


def _missed(title: str, result: AnswerResult, found: Sequence[findings.MissAt]) -> Table:
    def rows() -> Iterator[Row]:
        for word, variant, kind in found[:MOST_ROWS]:
            where = to_word(captions.step(result, word, variant), word, variant)
            wanted, wrote = captions.wanted_and_written(result.words[word], variant)
            yield str(variant), where, wanted, wrote, kind

    kinds = sorted({at.kind for at in found})
    remark = "; ".join(f"{kind}: {MISS_MEANINGS[kind]}" for kind in kinds)
    headers = ("variant", "where", "wanted", "wrote", "")
    return Table(title, remark, headers, list(rows()), "r", max(0, len(found) - MOST_ROWS))
