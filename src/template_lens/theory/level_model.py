"""What the theory's networks share: they predict each token's class, and then the token."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Self

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from template_lens.analysis.predictor import Prediction, Predictor, Prefix
from template_lens.errors import TemplateLensError
from template_lens.results.files import write_atomically
from template_lens.text.labelled import Labelled
from template_lens.theory.samples import END, TEMPLATE

UNKNOWN = "<unknown>"
BATCH = 256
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
        """Token ids and levels, padded on the right. A token outside the vocabulary is 0."""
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
        if any(prefix.position < 1 for prefix in prefixes):
            raise TemplateLensError("A sample has no prompt. Give it at least one token.")
        samples = list(dict.fromkeys(prefix.sample for prefix in prefixes))
        chosen = dict(zip(samples, self._choose(samples), strict=True))
        steps = (chosen[sample][position - 1] for sample, position in prefixes)
        return [Prediction(self.vocabulary[token], level) for token, level in steps]

    def generate(self, samples: Sequence[Labelled]) -> list[Labelled]:
        """Answer each sample's prompt greedily, up to the end token or the model's length."""
        written = [
            replace(s, words=s.words[: s.prompt_length], levels=s.levels[: s.prompt_length])
            for s in samples
        ]
        while rows := [row for row, sample in enumerate(written) if not self._finished(sample)]:
            prefixes = [Prefix(written[row], len(written[row].words)) for row in rows]
            for row, (word, level) in zip(rows, self.predict(prefixes), strict=True):
                old = written[row]
                written[row] = replace(old, words=(*old.words, word), levels=(*old.levels, level))
        return written

    def _choose(self, samples: Sequence[Labelled]) -> Iterator[list[list[int]]]:
        for start in range(0, len(samples), BATCH):
            with torch.no_grad():
                logits = self(*self.encode(samples[start : start + BATCH]))
            yield from torch.stack(logits.choose(), dim=-1).tolist()

    def _finished(self, sample: Labelled) -> bool:
        ended = (sample.words[-1:], sample.levels[-1:]) == ((END,), (TEMPLATE,))
        return ended or len(sample.words) == self.length

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the weights, the vocabulary and the sizes to one safetensors file."""
        about = {"format": _FORMAT, "kind": type(self).__name__, "config": json.dumps(self.config)}
        write_atomically(path, safetensors.torch.save(self.state_dict(), about))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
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
