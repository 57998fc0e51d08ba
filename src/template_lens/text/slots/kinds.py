"""The kinds of slot, and the user's choice among them."""

from collections.abc import Iterable
from typing import Literal, get_args

from template_lens.errors import TemplateLensError

Kind = Literal["number", "name", "noun", "word"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def checked_kinds(kinds: object) -> tuple[Kind, ...] | None:
    """The named kinds in their fixed order. A text may name several, with commas."""
    if kinds is None:
        return None
    given = kinds if isinstance(kinds, Iterable) and not isinstance(kinds, str) else [kinds]
    named = [name.strip() for text in given for name in str(text).split(",")]
    remedy = f"Use one or more of: {', '.join(KINDS)}."
    if not named:
        raise TemplateLensError(f"kinds is empty, so nothing would vary. {remedy}")
    for name in named:
        if name not in KINDS:
            raise TemplateLensError(f"{name!r} is not a kind of slot. {remedy}")
    return tuple(kind for kind in KINDS if kind in named)
