"""What a problem relies on without stating it: a series' rule, a countdown, an overlap's size."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from template_lens.text.algebra.system import Step
from template_lens.text.arithmetic.formula import ONE, ZERO, Operator, Tree, names
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.arithmetic.solving import negated
from template_lens.text.english import maths as english
from template_lens.text.statements.findings import Findings
from template_lens.text.words import word_spans

_JOINT = re.compile(
    r"(?:[$ ]|\\[()])*(?:(?P<times>\*|×|·|\\cdot|\\times)|,|,? ?and)(?:[$ -]|\\[()])*"
)
_RULES: tuple[Operator, ...] = ("-", "/")


def keep_patterns(question: Passage, slots: Mapping[int, str], findings: Findings) -> None:
    """`slots` names the question's words that vary."""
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


def keep_runs(answer: Passage, findings: Findings) -> None:
    """The factors of `8 × 7 × 6` stay one apart, and so do "the integers 218 and 219"."""
    values = findings.values
    given = {value for name, value in values.items() if name[0] == "s"}

    def link(pair: tuple[str, str]) -> tuple[bool, Fraction] | None:
        """Of two numerals one apart: whether they are factors, and the step between them."""
        one, other = map(word_index, pair)
        joint = _JOINT.fullmatch("".join(answer.words[one + 1 : min(other, one + 9)]))
        step = values[pair[1]] - values[pair[0]]
        return (bool(joint["times"]), step) if joint and abs(step) == 1 else None

    for found, group in groupby(pairwise(answer.values), link):
        run = list(group)
        terms = {values[name] for pair in run for name in pair}
        if found is None or terms <= given:
            continue
        is_product, step = found
        if len(run) == 1 and (is_product or min(terms) <= SMALL):
            continue
        for one, other in run:
            # A countdown's factors follow from its first, but it still ends on 1.
            is_new = is_product and step < 0 and values[other] not in {ONE, *given}
            following: Tree = ("+" if step > 0 else "-", one, ONE)
            words = [word_index(one), word_index(other)]
            findings.add(Step([(following, other)], [], [other] * is_new), words)
