"""The baseline: the T-C Transformer's inputs, outputs and size, with nothing kept apart."""

from collections.abc import Sequence

from torch import Tensor, nn

from template_lens.theory.networks.blocks import HEADS, Head, Stream
from template_lens.theory.networks.level_model import LevelModel, Logits, seeded
from template_lens.theory.networks.tc_transformer import EXPANSION, TCTransformer, check_sizes


class OrdinaryTransformer(LevelModel):
    """One stream reads every token with its level, and one head speaks for every level.

    Args:
        vocabulary: Its tokens, as from `vocabulary_of`.
        levels: How many levels the samples have.
        length: The most tokens in a sample.
        width: Of the stream. A multiple of 4.
        hidden: The width of the feed-forward layers.
        depth: The blocks in the stream. The head has one more.
        seed: Seeds the weights.
    """

    def __init__(
        self,
        vocabulary: Sequence[str],
        *,
        levels: int,
        length: int,
        width: int,
        hidden: int,
        depth: int,
        seed: int = 0,
    ) -> None:
        check_sizes(length, width, depth)
        super().__init__(vocabulary, levels, length, width=width, hidden=hidden, depth=depth)
        self.config["levels"] = levels
        words = len(self.vocabulary)
        with seeded(seed):
            self.labels = nn.Embedding(levels, width)
            self.stream = Stream(words, length, width, hidden, depth)
            self.head = Head(width, levels * (words + 1), width, hidden)

    def forward(self, tokens: Tensor, levels: Tensor) -> Logits:
        states = self.stream(tokens, self.labels(levels - 1))
        return Logits.split(self.head(states).unflatten(-1, (self.levels, -1)))

    @classmethod
    def like(cls, model: TCTransformer, *, seed: int = 0) -> "OrdinaryTransformer":
        """Build the baseline for a T-C Transformer.

        Args:
            model: The T-C Transformer to match.
            seed: Seeds the weights.

        Returns:
            An untrained model of the same depth, with as nearly as many weights as can be.
        """

        def build(width: int, hidden: int) -> "OrdinaryTransformer":
            shape = {"levels": model.levels, "length": model.length, "depth": model.depth}
            return cls(model.vocabulary, **shape, width=width, hidden=hidden, seed=seed)

        width = HEADS
        while build(width + HEADS, EXPANSION * (width + HEADS)).size <= model.size:
            width += HEADS
        # The feed-forward layers take up the rest. Each hidden unit has weights in, a bias and out.
        spare = model.size - build(width, EXPANSION * width).size
        per_unit = (2 * width + 1) * (model.depth + 1)
        return build(width, max(1, EXPANSION * width + round(spare / per_unit)))
