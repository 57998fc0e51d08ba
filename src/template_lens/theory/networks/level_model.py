"""What the theory's networks share: they predict each token's class, and then the token."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from template_lens.analysis.check.predictor import Prediction, Predictor, Prefix
from template_lens.errors import TemplateLensError
from template_lens.results.files import write_atomically
from template_lens.text.levels.labelled import Labelled
from template_lens.theory.networks.samples import END, TEMPLATE

UNKNOWN = "<unknown>"
BATCH = 64
_END = Prediction(END, TEMPLATE)
_FORMAT = "1"


class Logits(NamedTuple):
    """What follows each position, according to each level. Level k is at index k - 1."""

    tokens: Tensor  # [batch, position, level, vocabulary]
    gates: Tensor  # [batch, position, level]

    @classmethod
    def split(cls, outputs: Tensor) -> Self:
        return cls(outputs[..., :-1], outputs[..., -1])

    def choose(self) -> tuple[Tensor, Tensor]:
        """The next token and its level: the first level whose gate fires, or else the last.

        One softmax over the classes would let a higher level outvote a lower one.
        """
        closed = (self.gates[..., :-1] <= 0).cumprod(-1).sum(-1, keepdim=True)
        return self.tokens.argmax(-1).gather(-1, closed)[..., 0], closed[..., 0] + 1


class LevelModel(nn.Module, Predictor):
    """A network whose `forward(tokens, levels)` takes two [batch, position] tensors."""

    def __init__(self, vocabulary: Sequence[str], levels: int, length: int, **config: Any) -> None:
        super().__init__()
        self.vocabulary = tuple(dict.fromkeys([UNKNOWN, *vocabulary]))
        self.levels, self.length = levels, length
        self._ids = {token: index for index, token in enumerate(self.vocabulary)}
        # The constructor's arguments, from which `load` builds the network again.
        self.config = {"vocabulary": self.vocabulary, "length": length, **config}

    @property
    def size(self) -> int:
        return sum(weights.numel() for weights in self.parameters())

    def encode(self, samples: Sequence[Labelled]) -> tuple[Tensor, Tensor]:
        """Token ids and levels, padded on the right. A token outside the vocabulary is 0.

        Args:
            samples: From `draw_samples`.

        Returns:
            The two arguments of the model's call, each of the shape [sample, position].
        """
        longest = max(len(sample.words) for sample in samples)
        if longest > self.length:
            raise TemplateLensError(
                f"A sample has {longest} tokens, and the model reads {self.length}. "
                "Build the model with a greater `length`."
            )
        tokens, levels = [], []
        for sample in samples:
            if not TEMPLATE <= min(sample.levels) <= max(sample.levels) <= self.levels:
                raise TemplateLensError(
                    f"A sample has the levels {sorted(set(sample.levels))}, and the model has 1 "
                    f"to {self.levels}. Give the dependency matrix a row for each level."
                )
            missing = longest - len(sample.words)
            tokens.append([self._ids.get(token, 0) for token in sample.words] + [0] * missing)
            levels.append([*sample.levels] + [TEMPLATE] * missing)
        device = next(self.parameters()).device
        return torch.tensor(tokens, device=device), torch.tensor(levels, device=device)

    def predict(self, prefixes: Sequence[Prefix]) -> list[Prediction]:
        """The greedy next token and its level, with one pass for each distinct sample."""
        samples = list(dict.fromkeys(prefix.sample for prefix in prefixes))
        chosen = dict(zip(samples, self._choose(samples), strict=True))
        return [chosen[sample][position - 1] for sample, position in prefixes]

    def generate(self, samples: Sequence[Labelled]) -> list[Labelled]:
        """Answer each sample's prompt greedily, up to the end token or the model's length.

        Args:
            samples: Only their prompts are read.

        Returns:
            Each prompt with the answer that the model wrote.
        """
        prompts = [(sample, sample.prompt_length) for sample in samples]
        texts = [Labelled(own.words[:end], own.levels[:end], end) for own, end in prompts]
        rows = list(range(len(texts)))
        while rows:
            for row, predictions in zip(rows, self._choose([texts[r] for r in rows]), strict=True):
                text, (word, level) = texts[row], predictions[-1]
                if len(text.words) < self.length:
                    words, levels = (*text.words, word), (*text.levels, level)
                    texts[row] = Labelled(words, levels, text.prompt_length)
            rows = [row for row in rows if not self._is_finished(texts[row])]
        return texts

    def _choose(self, samples: Sequence[Labelled]) -> Iterator[list[Prediction]]:
        """For each sample, the prediction after each of its tokens."""
        if any(sample.prompt_length < 1 for sample in samples):
            raise TemplateLensError("A sample has no prompt. Give it at least one token.")
        for start in range(0, len(samples), BATCH):
            batch = samples[start : start + BATCH]
            with torch.no_grad():
                chosen = torch.stack(self(*self.encode(batch)).choose(), dim=-1).tolist()
            for sample, steps in zip(batch, chosen, strict=True):
                own = steps[: len(sample.words)]
                yield [Prediction(self.vocabulary[token], level) for token, level in own]

    def _is_finished(self, text: Labelled) -> bool:
        return (text.words[-1], text.levels[-1]) == _END or len(text.words) == self.length

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the weights, the vocabulary and the sizes to one safetensors file.

        Args:
            path: The file to write.
        """
        about = {"format": _FORMAT, "kind": type(self).__name__, "config": json.dumps(self.config)}
        write_atomically(path, safetensors.torch.save(self.state_dict(), about))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a model that was saved.

        Args:
            path: A file that this class's `save` wrote.

        Returns:
            The model, with its weights.
        """
        try:
            with safetensors.safe_open(os.fspath(path), framework="pt") as file:
                about = file.metadata() or {}
            if (about.get("format"), about.get("kind")) != (_FORMAT, cls.__name__):
                raise ValueError(f"it holds {about.get('kind', 'other weights')}")
            # On the meta device, a damaged size cannot claim memory before it is refused.
            with torch.device("meta"):
                model = cls(**json.loads(about["config"]))
            model.load_state_dict(safetensors.torch.load_file(path), assign=True)
        except (
            OSError,
            ValueError,
            KeyError,
            TypeError,
            RuntimeError,
            safetensors.SafetensorError,
        ) as error:
            raise TemplateLensError(
                f"Cannot load {path}: {error!s:.200}. Give a file written by {cls.__name__}.save."
            ) from None
        return model


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw weights from this seed, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed % 2**63)
        yield
