"""Having a second reader judge the finished variants, in case the first has misread them."""

import re
from collections.abc import Sequence

from template_lens.text.arithmetic.passage import word_name
from template_lens.text.bounded import Unfinished, bounded
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.reasons import Doubt

# Of a longer answer, the last ones are read again.
MOST_STATEMENTS = 24
LONGEST_STATEMENT = 240  # characters

_SECOND_READER = "template_lens.text.algebra.second_reader:first_false"
_SECONDS = 20.0
# Plain arithmetic is not worth starting SymPy for.
_BEYOND_ARITHMETIC = re.compile(
    r"(?<!\})\^(?!\{?\\circ)|!|[√²³]|\b(?:sqrt|[dt]?binom|log|ln|gcd|lcm|sin|cos|tan|l?floor|l?ceil)"
)
_SIGN = re.compile(r"[=<>≤≥]|\\[lg]eq?\b")
_NOT_MATHS = re.compile(
    r"(?<![\\a-zA-Z])(?!sqrt|log|gcd|lcm)[a-zA-Z]{3}|equiv|mod|approx|dots|\\pm|≡|≈"
)


def reread(outline: Outline, decisions: Sequence[Decision]) -> dict[int, Doubt]:
    """A doubt for each number of a statement that is vouched for, and is found false."""
    statements = {}
    for words in dict.fromkeys(outline.arithmetic.statements.values()):
        own = decisions[words.start : words.stop]
        text = "".join(outline.words[words.start : words.stop])
        is_open = any(word.origin for word in own) and not any(word.doubt for word in own)
        is_maths = (
            _SIGN.search(text) and _BEYOND_ARITHMETIC.search(text) and not _NOT_MATHS.search(text)
        )
        if is_open and is_maths and len(text) <= LONGEST_STATEMENT:
            statements[words] = [_without_layout(word.fills) for word in own]
    chosen = [*statements][-MOST_STATEMENTS:]
    job = [statements[words] for words in chosen]
    reason = reasons.FALSE_IN_VARIANT
    try:
        found = bounded(_SECOND_READER, job, seconds=_SECONDS) if job else []
    except Unfinished:
        found, reason = [0] * len(job), reasons.UNREAD
    doubts = {}
    for words, variant in zip(chosen, found, strict=True):
        for at in words if variant is not None else ():
            if word_name(at) in outline.values:
                text = "".join(fills[variant] for fills in statements[words])
                doubts[at] = Doubt(reason, at, statement=" ".join(text.split()))
    return doubts


def _without_layout(fills: Sequence[str]) -> list[str]:
    return [" " if own.strip() in ("$", "&") else own for own in fills]
