"""Maths that is put in words: "the gcd of 84 and 60", "84 is divisible by 7"."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from template_lens.text.arithmetic.expressions import Expression
from template_lens.text.arithmetic.formula import ONE, ZERO, Tree
from template_lens.text.arithmetic.passage import Passage
from template_lens.text.arithmetic.solving import TWO
from template_lens.text.arithmetic.symbol import Symbol
from template_lens.text.english import maths as english

_REACH = 14  # words


def with_worded_functions(passage: Passage, expressions: Sequence[Expression]) -> list[Expression]:
    """Each function that is named in words is joined with its arguments."""
    if not english.ANY_FUNCTION.search("".join(passage.words)):
        return list(expressions)
    joined: list[Expression] = []
    rest = list(reversed(expressions))
    while rest:
        first = rest.pop()
        name = english.function_before(passage.before(first.symbols[0].word, _REACH))
        arguments = [first.symbols]
        while name and rest and english.joins(name, between(passage, arguments[-1], rest[-1])):
            arguments.append(rest.pop().symbols)
        symbols = _applied(passage, name, arguments) if name else None
        joined.append(Expression(first.gap, symbols) if symbols else first)
    return joined


def _applied(passage: Passage, name: str, arguments: list[list[Symbol]]) -> list[Symbol] | None:
    first, last = arguments[0][0].word, arguments[-1][-1].word
    if name == "remainder":
        symbols = arguments[0]
        cuts = [at for at, own in enumerate(symbols) if passage.text(own.word) == english.DIVIDED]
        arguments = [symbols[: cuts[0]], symbols[cuts[0] + 1 :]] if cuts else arguments
    elif name == "last digit" and len(arguments) == 1:
        arguments.append([Symbol("constant", last, Fraction(10))])
    if len(arguments) < 2:
        return None
    opening, joint = ([name, "("], [","]) if name in ("gcd", "lcm") else (["("], [")", "mod", "("])
    symbols = [Symbol(kind, first) for kind in opening] + arguments[0]
    for argument in arguments[1:]:
        symbols += [Symbol(kind, last) for kind in joint] + argument
    return [*symbols, Symbol(")", last)]


def between(passage: Passage, left: list[Symbol], right: Expression) -> str:
    """The words between two expressions, without markup."""
    words = range(left[-1].word + 1, right.symbols[0].word)
    return (
        english.plain("".join(passage.words[words.start : words.stop])) if len(words) < 24 else "."
    )


def claims(
    passage: Passage,
    left: Expression,
    right: Expression | None,
    known: Callable[[Expression], Tree | None],
) -> Iterator[tuple[Tree, Tree, str]]:
    """What the words after an expression say of it, or of it and the next: two sides and a sign."""
    after = passage.after(left.symbols[-1].word, _REACH)
    if right and between(passage, left.symbols, right) == "and":
        is_coprime = english.COPRIME.match(english.plain(passage.after(right.symbols[-1].word, 9)))
        if is_coprime and (first := known(left)) and (second := known(right)):
            yield ("gcd", first, second), ONE, "="
    said = english.CLAIM.match(english.plain(after)) if " is " in after else None
    if said is None or (one := known(left)) is None:
        return
    sign = "≠" if said["negation"] else "="
    alone: dict[str, tuple[Tree, Tree]] = {
        "even": (("mod", one, TWO), ZERO),
        "odd": (("mod", one, TWO), ONE),
        "prime": (("least_factor", one), one),
        "square": (("mod", ("sqrt", one), ONE), ZERO),
    }
    if said.lastgroup in alone:
        yield *alone[said.lastgroup], sign
    elif right and between(passage, left.symbols, right) == said[0] and (other := known(right)):
        match said.lastgroup:
            case "multiple":
                yield ("mod", one, other), ZERO, sign
            case "factor":
                yield ("mod", other, one), ZERO, sign
            case "less":
                yield one, other, "≥" if said["negation"] else "<"
            case "greater":
                yield one, other, "≤" if said["negation"] else ">"
