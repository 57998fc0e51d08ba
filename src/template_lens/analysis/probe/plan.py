"""All of a probe that needs no model, so that bad input is refused before one loads."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.results.records import ProbedWord, SlotValues
from template_lens.results.settings import Settings
from template_lens.text.arithmetic.numbers import parse_number
from template_lens.text.carrying.decision import Origin
from template_lens.text.problem import check_text
from template_lens.text.stencils.expressions import to_text
from template_lens.text.stencils.stencil import AlignedWord, Drawn, Stencil, as_stencil, draw
from template_lens.text.words import leading_space, word_spans

DEFAULT_VARIANTS = 100


@dataclass(frozen=True)
class ProbePlan:
    stencil: Stencil
    settings: Settings
    drawn: Drawn

    def words(self, scores: Sequence[float]) -> tuple[ProbedWord, ...]:
        words = self.drawn.answer_words
        spans = word_spans(word.fills[0] for word in words)
        return tuple(
            ProbedWord(
                text=word.fills[0],
                start=start,
                end=end,
                label="content" if word.hole else "template",
                score=score,
                fills=word.fills,
                origin=self._origin(word),
            )
            for word, (start, end), score in zip(words, spans, scores, strict=True)
        )

    def slots(self) -> tuple[SlotValues, ...]:
        words = self.drawn.prompt_words
        spans = word_spans(word.fills[0] for word in words)
        records = []
        for name, first in self.drawn.values[0].items():
            values = tuple(_written(each[name]) for each in self.drawn.values)
            places = tuple(
                (start + len(leading_space(word.fills[0])), end)
                for word, (start, end) in zip(words, spans, strict=True)
                if name in word.slots
            )
            kind = self._kind(name, first)
            records.append(
                SlotValues(id=name, text=values[0], kind=kind, spans=places, values=values)
            )
        return tuple(records)

    def notes(self) -> tuple[str, ...]:
        """What would make the scores mean less than they seem to."""
        notes, count, words = [], self.settings.variants, self.drawn.answer_words
        distinct = len({(self.drawn.prompt(at), self.drawn.answer(at)) for at in range(count)})
        if distinct < count:
            notes.append(
                f"Only {distinct:,} of the {count:,} variants differ; the rest repeat them."
            )
        if fixed := [word.fills[0] for word in words if word.hole and len(set(word.fills)) == 1]:
            listed = one_line(", ".join(dict.fromkeys(map(str.strip, fixed))), 80)
            notes.append(f"These content words are the same in every variant: {listed}.")
        in_prompt = {slot for word in self.drawn.prompt_words for slot in word.slots}
        if unseen := sorted({slot for word in words for slot in word.slots} - in_prompt):
            notes.append(
                f"The answer uses {', '.join(unseen)}, which the prompt does not show, so the "
                "model cannot predict its first use."
            )
        return tuple(notes)

    def _origin(self, word: AlignedWord) -> Origin | None:
        if not word.hole:
            return None
        pairs = zip(word.fills, self.drawn.values, strict=True)
        is_computed = any(
            parse_number(fill.strip()) is not None
            and all(fill.strip() != _written(values[slot]) for slot in word.slots)
            and any(isinstance(values[slot], int | float) for slot in word.slots)
            for fill, values in pairs
        )
        return "arithmetic" if is_computed else "slot"

    def _kind(self, name: str, value: Any) -> str:
        if isinstance(value, int | float):
            return "number"
        return "name" if self.stencil.slots[name] == {"kind": "name"} else "word"


def plan_probe(stencil: Stencil | str | os.PathLike[str], **options: Any) -> ProbePlan:
    """Check the stencil and the options, and draw the variants."""
    if options.get("variants") is None:
        options["variants"] = DEFAULT_VARIANTS
    settings = Settings.of(**options)
    if settings.system is not None:
        check_text(settings.system, "The system message")
    stencil = as_stencil(stencil)
    drawn = draw(stencil, settings.variants, settings.seed, settings.word_rule)
    if all(len(set(word.fills)) == 1 for word in (*drawn.prompt_words, *drawn.answer_words)):
        raise TemplateLensError(
            "Every variant of the stencil is the same text, so there is nothing to compare. "
            "Put a hole in the prompt, and give its slot at least two values."
        )
    for variant in range(settings.variants):
        if not drawn.prompt(variant).strip():
            raise TemplateLensError(
                f"The stencil's prompt is blank in variant {variant}. Remove the blank choice."
            )
        text = stencil.prefix + drawn.prompt(variant) + drawn.answer(variant)
        check_text(text, f"Variant {variant} of the stencil")
    return ProbePlan(stencil, settings, drawn)


def _written(value: Any) -> str:
    """A slot's value for the result. A record or a list is written out as its parts."""
    if isinstance(value, Mapping | tuple):
        return ", ".join(map(_written, value.values() if isinstance(value, Mapping) else value))
    return repr(value) if isinstance(value, float) else to_text(value)
