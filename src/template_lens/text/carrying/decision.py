"""What one word of the answer is in every variant, and why."""

from typing import Literal, NamedTuple

from template_lens.text.arithmetic.formula import Tree

Origin = Literal["slot", "arithmetic", "model"]
Role = Literal["template", "copied", "computed", "recalled"]


class Decision(NamedTuple):
    fills: tuple[str, ...]
    origin: Origin | None = None  # None: the word is template
    role: Role = "template"
    tree: Tree | None = None
    # Whether every fill follows from the slots by the formulas, with no word that a model wrote.
    derived: bool = False
    ambiguous: bool = False
    doubt: str | None = None
    # The word where its doubt starts, if that is another.
    doubt_from: int | None = None
    # Where a doubt starts: the origins that all fit, or the statement that failed or was not read.
    rivals: tuple[Tree, ...] = ()
    statement: str | None = None
