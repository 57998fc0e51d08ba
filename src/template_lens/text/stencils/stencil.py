"""A prompt and an answer with named holes, so that every word's label is known."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

from template_lens.errors import TemplateLensError
from template_lens.text.encoding import decode
from template_lens.text.stencils.draws import draw_values, read_slot
from template_lens.text.stencils.expressions import Expression
from template_lens.text.stencils.holes import Hole, Piece, group_words, parse

_BUILT_IN = Path(__file__).with_name("built_in")
_KEYS = ("prompt", "answer", "slots", "require", "prefix")


@dataclass(frozen=True)
class Stencil:
    """A prompt and an answer with holes such as `{name}` and `{b - a}`.

    Args:
        prompt: The question, with holes. `{{` and `}}` are plain braces.
        answer: The answer, with holes. Each hole is a content word.
        slots: For each name, `{"min": 2, "max": 40}`, `{"kind": "name"}`, `{"kind": "word"}`
            or `{"choices": [...]}`.
        require: Conditions that every variant meets, such as `"b > a"`.
        prefix: Plain text that stands before the prompt.
        name: What results and errors call the stencil.
    """

    prompt: str
    answer: str
    slots: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    require: Sequence[str] = ()
    prefix: str = ""
    name: str = ""

    def __post_init__(self) -> None:
        _Compiled(self)

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> Self:
        """Read a stencil.

        Args:
            source: The path of a TOML file, or the name of a built-in stencil.

        Returns:
            The stencil, checked as far as it can be without drawing values.
        """
        if not isinstance(source, str | os.PathLike):
            raise TemplateLensError(
                f"A stencil cannot be {source!r:.60}. Give a Stencil, a path or a built-in's name."
            )
        path = _BUILT_IN / f"{source}.toml" if source in built_in_names() else Path(source)
        table = _read_toml(path)
        name = os.fspath(source)
        for key in table:
            if key not in _KEYS:
                raise TemplateLensError(
                    f"The stencil {name} has the unknown key {key!r}. Use {', '.join(_KEYS)}."
                )
        return cls(**{"prompt": "", "answer": "", **table}, name=name)


@dataclass(frozen=True)
class AlignedWord:
    """One word, in each variant. A hole uses at least one slot; a template word uses none."""

    fills: tuple[str, ...]
    slots: tuple[str, ...]

    @property
    def hole(self) -> bool:
        return bool(self.slots)


@dataclass(frozen=True)
class Drawn:
    """Variants of a stencil. The fills of its words, joined, are a variant's prompt and answer."""

    values: tuple[Mapping[str, Any], ...]
    prompt_words: tuple[AlignedWord, ...]
    answer_words: tuple[AlignedWord, ...]

    def prompt(self, variant: int) -> str:
        return "".join(word.fills[variant] for word in self.prompt_words)

    def answer(self, variant: int) -> str:
        return "".join(word.fills[variant] for word in self.answer_words)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def as_stencil(source: Stencil | str | os.PathLike[str]) -> Stencil:
    return source if isinstance(source, Stencil) else Stencil.load(source)


def draw(
    stencil: Stencil, count: int, seed: int = 0, word_rule: Literal["default", "paper"] = "default"
) -> Drawn:
    """Draw variants. A larger count with the same seed starts with the same ones."""
    compiled = _Compiled(stencil)
    values = tuple(islice(draw_values(compiled.sources, compiled.conditions, seed), count))
    prompt_words = [_align(word, values) for word in group_words(compiled.prompt, "default")]
    answer_words = []
    for pieces in group_words(compiled.answer, word_rule):
        answer_words.append(_align(pieces, values))
        holes = [piece for piece in pieces if isinstance(piece, Hole)]
        if holes and not all(fill.strip() for fill in answer_words[-1].fills):
            raise TemplateLensError(
                f"{holes[0].expression.place}: it is blank in some variant, which leaves no word "
                "to read. Put the whole word inside the hole."
            )
    return Drawn(values, tuple(prompt_words), tuple(answer_words))


def _align(pieces: list[Piece], values: Sequence[Mapping[str, Any]]) -> AlignedWord:
    holes = [piece for piece in pieces if isinstance(piece, Hole)]
    if not holes:
        return AlignedWord(("".join(map(str, pieces)),) * len(values), ())
    fills = tuple(
        "".join(piece.fill(each) if isinstance(piece, Hole) else piece for piece in pieces)
        for each in values
    )
    slots = dict.fromkeys(slot for hole in holes for slot in hole.expression.slots)
    return AlignedWord(fills, tuple(slots))


class _Compiled:
    """A stencil's parts, parsed. Building one finds every fault that needs no draw."""

    def __init__(self, stencil: Stencil) -> None:
        owner = f"the stencil {stencil.name}".rstrip()
        _check_types(stencil, owner)
        slots = stencil.slots
        self.sources = {name: read_slot(name, spec, owner) for name, spec in slots.items()}
        self.prompt = parse(stencil.prompt, slots, f"the prompt of {owner}")
        self.answer = parse(stencil.answer, slots, f"the answer of {owner}")
        require = [stencil.require] if isinstance(stencil.require, str) else stencil.require
        self.conditions = [
            Expression(text, slots, f"{text!r:.60} in `require` of {owner}") for text in require
        ]


def _check_types(stencil: Stencil, owner: str) -> None:
    for part in ("prompt", "answer", "prefix"):
        text = getattr(stencil, part)
        if not isinstance(text, str):
            raise TemplateLensError(f"The {part} of {owner} is {text!r:.60}. Give it as text.")
        if part != "prefix" and not text.strip():
            raise TemplateLensError(f"The {part} of {owner} is missing or empty. Write one.")
    if not isinstance(stencil.slots, Mapping) or not stencil.slots:
        raise TemplateLensError(
            f"There is no table of slots in {owner}, so nothing varies. Add one, such as "
            "a = { min = 2, max = 40 } under [slots], and write {a} in the prompt."
        )
    require = stencil.require
    if not isinstance(require, Sequence) or not all(isinstance(text, str) for text in require):
        raise TemplateLensError(
            f'`require` of {owner} is {require!r:.60}. Give a list of texts, such as ["b > a"].'
        )


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.expanduser().read_bytes(), str(path)))
    except FileNotFoundError:
        raise TemplateLensError(
            f"There is no stencil {str(path)!r}. Give the path of a TOML file, or one of "
            f"{', '.join(built_in_names())}."
        ) from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TemplateLensError(
            f"The stencil {path} cannot be read: {cause}. Give a TOML file."
        ) from None
