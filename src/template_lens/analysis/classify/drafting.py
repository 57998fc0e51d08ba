"""Guessing the coming words' fills, so that many words are read in one pass.

Nothing here changes a result: it sets how far a draft goes, and what it guesses.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from template_lens.analysis.classify.decider import Decider, WordChoice
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Needs, along_with, joined
from template_lens.analysis.reading.rows import VariantRow
from template_lens.text.carrying.decision import Decision

_TOKENS_PER_WORD = 1.3
_TOKENS_THAT_DOUBLE_A_PASS = 1000
# Where a pass costs as much as this many tokens, drafts have one length.
_COSTLY_PASS = 200
# That length, in the costs of a pass. A surprise wastes the rest of its draft, so more is worse.
_PASS_COSTS_PER_DRAFT = 4
# The rate of surprises starts as if this many had been seen in this many words.
_ASSUMED_SURPRISES, _ASSUMED_WORDS = 0.2, 100
# The cache is cleared of discarded drafts once they hold this share of the words before them.
_MOST_DISCARDED = 0.25

# What will be saved of a word, given its index, its decision and the rows that end with it.
Watch = Callable[[int, Decision, Sequence[VariantRow]], Needs]


def extend(rows: Sequence[VariantRow], decision: Decision) -> list[VariantRow]:
    return [row.then(fill) for row, fill in zip(rows, decision.fills, strict=True)]


class _Drafted(NamedTuple):
    choice: WordChoice
    guess: Decision
    risk: float
    watched: Needs


class Drafter:
    def __init__(
        self,
        method: Decider,
        measurements: Measurements,
        watch: Watch = lambda index, decision, rows: Needs(),
        *,
        words: int | None = None,
        window: int | None = None,
        forget: Callable[[Sequence[VariantRow]], None] = lambda rows: None,
    ) -> None:
        """Drafts the first `words` words, at most `window` at a time.

        `forget` drops from the reader's cache what does not lead to some rows.
        """
        self.words = words or len(method.words)
        self._method, self._measurements, self._watch = method, measurements, watch
        self._window, self._forget = window, forget
        self._odds = _Odds()
        # How each word was decided in the last draft that held it, which is the best guess.
        self._earlier: dict[int, Decision] = {}
        self._discarded = 0

    def decide_ahead(
        self, rows: Sequence[VariantRow], decided: Sequence[Decision]
    ) -> list[tuple[Decision, Decision]]:
        """For each of the next words: its guess, and its decision if all earlier guesses hold."""
        if self._discarded > _MOST_DISCARDED * len(decided):
            self._forget(rows)
            self._discarded = 0
        draft = self._draft(rows, decided)
        # The last word may have changed since it was drafted.
        watched = [self._watch(len(decided) - 1, decided[-1], rows)] if decided else []
        watched += [word.watched for word in draft]
        decide = self._measurements.together(word.choice.decide for word in draft)
        found = self._measurements.run(along_with(joined(watched), decide))
        self._earlier.update(enumerate(found, len(decided)))
        self._learn(draft, found)
        return [(word.guess, decision) for word, decision in zip(draft, found, strict=True)]

    def _draft(self, rows: Sequence[VariantRow], decided: Sequence[Decision]) -> list[_Drafted]:
        decisions, risk = list(decided), 0.0
        draft: list[_Drafted] = []
        longest = self._window or self._measurements.most_columns(len(rows))
        most = min(self.words - len(decided), longest)
        for index in range(len(decided), len(decided) + most):
            choice = self._method.choice(rows, decisions)
            guess, own_risk = _guess(choice, self._earlier.get(index))
            rows = extend(rows, guess)
            decisions.append(guess)
            draft.append(_Drafted(choice, guess, own_risk, self._watch(index, guess, rows)))
            risk += own_risk * self._odds.foresight + self._odds.unforeseen_rate
            if self._is_long_enough(rows, len(draft), most, risk):
                break
        return draft

    def _learn(self, draft: Sequence[_Drafted], found: Sequence[Decision]) -> None:
        for kept, (word, decision) in enumerate(zip(draft, found, strict=True)):
            surprised = decision.fills != word.guess.fills
            self._odds.note(word.risk, surprised=surprised)
            if decision != word.guess:
                self._discarded += surprised * (len(draft) - kept)
                return

    def _is_long_enough(
        self, rows: Sequence[VariantRow], drafted: int, most: int, risk: float
    ) -> bool:
        """Whether the words that a surprise would waste cost more than another pass."""
        schedule, per_word = self._measurements.reader.schedule, _TOKENS_PER_WORD * len(rows)
        if schedule.pass_cost >= _COSTLY_PASS:
            tokens = min(schedule.pass_tokens, _PASS_COSTS_PER_DRAFT * schedule.pass_cost)
            return drafted * per_word >= tokens
        # A pass reads the keys of everything before it, so it costs more deep in a long text.
        depth = 1 + rows[0].place.end.depth / _TOKENS_THAT_DOUBLE_A_PASS
        words_per_pass = schedule.pass_cost * depth / per_word
        # Going on saves a pass only if it reaches the end, or as far again.
        usual = words_per_pass / math.sqrt(self._odds.unforeseen_rate)
        further = min(most - drafted, max(drafted, usual))
        return min(risk, 1) * further > words_per_pass * (1 + (risk < 0.5))


def _guess(choice: WordChoice, earlier: Decision | None) -> tuple[Decision, float]:
    """A word's likeliest decision, and the foreseeable chance that it will be another."""
    likeliest, *others = choice.proposals
    if earlier is not None:
        if earlier.origin is not None and earlier.tree is None:
            return earlier, 0.0
        for proposal in choice.proposals:
            if proposal.decision.tree == earlier.tree:
                return proposal.decision, 0.0
    margin = likeliest.prior - others[0].prior if others else math.inf
    return likeliest.decision, 1 / (1 + math.exp(min(margin + 1.0, 50)))


@dataclass
class _Odds:
    """How often the guesses have been wrong so far."""

    words: float = _ASSUMED_WORDS
    unforeseen: float = _ASSUMED_SURPRISES
    foreseen: float = 1.0
    foretold: float = 1.0

    def note(self, risk: float, *, surprised: bool) -> None:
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
        """What a guess's own risk must be multiplied by to match what happened."""
        return self.foreseen / self.foretold
