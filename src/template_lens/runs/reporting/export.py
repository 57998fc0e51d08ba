"""The variants that `vary` vouches for, as a new data set."""

import json
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import counted
from template_lens.results.kinds import FORMAT, AnswerResult
from template_lens.runs.reporting.formulas import full_formulas
from template_lens.runs.storing.folder import Outcome, RunFolder
from template_lens.runs.storing.records import Entry
from template_lens.text.arithmetic.digits import Spelling
from template_lens.text.arithmetic.formula import compute, render, substitute
from template_lens.text.arithmetic.notation import Notation, notation_of
from template_lens.text.arithmetic.numbers import decimal_places, number_in
from template_lens.text.grading.grade import final_value, is_solved, read_solution, same_value
from template_lens.text.question import occurrences

NOT_RUN = "the problem has no result"
DAMAGED = "the result file is damaged"
NO_SOLUTION = "the data gives no solution"
CUT_OFF = "the answer is cut off"
UNSOLVED = "the answer does not reach the data's solution"
IN_DOUBT = "a word is in doubt"
NO_FINAL_VALUE = "the variant's answer states no final value"
REPEATED = "the variant repeats another"

_PLACES = 6
_MOST_PLACES = 40


@dataclass
class Tally:
    """What an export has written so far. Variants are counted without the originals."""

    problems: int = 0
    exported: int = 0
    has_nouns: bool = False
    variants_left_out: Counter[str] = field(default_factory=Counter)
    # A line of JSON for each problem that has no variant in the data set.
    problems_left_out: list[str] = field(default_factory=list)
    # The original's solution and the variant's, where both are numbers.
    solutions: list[tuple[Fraction, Fraction]] = field(default_factory=list)

    def report(self) -> str:
        total = self.exported + self.variants_left_out.total()
        lines = [
            f"Exported {self.exported:,} of {counted(total, 'variant')} "
            f"({self.exported / max(total, 1):.1%}), with the originals of "
            f"{self.problems - len(self.problems_left_out):,} of "
            f"{counted(self.problems, 'problem')}."
        ]
        lines += [f"{n:8,} left out: {why}" for why, n in self.variants_left_out.most_common()]
        lines += self._shift()
        if self.has_nouns:
            lines.append("Other nouns can read oddly. To keep them, run with --kinds number,name.")
        return "\n".join(lines)

    def _shift(self) -> Iterator[str]:
        """Larger numbers are harder, so a shift would pass for a gap."""
        if count := len(self.solutions):
            larger = sum(new > old for old, new in self.solutions) / count
            smaller = sum(new < old for old, new in self.solutions) / count
            ratios = [float(new / old) for old, new in self.solutions if old]
            median = f" The median ratio is {statistics.median(ratios):.2f}." if ratios else ""
            yield (
                f"The solution is larger than the original's in {larger:.1%}, and smaller in "
                f"{smaller:.1%}.{median}"
            )


def export_lines(folder: RunFolder, tally: Tally) -> Iterator[str]:
    """The lines of the data set: each original, then its variants. `tally` fills as they go."""
    if (analysis := folder.manifest.analysis) in ("answers", "stress"):
        raise TemplateLensError(
            f"{folder.path} was run with --analysis {analysis}, so it has no variants to export. "
            "Export a run of --analysis vary, classify or trace."
        )
    ids = Counter(entry.id for entry in folder.entries())
    with progress.bar("Exporting", ids.total()) as advance:
        for outcome in folder.checked_outcomes():
            entry = outcome.entry
            name = entry.id if entry.id and ids[entry.id] == 1 else entry.name
            yield from map(_line, _rows(outcome, name, folder.manifest.settings["variants"], tally))
            tally.problems += 1
            advance(1)


def _line(row: dict[str, Any]) -> str:
    # ASCII, so that no reader takes a character of the text for a line break.
    return json.dumps(row) + "\n"


def _rows(outcome: Outcome, name: str, variants: int, tally: Tally) -> list[dict[str, Any]]:
    entry, result = outcome.entry, outcome.result
    reason, detail = _objection(outcome) or ("", "")
    solutions: dict[int, str] = {}
    if not reason and isinstance(result, AnswerResult) and entry.solution is not None:
        prompts = [variant.prompt for variant in result.variants]
        for variant, solution in enumerate(_solutions(result, entry.solution)):
            if solution is None or prompts[variant] in prompts[:variant]:
                reason = NO_FINAL_VALUE if solution is None else REPEATED
                tally.variants_left_out[reason] += 1
            else:
                solutions[variant] = solution
    else:
        tally.variants_left_out[reason] += variants - 1
    if len(solutions) < 2 or 0 not in solutions or not isinstance(result, AnswerResult):
        fields = {"id": name, "line": entry.line, "reason": reason, "detail": detail}
        tally.problems_left_out.append(_line(fields | {"question": entry.prompt}))
        return []
    old, *others = (read_solution(solution).number for solution in solutions.values())
    tally.solutions += [(old, new) for new in others if old is not None and new is not None]
    tally.exported += len(others)
    tally.has_nouns |= any(slot.kind == "noun" for slot in result.slots)
    chains = _chains(result, old)
    return [
        _row(entry, name, result, variant, solution, chains[variant])
        for variant, solution in solutions.items()
    ]


