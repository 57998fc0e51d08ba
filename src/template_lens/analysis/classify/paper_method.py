"""The paper's classifier: Algorithm 1, with the fills of D.3.4."""

from collections.abc import Sequence

from template_lens.analysis.classify.decider import WordChoice
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Inquiry, Needs
from template_lens.analysis.reading.rows import VariantRow
from template_lens.analysis.reading.writing import write_word
from template_lens.results.settings import Settings
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import parse_number
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.proposals import Proposal


class PaperMethod:
    """A word whose score is above the threshold is content, and the model writes its fills."""

    def __init__(
        self,
        words: Sequence[str],
        measurements: Measurements,
        settings: Settings,
        notation: Notation,
    ) -> None:
        self.words = words
        self._measurements, self._settings, self._notation = measurements, settings, notation

    def choice(self, rows: Sequence[VariantRow], decisions: Sequence[Decision]) -> WordChoice:
        template = Decision((self.words[len(decisions)],) * len(rows))
        return WordChoice([Proposal(template, 0.0)], self._decide(rows, template))

    def _decide(self, rows: Sequence[VariantRow], template: Decision) -> Inquiry[Decision]:
        word, measurements, rule = template.fills[0], self._measurements, self._settings.word_rule
        column = measurements.column(row.then(word).place for row in rows)
        starts = [row.place.end for row in rows[1:]]
        yield Needs(scores=[column], greedy=starts)
        if measurements.score(column) <= self._settings.threshold:
            return template
        written = yield from measurements.together(
            write_word(measurements, start, rule, notation=self._notation) for start in starts
        )
        # A variant in which the model ends the text keeps the original word.
        fills = (word, *(fill or word for fill in written))
        is_number = parse_number(word, self._notation) is not None
        return Decision(fills, "model", "computed" if is_number else "recalled")
