"""How far the variants' next-token distributions are from one another."""

import math

import torch

from template_lens.results.settings import Score

# Stands in for the log of zero, so that 0 * log 0 is 0.
_LOWEST_LOG = -1e4


def score(log_probs: torch.Tensor, name: Score) -> torch.Tensor:
    """One score for each stack of variants: [..., variants, vocabulary] gives [...]."""
    probs = log_probs.exp()
    count = probs.shape[-2]
    # Measured from the first variant, equal distributions score exactly zero.
    offsets = probs - probs[..., :1, :]
    mean_offset = offsets.mean(-2, keepdim=True)
    mean = probs[..., :1, :] + mean_offset
    if name == "jsd":
        log_mean = mean.clamp_min(1e-38).log()
        divergence = (probs * (log_probs.clamp_min(_LOWEST_LOG) - log_mean)).sum(-1).mean(-1)
        differs = mean_offset.ne(0).any(-1).squeeze(-1) | divergence.gt(1e-6)
        return (divergence * differs / math.log(count)).clamp(0, 1)
    variance = (offsets - mean_offset).square().sum((-2, -1)) / (count - 1)
    return _scale(variance, mean.squeeze(-2), name)


def entropy(log_probs: torch.Tensor) -> torch.Tensor:
    return -(log_probs.exp() * log_probs.clamp_min(_LOWEST_LOG)).sum(-1)


def _scale(variance: torch.Tensor, mean: torch.Tensor, name: Score) -> torch.Tensor:
    return variance.sqrt() / mean.norm(dim=-1) if name == "cv" else variance


class Spread:
    """The same scores, taken one variant at a time. Memory does not grow with their number."""

    def __init__(self) -> None:
        self._count = 0
        self._mean = self._squares = self._entropy = torch.zeros(())

    def add(self, log_probs: torch.Tensor) -> None:
        """Take in one variant: [..., vocabulary]."""
        probs = log_probs.exp()
        self._count += 1
        offset = probs - self._mean
        self._mean = self._mean + offset / self._count
        self._squares = self._squares + (offset * (probs - self._mean)).sum(-1)
        own = torch.special.entr(probs).sum(-1)
        self._entropy = self._entropy + (own - self._entropy) / self._count

    def score(self, name: Score) -> torch.Tensor:
        if name != "jsd":
            return _scale(self._squares.clamp_min(0) / (self._count - 1), self._mean, name)
        divergence: torch.Tensor = torch.special.entr(self._mean).sum(-1) - self._entropy
        return (divergence / math.log(self._count)).clamp(0, 1)
