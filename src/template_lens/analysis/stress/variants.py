"""The `variant` test: the model answers each varied question from the start."""

from template_lens.analysis.stress.original import Original
from template_lens.analysis.stress.plans import Plan, Plans
from template_lens.printable import counted


def plan_variants(original: Original, *, with_control: bool) -> Plans:
    """The control asks the original question, of a model that did not write the answer."""
    setup = original.setup
    asked = {setup.problem.prompt}
    trials, unchanged = [], 0
    for variant, values in enumerate(setup.values):
        if (prompt := setup.prompt(values)) in asked:
            continue
        asked.add(prompt)
        working = [decision.fills[variant] for decision in original.decisions]
        expected = original.expected(working)
        if original.is_value(expected):
            unchanged += 1
        else:
            trials.append(Plan("variant", prompt, "", expected, variant, None, working))
    has_control = with_control and trials and original.value is not None
    controls = [Plan("variant", setup.problem.prompt)] if has_control else []
    return Plans(trials, controls, _unchanged_notes(unchanged, len(trials)))


def _unchanged_notes(unchanged: int, changed: int) -> list[str]:
    if not unchanged:
        return []
    why = "reasoning could not be told from reciting"
    if changed:
        return [
            f"Not asked: {counted(unchanged, 'variant')} with the same final value, where {why}."
        ]
    return [
        f"No new question was asked: by the answer's formula no variant changes the final value, "
        f"so {why}. Vary a slot that the value depends on."
    ]
