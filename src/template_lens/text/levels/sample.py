"""The user's own labelled samples, and how they are aligned word by word."""

from collections.abc import Sequence
from dataclasses import dataclass

from template_lens.errors import TemplateLensError
from template_lens.text.levels.labelled import Labelled, require_same_levels
from template_lens.text.words import split_words

Pieces = str | Sequence[str | tuple[str, int]]


@dataclass(frozen=True)
class Sample:
    """A prompt and an answer, each as pieces of text that are joined as they are.

    A piece is `(text, level)`, or a plain text for the template, which is level 1.

    Args:
        prompt: The question's pieces, or one text that is all template.
        answer: The answer's pieces, likewise.
    """

    prompt: Pieces
    answer: Pieces

    def __post_init__(self) -> None:
        _as_runs(self)


def align(samples: Sequence[Sample]) -> list[Labelled]:
    """Cut each run of one level into words, or keep it whole where its length varies."""
    runs = [_as_runs(sample) for sample in samples]
    require_same_levels(runs)
    columns = []
    for texts in zip(*(run.words for run in runs), strict=True):
        split = [split_words(text) for text in texts]
        columns.append(split if len(set(map(len, split))) == 1 else [[text] for text in texts])
    lengths = [len(column[0]) for column in columns]
    levels = [level for level, n in zip(runs[0].levels, lengths, strict=True) for _ in range(n)]
    return [
        Labelled(
            words=tuple(word for column in columns for word in column[number]),
            levels=tuple(levels),
            prompt_length=sum(lengths[: runs[0].prompt_length]),
        )
        for number in range(len(samples))
    ]


def _as_runs(sample: Sample) -> Labelled:
    prompt, answer = _runs(sample.prompt, "prompt"), _runs(sample.answer, "answer")
    texts, levels = zip(*prompt, *answer, strict=True)
    return Labelled(texts, levels, len(prompt))


def _runs(pieces: Pieces, part: str) -> list[tuple[str, int]]:
    """Join neighbours of one level. White space goes with the word after it, as everywhere."""
    runs: list[tuple[str, int]] = []
    space = ""
    for piece in pieces if isinstance(pieces, list | tuple) else [pieces]:
        text, level = _piece(piece, part)
        text = space + text
        text, space = text.rstrip(), text[len(text.rstrip()) :]
        if text and runs and runs[-1][1] == level:
            runs[-1] = (runs[-1][0] + text, level)
        elif text:
            runs.append((text, level))
    if not runs:
        raise TemplateLensError(f"A sample's {part} is empty. Give it at least one word.")
    runs[-1] = (runs[-1][0] + space, runs[-1][1])
    return runs


def _piece(piece: object, part: str) -> tuple[str, int]:
    match piece:
        case str():
            return piece, 1
        case [str(text), int(level)] if level >= 1 and not isinstance(level, bool):
            return text, level
    raise TemplateLensError(
        f"A sample's {part} has the piece {piece!r}. Give a list of pieces, each a plain text or "
        "a (text, level) pair with a level of 1 or more."
    )
