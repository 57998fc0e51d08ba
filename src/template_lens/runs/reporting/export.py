"""A run's variants that have a checked solution, as a new data set."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.kinds import FORMAT, AnswerResult
from template_lens.runs.reporting.chains import doubts_checked
from template_lens.runs.reporting.solutions import Solved, solver_for
from template_lens.runs.reporting.unchecked import DAMAGED, NOT_RUN, REPEATED, Unchecked
from template_lens.runs.storing.folder import Outcome, RunFolder
from template_lens.runs.storing.records import Entry


@dataclass
class ExportCounts:
    """Variants are counted without the originals."""

    problems: int = 0
    problems_exported: int = 0
    problems_without_doubts: int = 0  # of those exported, the ones whose doubts were not checked
    variants_exported: int = 0
    variants_left_out: Counter[str] = field(default_factory=Counter)


def export_lines(folder: RunFolder, counts: ExportCounts) -> Iterator[str]:
    """The lines of the data set: each original, then its variants. `counts` fills as they go."""
    if (analysis := folder.manifest.analysis) in ("answers", "stress"):
        raise TemplateLensError(
            f"{folder.path} was run with --analysis {analysis}, so it has no variants to export. "
            "Export a run of --analysis vary, classify or trace."
        )
    ids = Counter(entry.id for entry in folder.entries())
    with progress.bar("Checking solutions", ids.total()) as advance:
        for outcome in folder.outcomes():
            entry = outcome.entry
            parent = entry.id if entry.id and ids[entry.id] == 1 else entry.name
            solved = _solve(outcome, folder.manifest.settings["variants"], counts)
            counts.problems += 1
            if len(solved) > 1 and isinstance(outcome.result, AnswerResult):
                counts.problems_exported += 1
                counts.problems_without_doubts += not doubts_checked(outcome.result)
                counts.variants_exported += len(solved) - 1
                for variant, solution in solved.items():
                    row = _row(entry, parent, outcome.result, variant, solution)
                    # ASCII, so that no reader takes a character of the text for a line break.
                    yield json.dumps(row) + "\n"
            advance(1)


def _solve(outcome: Outcome, variants: int, counts: ExportCounts) -> dict[int, Solved]:
    result = outcome.result
    if not isinstance(result, AnswerResult):
        is_damaged = outcome.failure is not None and outcome.failure.reason == "damaged result"
        counts.variants_left_out[DAMAGED if is_damaged else NOT_RUN] += variants - 1
        return {}
    try:
        solver = solver_for(result, outcome.entry.solution)
    except Unchecked as unchecked:
        counts.variants_left_out[str(unchecked)] += len(result.variants) - 1
        return {}
    solved: dict[int, Solved] = {}
    first_with: dict[str, int] = {}
    for variant, texts in enumerate(result.variants):
        try:
            if first_with.setdefault(texts.prompt, variant) < variant:
                raise Unchecked(REPEATED)
            solved[variant] = solver.of(variant)
        except Unchecked as unchecked:
            counts.variants_left_out[str(unchecked)] += 1
    return solved


def _row(
    entry: Entry, parent: str, result: AnswerResult, variant: int, solved: Solved
) -> dict[str, Any]:
    """Every row has the same keys and types, which loaders that infer a schema need."""
    return {
        "format": FORMAT,
        "kind": "variant",
        "id": f"{parent}-v{variant}" if variant else parent,
        "parent": parent if variant else None,
        "question": result.variants[variant].prompt,
        "solution": solved.solution,
        "chain": solved.chain,
        "substitutions": [
            {"slot": slot.id, "from": slot.text, "to": slot.values[variant]}
            for slot in result.slots
            if slot.values[variant] != slot.text
        ],
        "prefix": result.prefix,
        "system": result.settings.get("system") or entry.system or "",
    }
