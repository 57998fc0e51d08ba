"""The one word-by-word loop, on which both methods and tracing run.

1. Draft the next words, each with a guess at its fills.
2. Decide all of them in the same passes, each from the drafted variants before it.
3. Keep the decisions up to the first that differs from its guess, and draft again from there.

A decision that is kept was made from variants that hold only kept decisions. So drafting changes
the speed and not the result, and drafts of one word are the plain loop.
"""

from collections.abc import Callable, Sequence

from template_lens.analysis.classify.drafting import Drafter, extend
from template_lens.analysis.reading.rows import VariantRow
from template_lens.text.carrying.decision import Decision


def run_loop(
    drafter: Drafter,
    rows: Sequence[VariantRow],
    advance: Callable[[int], None] = lambda words: None,
) -> list[Decision]:
    decisions: list[Decision] = []
    while len(decisions) < drafter.words:
        for guess, decision in drafter.decide_ahead(rows, decisions):
            decisions.append(decision)
            rows = extend(rows, decision)
            advance(1)
            if decision != guess:
                break
    return decisions
