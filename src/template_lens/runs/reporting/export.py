"""A run's variants that have a checked solution, as a new data set."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.kinds import FORMAT, AnswerResult
from template_lens.runs.reporting.solutions import Solved, Unchecked, solver_for
from template_lens.runs.storing.folder import Outcome, RunFolder
from template_lens.runs.storing.records import Entry

REPEATED = "the variant repeats another"
NOT_RUN = "the problem has no result"


@dataclass
class ExportCounts:
    """Variants are counted without the originals."""

    problems: int = 0
    problems_exported: int = 0
    variants_exported: int = 0
    variants_left_out: Counter[str] = field(default_factory=Counter)


def export_lines(folder: RunFolder, counts: ExportCounts) -> Iterator[str]:
    """The lines of the data set: each original, then its variants. `counts` fills as they go."""
    if folder.manifest.analysis == "answers":
        raise TemplateLensError(
            f"{folder.path} was run with --analysis answers, so it has no variants. Export a run "
            "of --analysis classify or trace."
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
                counts.variants_exported += len(solved) - 1
                for variant, solution in solved.items():
                    row = _row(entry, parent, outcome.result, variant, solution)
                    # ASCII, so that no reader takes a character of the text for a line break.
                    yield json.dumps(row) + "\n"
            advance(1)


def _solve(outcome: Outcome, variants: int, counts: ExportCounts) -> dict[int, Solved]:
    result = outcome.result
    if not isinstance(result, AnswerResult):
        counts.variants_left_out[NOT_RUN] += variants - 1
        return {}
    try:
        solver = solver_for(result, outcome.entry.solution)
    except Unchecked as unchecked:
        counts.variants_left_out[str(unchecked)] += len(result.variants) - 1
        return {}
    solved: dict[int, Solved] = {}
    prompts = [variant.prompt for variant in result.variants]
    for variant, prompt in enumerate(prompts):
        try:
            if prompts.index(prompt) < variant:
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
