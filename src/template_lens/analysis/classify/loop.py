"""The one word-by-word loop, on which both methods and tracing run.

1. Draft the next words with their likeliest fills, and read them all in one pass.
2. Decide each word in turn, from the variants as they stand before it.
3. At the first decision that differs from the draft, draft again from there.

A decision never looks at the draft, which only fetches early what the decision will read. So the
window changes the speed and not the result, and a window of one word is the plain loop.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Place, Row
from template_lens.models.reader import Node
from template_lens.text.carrying.decision import Decision

# A forward pass costs about as much as this many more words in it.
_WORDS_PER_PASS = 3.0
_TOKENS_THAT_DOUBLE_A_PASS = 1000
# The rate of surprises starts as if this many had been seen in this many words.
_ASSUMED_SURPRISES, _ASSUMED_WORDS = 0.2, 100


class Draft(NamedTuple):
    decision: Decision
    places: Sequence[Place] = ()  # to be scored
    nodes: Sequence[Node] = ()  # to be read
    risk: float = 0.0  # the foreseeable chance that the decision will differ


class Method(Protocol):
    """Both are given the rows before a word, and the decisions that made them."""

    def draft(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Draft: ...

    def decide(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Decision: ...


@dataclass
class _Odds:
    """How often the drafts have been wrong so far."""

    words: float = _ASSUMED_WORDS
    unforeseen: float = _ASSUMED_SURPRISES
    foreseen: float = 1.0
    foretold: float = 1.0

    def note(self, risk: float, surprised: bool) -> None:
        share = min(4 * risk, 1)
        self.words += 1
        self.foretold += risk
        self.foreseen += surprised * share
        self.unforeseen += surprised * (1 - share)

    @property
    def unforeseen_rate(self) -> float:
        return self.unforeseen / self.words

    @property
    def foresight(self) -> float:
        """What a draft's own risk must be multiplied by to match what happened."""
        return self.foreseen / self.foretold


def run_loop(
    method: Method,
    readings: Readings,
    rows: Sequence[Row],
    words: int,
    *,
    window: int | None = None,
    on_word: Callable[[int, Sequence[Row], Sequence[Row], Decision], None],
) -> list[Decision]:
    """Decide the first `words` words.

    `on_word` gets each word's index, the rows before and after it, and its decision.
    """
    longest = window or readings.window(len(rows))
    decisions: list[Decision] = []
    drafts: deque[Draft] = deque()
    odds = _Odds()
    for index in range(words):
        if not drafts:
            drafts = _draft(method, rows, decisions, min(words - index, longest), odds)
            readings.clear(but=[node for draft in drafts for node in _nodes(readings, draft)])
            readings.fetch(
                (place for draft in drafts for place in draft.places),
                (node for draft in drafts for node in draft.nodes),
            )
        draft, decision = drafts.popleft(), method.decide(rows, decisions)
        before, rows = rows, _extend(rows, decision)
        decisions.append(decision)
        on_word(index, before, rows, decision)
        surprised = decision.fills != draft.decision.fills
        odds.note(draft.risk, surprised)
        if surprised:
            drafts.clear()
    return decisions


def _draft(
    method: Method, rows: Sequence[Row], decided: list[Decision], most: int, odds: _Odds
) -> deque[Draft]:
    """Draft until the words that a surprise would waste cost more than another pass."""
    drafts: deque[Draft] = deque()
    decisions = list(decided)
    risk, rate = 0.0, odds.unforeseen_rate
    # A pass reads the keys of everything before it, so it costs more deep in a long text.
    words_per_pass = _WORDS_PER_PASS * (1 + rows[0].place.end.depth / _TOKENS_THAT_DOUBLE_A_PASS)
    while len(drafts) < most:
        drafts.append(draft := method.draft(rows, decisions))
        decisions.append(draft.decision)
        rows = _extend(rows, draft.decision)
        risk += draft.risk * odds.foresight + rate
        # Going on saves a pass only if it reaches the end, or as far again.
        further = min(most - len(drafts), max(len(drafts), words_per_pass / rate**0.5))
        if min(risk, 1) * further > words_per_pass * (1 + (risk < 0.5)):
            break
    return drafts


def _extend(rows: Sequence[Row], decision: Decision) -> list[Row]:
    return [row.then(fill) for row, fill in zip(rows, decision.fills, strict=True)]


def _nodes(readings: Readings, draft: Draft) -> list[Node]:
    return [*map(readings.node, draft.places), *draft.nodes]