def _objection(outcome: Outcome) -> tuple[str, str] | None:
    """Why no variant of a problem can be exported: a fixed phrase, and the particulars."""
    result, solution, failure = outcome.result, outcome.entry.solution, outcome.failure
    if not isinstance(result, AnswerResult):
        is_damaged = failure is not None and failure.reason == "damaged result"
        return DAMAGED if is_damaged else NOT_RUN, failure.message if failure else ""
    if solution is None:
        return NO_SOLUTION, ""
    if result.cut_off or result.unanalysed:
        return CUT_OFF, ""
    context = result.variants[0].context or ""
    if not (result.solved or is_solved(result.answer, solution, result.prompt, context)):
        return UNSOLVED, f"The solution is {solution}."
    for word in result.words:
        if word.doubt:
            passage = result.answer[max(word.start - 40, 0) : word.end]
            return f"{IN_DOUBT}: {word.doubt}", f"At the end of: {passage.strip()}"
    return None


def _solutions(result: AnswerResult, solution: str) -> Iterator[str | None]:
    """What each variant's answer has where the original's has the solution."""
    notation, wanted = notation_of(result.prompt, result.answer), read_solution(solution).number
    is_decimal = wanted is not None and not set("/\\") & set(solution)
    context = result.variants[0].context or ""
    final = final_value(result.answer, result.prompt, context)
    if final and not (final.number == wanted is not None or same_value(final.text, solution)):
        final = None
    places = occurrences(solution.lower(), result.answer.lower())
    start, end = (final.start, final.end) if final else max(places, default=(0, 0))
    words = [word for word in result.words if word.start < end and start < word.end]
    texts = ["".join(fills).strip() for fills in zip(*(word.fills for word in words), strict=True)]
    is_plain = is_decimal and final and number_in(texts[0], notation) == wanted
    for index, variant in enumerate(result.variants):
        answer = variant.answer or ""
        if is_plain and (number := number_in(texts[index], notation)) is not None:
            yield _as_decimal(number)
        elif final and (own := final_value(answer, variant.prompt, context)):
            yield _as_decimal(own.number) if is_decimal and own.number is not None else own.text
        else:
            text = texts[index] if len(set(texts)) > 1 else solution
            yield text if is_solved(answer, text, variant.prompt, context) else None


def _as_decimal(value: Fraction) -> str:
    """Exact if the decimal ends, and otherwise to six places, or six digits if it is tiny."""
    zeros = len(str(int(1 / abs(value)))) - 1 if 0 < abs(value) < 0.001 else 0
    places = _MOST_PLACES if 10**_MOST_PLACES % value.denominator == 0 else _PLACES + zeros
    digits = Spelling(".").write(abs(value), places).rstrip("0").rstrip(".")
    return "-" + digits if value < 0 else digits


def _chains(result: AnswerResult, solution: Fraction | None) -> list[str]:
    """Each variant's arithmetic, as "(14 + 23) * 2", or "" where no one formula is the solution."""
    notation = notation_of(result.prompt, result.answer)
    rows = [
        {f"s{at}": slot.values[variant] for at, slot in enumerate(result.slots)}
        for variant in range(len(result.variants))
    ]
    original = {name: number_in(text, notation) for name, text in rows[0].items()}
    for index, tree in reversed(full_formulas(result).items()):
        word = result.words[index]
        values = number_in(word.text, notation), compute(tree, original)
        if word.role == "computed" and solution in values:
            operands = ({name: _operand(row[name], notation) for name in row} for row in rows)
            return [render(substitute(tree, own.__getitem__)) for own in operands]
    return [""] * len(rows)


def _operand(text: str, notation: Notation) -> str:
    value = number_in(text, notation)
    if value is None:
        return repr(text)
    places = decimal_places(text, notation)
    return Spelling(".").write(value, places) if places and value > 0 else render(value)


def _row(
    entry: Entry, parent: str, result: AnswerResult, variant: int, solution: str, chain: str
) -> dict[str, Any]:
    """Every row has the same keys and types, which loaders that infer a schema need."""
    return {
        "format": FORMAT,
        "kind": "variant",
        "id": f"{parent}-v{variant}" if variant else parent,
        "parent": parent if variant else None,
        "question": result.variants[variant].prompt,
        "solution": solution,
        "worked": result.variants[variant].answer,
        "chain": chain,
        "substitutions": [
            {"slot": slot.id, "from": slot.text, "to": slot.values[variant]}
            for slot in result.slots
            if slot.values[variant] != slot.text
        ],
        "prefix": result.prefix,
        "system": result.settings.get("system") or entry.system or "",
    }
