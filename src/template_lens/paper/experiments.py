"""The experiments on one model, as steps that each save their own files."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from template_lens.analysis.classify.classify import classify
from template_lens.analysis.probe.plan import plan_probe
from template_lens.analysis.probe.probe import run_probe
from template_lens.errors import TemplateLensError
from template_lens.models.inspection import random_recipe
from template_lens.models.model import Model
from template_lens.paper import measuring
from template_lens.paper.pointing import patch_heads
from template_lens.paper.records import AllScores, Plan, Saved
from template_lens.paper.texts import (
    ARITHMETIC,
    EXAMPLES,
    FILLERS,
    LAST_LETTER,
    METHODS,
    SUMS,
    PaperExample,
    few_shot,
    other_exemplars,
)
from template_lens.results.kinds import Result
from template_lens.results.settings import Method
from template_lens.text.stencils.stencil import Stencil

_PLAIN: dict[str, Any] = {"chat": False, "chat_options": None, "system": None}


class Step(NamedTuple):
    # The files that it saves, without their extension.
    names: tuple[str, ...]
    run: Callable[[Model], tuple[Result | Saved, ...]]
    # It runs on a copy with random weights, after the trained model has been freed.
    untrained: bool = False


def steps(plan: Plan) -> list[Step]:
    side = plan.side_variants

    def probing(name: str, stencil: Stencil | str, count: int, **options: Any) -> Step:
        return Step((name,), lambda model: _probe(model, plan, stencil, count, **options)[:1])

    def single(name: str, run: Callable[[Model, Plan], Result | Saved]) -> Step:
        return Step((name,), lambda model: (run(model, plan),))

    main = partial(_probe, plan=plan, count=plan.variants)
    return [
        *(
            Step(
                (name, f"{name}-scores"), partial(main, stencil=name, layers=name == "last-letter")
            )
            for name in LAST_LETTER
        ),
        Step(("sums", "sums-scores"), partial(main, stencil=SUMS, **_PLAIN)),
        single("sums-answers", measuring.attempt_sums),
        *(probing(f"filler-{mode}", ARITHMETIC, side, filler=mode) for mode in FILLERS),
        probing("zero-shot", "last-letter", side),
        probing("few-shot", few_shot(Stencil.load("last-letter"), plan.seed), side),
        probing("other-exemplars", other_exemplars(plan.seed), side),
        single("offsets", measuring.add_spaces),
        single("angles", measuring.measure_angles),
        *(
            single(each.step(method), partial(_classify, example=each, method=method))
            for each in EXAMPLES
            for method in METHODS
        ),
        single("sampling", measuring.classify_samples),
        single("pointing", patch_heads),
        *(
            probing(f"{name}-random", name, plan.variants)._replace(untrained=True)
            for name in LAST_LETTER
        ),
        probing("sums-random", SUMS, plan.variants, **_PLAIN)._replace(untrained=True),
        single("pointing-random", partial(patch_heads, control=True))._replace(untrained=True),
    ]


def _probe(
    model: Model,
    plan: Plan,
    stencil: Stencil | str,
    count: int,
    layers: bool = False,
    **options: Any,
) -> tuple[Result, AllScores]:
    shared = {"seed": plan.seed, **plan.markup}
    result, measures = run_probe(
        model,
        plan_probe(stencil, variants=count, **shared | options),
        layers=layers and _can_inspect(model),
    )
    return result, AllScores(scores=measures.scores, greedy=measures.greedy)


def _can_inspect(model: Model) -> bool:
    """An odd architecture loses the layers, and must not lose the probe with them."""
    try:
        random_recipe(model)
    except TemplateLensError:
        return False
    return True


def _classify(model: Model, plan: Plan, example: PaperExample, method: Method) -> Result:
    return classify(
        model,
        example.problem(),
        method=method,
        score="variance",
        threshold=example.threshold,
        filler=example.filler if method == "paper" else "condition",
        variants=plan.classifier_variants,
        seed=plan.seed,
        **plan.markup,
    )
