"""Labelled token sequences, made from stencils, for the theory's small models.

A template word is one token. Content is spelled out a character at a time, so that new fills need
no new tokens, and padded to one length for each hole, so that a stencil's samples stay aligned.
"""

import os
from collections.abc import Iterable, Mapping, Sequence

from template_lens.errors import TemplateLensError
from template_lens.text.levels.labelled import Labelled
from template_lens.text.stencils.stencil import AlignedWord, Stencil, as_stencil, draw

TEMPLATE = 1
PAD = ""
ANSWER = "<answer>"
END = "<end>"


def draw_samples(
    stencil: Stencil | str | os.PathLike[str],
    count: int,
    *,
    levels: Mapping[str, int] | None = None,
    seed: int = 0,
) -> list[Labelled]:
    """Draw aligned samples of a stencil. Two draws may not align with each other.

    Args:
        stencil: A stencil, its file, or a built-in's name.
        count: How many samples.
        levels: The slots that are not at level 2. A hole takes the highest level of its slots.
        seed: Seeds the slots' values.

    Returns:
        Samples, each with its `words`, their `levels` and its `prompt_length`.
    """
    stencil, levels = as_stencil(stencil), levels or {}
    _check(stencil, count, levels)
    drawn = draw(stencil, count, seed)
    prefix = [([stencil.prefix] * count, TEMPLATE)] if stencil.prefix else []
    prompt = [*prefix, *_columns(drawn.prompt_words, levels), ([ANSWER] * count, TEMPLATE)]
    columns = [*prompt, *_columns(drawn.answer_words, levels), ([END] * count, TEMPLATE)]
    labels = tuple(level for _, level in columns)
    rows = zip(*(tokens for tokens, _ in columns), strict=True)
    return [Labelled(row, labels, len(prompt)) for row in rows]


def vocabulary_of(samples: Iterable[Labelled]) -> list[str]:
    """Collect the tokens that a model of these samples needs.

    Args:
        samples: From `draw_samples`.

    Returns:
        Each distinct token, sorted.
    """
    return sorted({token for sample in samples for token in sample.words})


def template_of(sample: Labelled) -> tuple[str | None, ...]:
    """The level-1 tokens in their places, with None for the others."""
    pairs = zip(sample.words, sample.levels, strict=True)
    return tuple(token if level == TEMPLATE else None for token, level in pairs)


def _columns(
    words: Sequence[AlignedWord], levels: Mapping[str, int]
) -> list[tuple[list[str], int]]:
    """Each position's token in every variant, and its level."""
    columns: list[tuple[list[str], int]] = []
    for word in words:
        if not word.hole:
            columns.append((list(word.fills), TEMPLATE))
            continue
        # The white space before a hole is the template's, so "35" is spelled alike everywhere.
        indent = min(len(fill) - len(fill.lstrip()) for fill in word.fills)
        space = word.fills[0][:indent]
        if not all(fill.startswith(space) for fill in word.fills):
            indent, space = 0, ""
        if columns and columns[-1][1] == TEMPLATE:
            columns[-1] = ([token + space for token in columns[-1][0]], TEMPLATE)
        elif space:
            columns.append(([space] * len(word.fills), TEMPLATE))
        level = max(levels.get(slot, TEMPLATE + 1) for slot in word.slots)
        for at in range(indent, max(map(len, word.fills))):
            columns.append(([fill[at] if at < len(fill) else PAD for fill in word.fills], level))
    return columns


def _check(stencil: Stencil, count: int, levels: Mapping[str, int]) -> None:
    if count < 1:
        raise TemplateLensError(f"Cannot draw {count} samples. Ask for at least one.")
    for slot, level in levels.items():
        if slot not in stencil.slots:
            raise TemplateLensError(
                f"The stencil has no slot {slot!r}. Give levels for {', '.join(stencil.slots)}."
            )
        if not isinstance(level, int) or level <= TEMPLATE:
            raise TemplateLensError(
                f"Slot {slot!r} cannot be at level {level!r}. The template is 1: use 2 or more."
            )
