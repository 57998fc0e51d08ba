"""The T-C Transformer (4.3, B.3 and Equation 1), and its merged form (Figure 2).

1. Stream f_k embeds the level-k tokens, and one blank symbol in every other place.
2. Head g_k reads the streams that row k of the dependency matrix allows, and no others.
3. Each head gives a gate and a token. The first level whose gate fires writes the next token.

No weight joins a head to a stream that its row forbids, so independence holds for any weights.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from template_lens.errors import TemplateLensError
from template_lens.theory.networks.blocks import HEADS, Head, Stream
from template_lens.theory.networks.level_model import LevelModel, Logits, seeded

TWO_LEVELS = ((1, 0), (1, 1))
EXPANSION = 2


class TCTransformer(LevelModel):
    """A Transformer in which each level reads only the levels that its matrix allows.

    Args:
        vocabulary: Its tokens, as from `vocabulary_of`. It reads any other as `<unknown>`.
        matrix: `matrix[k][s]` is 1 where level k + 1 may depend on level s + 1. Its lower
            triangle will do.
        length: The most tokens in a sample.
        width: Of each level's stream. A multiple of 4.
        depth: The blocks in each stream. Each head has one more.
        seed: Seeds the weights.
    """

    def __init__(
        self,
        vocabulary: Sequence[str],
        matrix: Sequence[Sequence[int]] = TWO_LEVELS,
        *,
        length: int = 128,
        width: int = 32,
        depth: int = 1,
        seed: int = 0,
    ) -> None:
        rows = read_matrix(matrix)
        check_sizes(length, width, depth)
        super().__init__(vocabulary, len(rows), length, matrix=rows, width=width, depth=depth)
        self.matrix, self.width, self.depth = rows, width, depth
        self.blank = len(self.vocabulary)
        hidden = EXPANSION * width
        with seeded(seed):
            self.streams = nn.ModuleList(
                Stream(self.blank + 1, length, width, hidden, depth) for _ in rows
            )
            self.heads = nn.ModuleList(
                Head(sum(row) * width, len(self.vocabulary) + 1, width, hidden) for row in rows
            )

    def forward(self, tokens: Tensor, levels: Tensor) -> Logits:
        states = [
            stream(tokens.where(levels == level, self.blank))
            for level, stream in enumerate(self.streams, start=1)
        ]
        outputs = [
            head(torch.cat([state for state, on in zip(states, row, strict=True) if on], dim=-1))
            for head, row in zip(self.heads, self.matrix, strict=True)
        ]
        return Logits.split(torch.stack(outputs, dim=-2))

    def merged(self) -> "MergedTransformer":
        """The same function as one Transformer, as in the paper's Figure 2.

        Returns:
            A model whose weights are block-diagonal, but for those that follow the matrix.
        """
        merged = MergedTransformer(
            self.vocabulary, self.levels, self.length, self.width, self.depth
        )
        weights = {
            **_side_by_side(self.streams, "stream"),
            **_side_by_side(self.heads, "head"),
            "stream.symbols.weight": self._merged_symbols(),
            "stream.positions.weight": torch.cat(_each(self.streams, "positions.weight"), dim=1),
            "head.mix.weight": self._merged_mix(),
        }
        merged.to(weights["head.mix.weight"]).load_state_dict(weights)
        return merged

    def _merged_symbols(self) -> Tensor:
        """A row for each level and token: the token in its own block, and blanks in the others."""
        tables = _each(self.streams, "symbols.weight")
        blanks = torch.cat([table[self.blank] for table in tables])
        return blanks + _block_diagonal(table[:-1] - table[self.blank] for table in tables)

    def _merged_mix(self) -> Tensor:
        """The only weights off the diagonal. Their blocks draw the dependency matrix."""
        rows = []
        for mix, row in zip(_each(self.heads, "mix.weight"), self.matrix, strict=True):
            blocks = iter(mix.chunk(sum(row), dim=1))
            zeros = mix.new_zeros(self.width, self.width)
            rows.append(torch.cat([next(blocks) if on else zeros for on in row], dim=1))
        return torch.cat(rows)


class MergedTransformer(LevelModel):
    """One wide Transformer with a LayerNorm for each level's block. Training it fills the zeros."""

    def __init__(
        self, vocabulary: Sequence[str], levels: int, length: int, width: int, depth: int
    ) -> None:
        super().__init__(vocabulary, levels, length, width=width, depth=depth)
        self.config["levels"] = levels
        words, wide = len(self.vocabulary), levels * width
        with seeded(0):
            self.stream = Stream(levels * words, length, wide, EXPANSION * wide, depth, levels)
            self.head = Head(wide, levels * (words + 1), wide, EXPANSION * wide, levels)

    def forward(self, tokens: Tensor, levels: Tensor) -> Logits:
        states = self.stream((levels - 1) * len(self.vocabulary) + tokens)
        return Logits.split(self.head(states).unflatten(-1, (self.levels, -1)))


def read_matrix(matrix: Any) -> tuple[tuple[int, ...], ...]:
    try:
        rows = [list(row) for row in (matrix.tolist() if hasattr(matrix, "tolist") else matrix)]
    except TypeError:
        rows = []
    if all(len(row) == level for level, row in enumerate(rows, start=1)):
        rows = [row + [0] * (len(rows) - len(row)) for row in rows]
    if not rows or any(len(row) != len(rows) for row in rows):
        raise TemplateLensError(
            "The dependency matrix must be square, with a row for each level, such as "
            "[[1, 0], [1, 1]]."
        )
    for level, row in enumerate(rows, start=1):
        if any(entry not in (0, 1) for entry in row):
            raise TemplateLensError(f"Row {level} of the dependency matrix is {row}. Use 0 and 1.")
        if any(row[level:]):
            raise TemplateLensError(
                f"The dependency matrix is not lower-triangular: level {level} depends on the "
                f"higher level {row.index(1, level) + 1}. Set that entry to 0, or reorder them."
            )
        if not any(row):
            raise TemplateLensError(
                f"Row {level} of the dependency matrix allows no level, so its head could read "
                "nothing. Allow at least its own."
            )
    return tuple(tuple(int(entry) for entry in row) for row in rows)


def check_sizes(length: int, width: int, depth: int) -> None:
    whole = all(isinstance(size, int) and size >= 1 for size in (length, width, depth))
    if not whole or width % HEADS:
        raise TemplateLensError(
            f"Cannot build a model of length {length}, width {width} and depth {depth}. Each must "
            f"be a whole number above 0, and the width a multiple of {HEADS}."
        )


def _block_diagonal(blocks: Iterable[Tensor]) -> Tensor:
    matrix: Tensor = torch.block_diag(*blocks)  # type: ignore[no-untyped-call]
    return matrix


def _each(modules: nn.ModuleList, name: str) -> list[Tensor]:
    return [module.get_parameter(name).detach() for module in modules]


def _side_by_side(modules: nn.ModuleList, prefix: str) -> dict[str, Tensor]:
    """Each matrix as a block diagonal, and each vector end to end."""
    weights = {}
    for name, first in modules[0].named_parameters():
        parts = _each(modules, name)
        weights[f"{prefix}.{name}"] = (
            _block_diagonal(parts) if first.ndim == 2 else torch.cat(parts)
        )
    return weights
