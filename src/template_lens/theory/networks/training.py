"""One training loop, for the T-C Transformer and the baseline alike."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.text.levels.labelled import Labelled
from template_lens.theory.networks.level_model import LevelModel, Logits

BATCH = 32
LEARNING_RATE = 0.01
WARM_UP = 20


def train(
    model: LevelModel, samples: Sequence[Labelled], *, steps: int = 500, seed: int = 0
) -> float:
    """Teach a model the samples' answers, with AdamW on batches of up to 32.

    Args:
        model: A `TCTransformer` or an `OrdinaryTransformer`. Its weights change.
        samples: From `draw_samples`. Every token must be in the model's vocabulary.
        steps: How many batches to train on.
        seed: Seeds the choice of batches.

    Returns:
        The last step's loss.
    """
    _check(model, samples, steps)
    tokens, levels = model.encode(samples)
    answers = torch.zeros_like(tokens, dtype=torch.bool)
    for row, sample in enumerate(samples):
        answers[row, sample.prompt_length : len(sample.words)] = True
    generator = torch.Generator().manual_seed(seed % 2**63)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), fused=True)
    with progress.bar("Training", steps) as advance:
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = _learning_rate(step, steps)
            rows = torch.randperm(len(samples), generator=generator)[:BATCH]
            logits = model(tokens[rows, :-1], levels[rows, :-1])
            loss = _loss(logits, tokens[rows, 1:], levels[rows, 1:], answers[rows, 1:])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            advance(1)
    return loss.item()


def _learning_rate(step: int, steps: int) -> float:
    return LEARNING_RATE * min(1, (step + 1) / WARM_UP) * (1 + math.cos(math.pi * step / steps)) / 2


def _loss(logits: Logits, tokens: Tensor, levels: Tensor, answers: Tensor) -> Tensor:
    """The negative log-likelihood of each answer token's class, and of the token given it."""
    gates, index = logits.gates[answers][:, :-1], levels[answers] - 1
    own = logits.tokens[(*answers.nonzero(as_tuple=True), index)]
    # A gate is asked only if every gate before it stayed closed.
    order = torch.arange(gates.shape[-1], device=gates.device)
    asked, fires = order <= index[:, None], order == index[:, None]
    classes = functional.binary_cross_entropy_with_logits(
        gates, fires.to(gates), asked.to(gates), reduction="sum"
    )
    return classes / len(index) + functional.cross_entropy(own, tokens[answers])


def _check(model: LevelModel, samples: Sequence[Labelled], steps: int) -> None:
    if steps < 1:
        raise TemplateLensError(f"Cannot train for {steps} steps. Ask for at least one.")
    if not samples or not all(0 < s.prompt_length < len(s.words) for s in samples):
        raise TemplateLensError(
            "Training needs at least one sample, each with a prompt and an answer."
        )
    unknown = {token for sample in samples for token in sample.words} - set(model.vocabulary)
    if unknown:
        raise TemplateLensError(
            f"The token {min(unknown)!r} is not in the model's vocabulary. Build the model with "
            "vocabulary_of(samples)."
        )
