"""The definitions of `analysis.check.definitions`, run on the theory's models."""

from collections.abc import Sequence
from statistics import fmean

import torch

from template_lens.analysis.check.definitions import (
    check_combination,
    check_consistency,
    check_independence,
)
from template_lens.analysis.check.predictor import Prefix
from template_lens.errors import TemplateLensError
from template_lens.results.checks import Check
from template_lens.text.levels.labelled import Labelled, resample_above
from template_lens.theory.networks.level_model import LevelModel
from template_lens.theory.networks.tc_transformer import TCTransformer


def check(model: LevelModel, samples: Sequence[Labelled]) -> list[Check]:
    """Check Definitions 5 and 7 on aligned samples, at each level below the last.

    Args:
        model: A `TCTransformer` or an `OrdinaryTransformer`.
        samples: At least two, from one draw. With one for each level, Definitions 8, 9 and 4 and
            Proposition 4 are checked too.

    Returns:
        A check for each statement, with a counter-example where it failed.
    """
    if len(samples) < 2:
        raise TemplateLensError("A check compares samples. Give at least two, of one stencil.")
    pairs = list(zip(samples, [*samples[1:], samples[0]], strict=True))
    checks = independence(model, pairs)
    if len(samples) == model.levels:
        checks += [*check_consistency(model, samples), *check_combination(model, samples)]
    return checks


def independence(model: LevelModel, pairs: Sequence[tuple[Labelled, Labelled]]) -> list[Check]:
    """Definitions 5 and 7, with each sample's higher levels taken from its donor."""
    return [
        check_independence(
            model, [(one, resample_above(one, donor, level)) for one, donor in pairs], level
        )
        for level in range(1, model.levels)
    ]


def reproduced(model: LevelModel, samples: Sequence[Labelled]) -> float:
    """The share of the samples on which the model is well-trained (Definition 4).

    Greedy decoding gives an answer if and only if it gives each token after those before it.
    """
    prefixes = [Prefix(sample, at) for sample in samples for at in sample.answer_positions()]
    missed = {
        sample
        for (sample, at), found in zip(prefixes, model.predict(prefixes), strict=True)
        if found != (sample.words[at], sample.levels[at])
    }
    return fmean(sample not in missed for sample in samples)


@torch.no_grad()
def merge_error(model: LevelModel, samples: Sequence[Labelled]) -> float | None:
    """The largest gap between a T-C Transformer's logits and its merged form's."""
    if not isinstance(model, TCTransformer):
        return None
    inputs = model.encode(samples)
    pairs = zip(model(*inputs), model.merged()(*inputs), strict=True)
    return max(float((streams - merged).abs().max()) for streams, merged in pairs)
