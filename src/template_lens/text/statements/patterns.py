"""What a problem relies on without stating it: a series' rule, a countdown, an overlap's size."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from template_lens.text.arithmetic.expressions import Chain, Expression
from template_lens.text.arithmetic.formula import ONE, ZERO, Operator, Tree, names
from template_lens.text.arithmetic.passage import Passage, word_name
from template_lens.text.arithmetic.solving import negated
from template_lens.text.english import maths as english
from template_lens.text.statements.findings import Findings
from template_lens.text.words import word_spans

# Fewer factors than this may count down by chance.
_SHORTEST_COUNTDOWN = 4
_RULES: tuple[Operator, ...] = ("-", "/")


def keep_patterns(
    question: Passage, slots: Mapping[int, str], chains: Sequence[Chain], findings: Findings
) -> None:
    """`slots` names the question's words that vary, and `chains` are the answer's."""
    text, final = "".join(question.words), findings.arithmetic.final
    ends = [end for _, end in word_spans(question.words)]
    for series in english.SERIES.finditer(text):
        words = (at for at, end in enumerate(ends) if series.start() < end <= series.end())
        terms: list[Tree] = []
        for at in words:
            if (value := question.value(at)) is not None:
                is_negative = "," in series[0] and question.text(at - 1) in ("-", "−")
                terms.append(negated(slots.get(at, value)) if is_negative else slots.get(at, value))
        _keep_rule(terms, findings)
    for side in (side for chain in chains for side in chain):
        _keep_countdowns(side, findings)
    for slot in slots.values() if len(final) == 1 and english.ASKS_FOR_OVERLAP.search(text) else ():
        findings.claim(word_name(final[0]), slot, "<", final)


def _keep_rule(terms: Sequence[Tree], findings: Findings) -> None:
    """Terms that step as the first two do go on doing so. Of another rule, no term may vary."""
    if len(terms) < 3:
        return
    for operator in _RULES:
        gaps: list[Tree] = [(operator, later, term) for term, later in pairwise(terms)]
        rule, *steps = gaps
        # One gap may be that of the dots.
        if sum(findings.claim(rule, step, "=", ()) for step in steps) >= max(len(steps) - 1, 1):
            whole: Tree = ("-", terms[-1], terms[0]) if operator == "-" else ZERO
            findings.claim(("mod", whole, rule), ZERO, "=", ())
            return
    findings.arithmetic.unread_slots.update(name for own in terms for name in names(own))


def _keep_countdowns(side: Expression, findings: Findings) -> None:
    """The factors of `8 × 7 × 6 × 5` stay one apart."""
    if not side.has("*"):
        return
    pairs = pairwise(map(word_name, side.numbers))
    values = findings.values
    for counts_down, group in groupby(pairs, lambda own: values[own[0]] - values[own[1]] == 1):
        run = list(group)
        for one, other in run if counts_down and len(run) >= _SHORTEST_COUNTDOWN - 1 else ():
            findings.claim(("-", one, other), ONE, "=", side.numbers)
