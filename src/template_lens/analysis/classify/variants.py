"""An answer's variants as one model reads them: their tokens, and where each word stands."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.measurements import Measurements, scoring_of
from template_lens.analysis.reading.rows import Place, place_words
from template_lens.models.backend import Backend
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.carrying.decision import Decision


class Reading:
    """One model's reading of one answer, whatever its variants are."""

    def __init__(
        self, model: Backend, settings: Settings, prefix: str, answer: Answer, notation: Notation
    ) -> None:
        self.model, self.settings, self.answer, self.notation = model, settings, answer, notation
        self.measurements = Measurements(model, scoring_of(model, settings))
        self.reader = self.measurements.reader
        # From a prompt to the text that the answer follows.
        self.context = cache(
            partial(context_of, model, prefix=prefix, settings=settings, answer=answer)
        )


class Placed(NamedTuple):
    """One word in each variant."""

    number: int
    decision: Decision
    places: Sequence[Place]
    next_places: Sequence[Place]  # of the next word; of the last word, its own
    following: str  # the next word in variant 0


class Variants:
    """Each prompt with its fills, tokenized as one text. The first is the original."""

    def __init__(
        self, reading: Reading, prompts: Sequence[str], decisions: Sequence[Decision]
    ) -> None:
        self.reading, self.prompts, self.decisions = reading, prompts, decisions
        self.contexts = [reading.context(prompt) for prompt in prompts]
        answers = zip(*(decision.fills for decision in decisions), strict=True)
        rows = [
            place_words(reading.model.tokenizer, reading.reader.root, context, words)
            for context, words in zip(self.contexts, answers, strict=True)
        ]
        self.token_ids = [ids for ids, _ in rows]
        columns = list(zip(*(places for _, places in rows), strict=True))
        next_columns = [*columns[1:], columns[-1]]
        following = [*(decision.fills[0] for decision in decisions[1:]), ""]
        self.words = [
            *map(Placed, range(len(columns)), decisions, columns, next_columns, following)
        ]
        # The first original is the whole one. Later ones may stop short.
        reading.reader.finished_length = reading.reader.finished_length or len(self.token_ids[0])

    def filled_with(self, decisions: Sequence[Decision]) -> "Variants":
        return Variants(self.reading, self.prompts, decisions)

    def require_room(self) -> None:
        self.reading.model.require_room(max(map(len, self.token_ids)))

    def forget_others(self) -> None:
        """Let the reader forget every text but these."""
        self.reading.reader.keep([place.end for place in self.words[-1].places])
