"""The experiment of section 6.1: do content words vary more than template words?

1. Draw the stencil's variants, whose words are aligned and labelled.
2. Score each word by how far the model's predictions of it are from one another.
3. Measure how well the scores separate the labels, and how well simpler numbers do.
"""

import os
import time
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from wordfreq import zipf_frequency

from template_lens.analysis.probe.plan import DEFAULT_VARIANTS, ProbePlan, plan_probe
from template_lens.analysis.probe.reading import Measures, Text, layer_spreads, measure
from template_lens.analysis.probe.separation import separate
from template_lens.analysis.reading.contexts import context_of
from template_lens.models.backend import require
from template_lens.models.inspection import random_recipe
from template_lens.models.model import Model
from template_lens.results.probe import Control, Probe
from template_lens.results.records import Usage, Variant
from template_lens.results.settings import Filler, Score, WordRule
from template_lens.text.stencils.stencil import Stencil

_SETTINGS = {
    "variants",
    "seed",
    "score",
    "filler",
    "fillers",
    "word_rule",
    "chat",
    "chat_options",
    "system",
}
# On the Zipf scale "the" has 7.7. Punctuation is not listed, and is at least as common.
_COMMONEST = 8.0


def probe(
    model: Model,
    stencil: Stencil | str | os.PathLike[str],
    *,
    variants: int | None = DEFAULT_VARIANTS,
    seed: int | None = 0,
    score: Score | None = "jsd",
    filler: Filler | None = "condition",
    fillers: Sequence[str] | None = None,
    word_rule: WordRule | None = "default",
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
    layers: bool = False,
    random_weights: bool = False,
) -> Probe:
    """Score every word of a stencil's answer, and measure how well that separates its labels.

    Args:
        model: A model that is loaded in this process.
        stencil: A `Stencil`, the path of a TOML file, or a built-in's name.
        variants: How many variants to draw.
        seed: Chooses the variants, the intervals' resamples and any random weights.
        score: "jsd", "variance" or "cv".
        filler: As for `classify`.
        fillers: As for `classify`.
        word_rule: As for `classify`.
        chat: As for `classify`.
        chat_options: As for `classify`.
        system: As for `classify`.
        layers: Also measure the separation at each layer.
        random_weights: Add an untrained copy as a control, which needs as much memory again.

    Returns:
        A `Probe`, with each word's score, the area under the ROC curve, and its controls.
    """
    options = {name: value for name, value in locals().items() if name in _SETTINGS}
    require(model, "score", "probe")
    plan = plan_probe(stencil, **options)
    return run_probe(model, plan, layers=layers, random_weights=random_weights)[0]


def run_probe(
    model: Model, plan: ProbePlan, *, layers: bool = False, random_weights: bool = False
) -> tuple[Probe, Measures]:
    """The result, and the measures behind it, which hold every score and not only one."""
    require(model, "score", "probe")
    started, settings = time.perf_counter(), plan.settings
    texts = _texts(model, plan)
    # What cannot be inspected is refused here, before the long part.
    untrained = random_recipe(model) if random_weights else None
    spreads = layer_spreads(model, texts, settings.filler) if layers else []
    measures = measure(model, texts, settings, "Probing")
    # Simpler numbers, each higher for a word more like content. A score should beat them.
    controls: dict[Control, list[float]] = {
        "entropy": measures.entropy,
        "surprisal": measures.surprisal,
        "frequency": [fmean(map(_rarity, word.fills)) for word in plan.drawn.answer_words],
    }
    passes = [measures]
    if untrained:
        passes.append(measure(untrained(settings.seed), texts, settings, "Random weights"))
        controls["random_weights"] = passes[-1].scores[settings.score]

    content = [word.hole for word in plan.drawn.answer_words]
    separation = separate(measures.scores[settings.score], content, settings.seed)
    markup = texts[0].context.markup
    result = Probe(
        model=model.info,
        settings={
            **settings.model_dump(mode="json", include=_SETTINGS),
            "chat": markup != "none",
            "chat_markup": markup,
            "layers": layers,
            "random_weights": random_weights,
        },
        stencil=plan.stencil.name,
        prefix=plan.stencil.prefix,
        prompt=plan.drawn.prompt(0),
        answer=plan.drawn.answer(0),
        slots=plan.slots(),
        variants=tuple(
            Variant(
                prompt=plan.drawn.prompt(at),
                answer=plan.drawn.answer(at),
                context=text.context.text,
                token_ids=text.token_ids,
            )
            for at, text in enumerate(texts)
        ),
        words=plan.words(separation.scores),
        auc=separation.auc,
        auc_interval=separation.auc_interval,
        best_threshold=separation.best_threshold,
        roc=separation.roc,
        controls={name: separate(each, content, settings.seed) for name, each in controls.items()},
        layers=tuple(separate(layer, content, settings.seed) for layer in spreads),
        notes=plan.notes(),
        usage=Usage(
            seconds=time.perf_counter() - started,
            forward_passes=sum(each.forward_passes for each in passes),
            tokens=sum(each.tokens for each in passes),
        ),
    )
    return result, measures


def _rarity(word: str) -> float:
    return _COMMONEST - zipf_frequency(word, "en") if any(map(str.isalnum, word)) else 0.0


def _texts(model: Model, plan: ProbePlan) -> list[Text]:
    """Tokenize every variant, so that one that is too long is refused before any is read."""
    settings, drawn = plan.settings, plan.drawn
    texts = []
    for variant in range(settings.variants):
        context = context_of(model, drawn.prompt(variant), plan.stencil.prefix, settings)
        words = tuple(word.fills[variant] for word in drawn.answer_words)
        ids = model.tokenizer.encode(context, "".join(words)).ids
        texts.append(Text(context, words, tuple(ids)))
    model.require_room(max(len(text.token_ids) for text in texts))
    return texts
