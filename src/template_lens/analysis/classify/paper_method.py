"""The paper's classifier: Algorithm 1, with the fills of D.3.4."""

from collections.abc import Sequence

from template_lens.analysis.classify.loop import Draft
from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Row
from template_lens.analysis.reading.writing import write_words
from template_lens.results.settings import Settings
from template_lens.text.arithmetic.numbers import parse_number
from template_lens.text.carrying.decision import Decision


class PaperMethod:
    """A word whose score is above the threshold is content, and the model writes its fills."""

    def __init__(self, words: Sequence[str], readings: Readings, settings: Settings) -> None:
        self._words, self._readings, self._settings = words, readings, settings

    def draft(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Draft:
        word = self._words[len(decisions)]
        return Draft(Decision((word,) * len(rows)), [row.then(word).place for row in rows])

    def decide(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Decision:
        template, places, *_ = self.draft(rows, decisions)
        if self._readings.score(places, self._settings.score) <= self._settings.threshold:
            return template
        word = template.fills[0]
        starts = [row.place.end for row in rows[1:]]
        written = write_words(self._readings, starts, self._settings.word_rule)
        # A variant in which the model ends the text keeps the original word.
        fills = (word, *(fill or word for fill in written))
        return Decision(fills, "model", "recalled" if parse_number(word) is None else "computed")
