"""What section 7 leaves open: how the split and the pointing look inside a model."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from template_lens.paper import figures
from template_lens.paper.estimates import (
    CHANCE,
    auc_of,
    mean_of,
)
from template_lens.paper.folder import ModelResults, Models
from template_lens.paper.pointing import FEW_HEADS
from template_lens.paper.records import Finding, ModelRow, PointedWord
from template_lens.paper.texts import (
    COMPUTED,
    COPIED,
)
from template_lens.paper.verdicts import (
    above,
    across_models,
    all_of,
    claim,
    span,
)

MOST = 0.5
_SHARES = ("copied", "computed", "copied, random heads", "copied, random weights")


@claim(
    "layers",
    "Left open in 7",
    "The split shows inside the model.",
    experiment="The spread of the hidden state at each layer, on last-letter.",
    rule=f"At the last layer but one, the AUC's interval is above {CHANCE}.",
    needs=("last-letter",),
    figures=[figures.layers],
)
def shows_inside(models: Models) -> Finding:
    rows = []
    for model in models:
        layers = [auc_of(layer) for layer in model.steps["last-letter"].layers]
        if len(layers) < 3:
            rows.append(
                ModelRow(model=model.title, estimates={}, remark="No inner layer was read.")
            )
            continue
        unclear = [at for at, auc in enumerate(layers) if above(auc, CHANCE) != "supported"]
        first, last = max(unclear, default=-1) + 1, len(layers) - 1
        picked = {"embedding": 0, "middle": last // 2, "last but one": last - 1, "last": last}
        rows.append(
            ModelRow(
                model=model.title,
                estimates={name: layers[at] for name, at in picked.items()},
                verdict=above(layers[-2], CHANCE),
                remark=f"Above chance from layer {first} of {last} on." if first <= last else "",
            )
        )
    middle, late = span(rows, "middle"), span(rows, "last but one")
    return across_models(
        rows, f"AUC is {middle} at the middle layer, and {late} at the last but one."
    )


@claim(
    "pointing",
    "4.1, left open in 7",
    "A few heads point to a copied word.",
    experiment=f"Patch {len(COPIED)} copied words and {len(COMPUTED)} computed ones in short plain "
    "texts, as locate does. Rank the heads on half of a word's pairs, and patch the strongest "
    f"{FEW_HEADS:.0%} together on the other half. Their share of the word is their effect, held "
    "between 0 and 1. Do the same with as many random heads, and with random weights.",
    rule=f"On copied words, the interval of their share is above {MOST}, and those of its lead "
    "over random heads and over random weights are above 0. Computed words stand beside these, "
    "and decide nothing.",
    needs=("pointing", "pointing-random"),
    figures=[figures.dots(f"Share carried by {FEW_HEADS:.0%} of the heads", _SHARES, MOST)],
)
def few_heads_point(models: Models) -> Finding:
    rows = [_pointing_row(model) for model in models]
    copied, computed, heads, weights = (span(rows, name) for name in _SHARES)
    numbers = (
        f"{FEW_HEADS:.0%} of the heads carry {copied} of a copied word and {computed} of a "
        f"computed one. Random heads carry {heads}, and with random weights it is {weights}."
    )
    return across_models(rows, numbers if any(row.verdict for row in rows) else "")


def _pointing_row(model: ModelResults) -> ModelRow:
    found, untrained = model.steps["pointing"], model.steps["pointing-random"]
    if not found.copied:
        remark = "No word lined up." if found.heads else "No attention heads."
        return ModelRow(model=model.title, estimates={}, remark=remark)
    groups = {
        "copied": found.copied,
        "computed": found.computed,
        "random weights": untrained.copied,
    }
    copied, computed, weights = (
        np.array([word.shares[found.few] for word in words]) for words in groups.values()
    )
    heads = np.array([word.random_share for word in found.copied])
    columns = zip(_SHARES, (copied, computed, heads, weights), strict=True)
    estimates = {name: mean_of(own.tolist()) for name, own in columns if own.size}
    # A share of a shift near 0 means little, so the shifts stand beside the shares.
    estimates |= {
        f"shift in nats, {name}": mean_of([word.shift for word in words])
        for name, words in groups.items()
        if words
    }
    leads = (above(mean_of((copied - control).tolist()), 0) for control in (heads, weights))
    return ModelRow(
        model=model.title,
        estimates=estimates,
        verdict=all_of(above(estimates["copied"], MOST), *leads),
        remark=f"{found.few} of {found.heads} heads. Most of a copied word takes "
        f"{_fewest(found.copied)}, and of a computed one {_fewest(found.computed)}.",
    )


def _fewest(words: Sequence[PointedWord]) -> str:
    """The fewest heads, of the counts that were tried, whose mean share is most of the word."""
    if not words:
        return "a number that was not measured"
    counts = sorted(words[0].shares)
    enough = (n for n in counts if fmean(word.shares[n] for word in words) > MOST)
    return str(next(enough, f"more than {counts[-1]}"))
