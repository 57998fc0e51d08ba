import math

import pytest
import torch

from template_lens.models.scores import Spread

NAMES = ["jsd", "variance", "cv"]


def score(log_probs, name):
    spread = Spread()
    for variant in log_probs:
        spread.add(variant[None])
    return spread.score(name)


def by_definition(probs, name):
    probs, mean = probs.double(), probs.double().mean(0)
    if name == "jsd":
        entropies = torch.special.entr(probs).sum(-1)
        return (torch.special.entr(mean).sum() - entropies.mean()).item() / math.log(len(probs))
    variance = probs.var(0).sum().item()
    return variance if name == "variance" else math.sqrt(variance) / mean.norm().item()


@pytest.mark.parametrize("name", NAMES)
def test_scores_match_their_definitions(name):
    logits = 3 * torch.randn(5, 300, generator=torch.Generator().manual_seed(0))
    logits[:, :3] = -math.inf
    log_probs = logits.log_softmax(-1)
    expected = pytest.approx(by_definition(log_probs.exp(), name), abs=1e-5)
    assert score(log_probs, name).item() == expected


@pytest.mark.parametrize("name", NAMES)
def test_equal_distributions_score_zero(name):
    log_probs = torch.randn(300, generator=torch.Generator().manual_seed(0)).log_softmax(-1)
    assert score(log_probs.expand(7, -1), name).item() == 0


@pytest.mark.parametrize("name", ["jsd", "variance"])
def test_disjoint_distributions_score_one(name):
    assert score(torch.eye(4).log(), name).item() == pytest.approx(1)
