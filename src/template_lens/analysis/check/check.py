"""The paper's definitions, tried on a real model."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from template_lens import progress
from template_lens.analysis.check.definitions import (
    check_combination,
    check_consistency,
    check_independence,
)
from template_lens.analysis.check.model_predictor import ModelPredictor
from template_lens.analysis.check.predictor import Predictor
from template_lens.analysis.trace.hierarchy import groups_of, label_variants, predictor_for
from template_lens.analysis.trace.matrix import measure_matrix
from template_lens.errors import TemplateLensError
from template_lens.models.model import Model
from template_lens.models.request import refuse_served
from template_lens.results.checks import Check, CheckReport
from template_lens.results.kinds import Trace
from template_lens.results.settings import Settings
from template_lens.text.levels.labelled import Labelled, combine, resample_above
from template_lens.text.levels.sample import Sample, align

_Job = Callable[[], list[Check]]


def check(
    model: Model,
    subject: Trace | Sequence[Sample],
    *,
    prefix: str = "",
    system: str | None = None,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
) -> CheckReport:
    """Try the definitions on a trace's variants, or on one sample for each level.

    Both get Definitions 5 and 7 and the dependency matrix. Samples also get Definitions 4, 8 and
    9, and Proposition 4 for the sequence that takes level k from the k-th sample.
    """
    refuse_served(model, "check")
    if not isinstance(model, Model):
        raise TemplateLensError("check needs a loaded model first. Get one from load_model.")
    if isinstance(subject, Trace):
        if prefix or system is not None or chat is not None or chat_options:
            raise TemplateLensError(
                "A trace brings its own prefix, system, chat and chat_options. Give those to trace."
            )
        return _check_trace(model, subject)
    samples = _aligned(subject)
    if not isinstance(prefix, str):
        raise TemplateLensError(f"prefix cannot be {prefix!r}. Give it as text.")
    settings = Settings.of(system=system, chat=chat, chat_options=chat_options)
    combined, reader = combine(samples), model.open_reader()
    predictor = ModelPredictor(
        model,
        reader,
        prefix=prefix,
        system=settings.system,
        chat=settings.chat,
        chat_options=settings.chat_options,
    )
    model.check_length(max(map(predictor.length, [combined, *samples])))
    reader.finished_length = predictor.length(combined)
    jobs = [partial(job, predictor, samples) for job in (check_consistency, check_combination)]
    return _report(model, predictor, combined, samples, jobs)


def _aligned(subject: object) -> list[Labelled]:
    if not isinstance(subject, list | tuple) or not all(isinstance(s, Sample) for s in subject):
        raise TemplateLensError(
            f"check cannot take this {type(subject).__name__}. Give it what trace returned, or a "
            "list of Sample objects."
        )
    if len(subject) < 2:
        raise TemplateLensError(
            "check needs at least two samples: one for the template and one for each level above."
        )
    return align(subject)


def _check_trace(model: Model, trace: Trace) -> CheckReport:
    groups = groups_of(trace, trace.settings.get("levels"))
    word_levels = [word.level for word in trace.words]
    original, *others = label_variants(trace, word_levels, trace.levels, groups)
    reader = model.open_reader()
    predictor = predictor_for(model, reader, trace)
    model.check_length(max(map(predictor.length, [original, *others])))
    reader.finished_length = predictor.length(original)
    return _report(model, predictor, original, others, [])


def _report(
    model: Model,
    predictor: Predictor,
    sequence: Labelled,
    donors: Sequence[Labelled],
    further: Sequence[_Job],
) -> CheckReport:
    levels = range(1, max(sequence.levels))
    jobs: list[_Job] = [partial(_independence, predictor, sequence, donors, k) for k in levels]
    jobs += further
    checks = []
    with progress.bar("Checking the definitions", len(jobs) + 1) as advance:
        for job in jobs:
            checks += job()
            advance(1)
        matrix = measure_matrix(predictor, sequence, donors)
        advance(1)
    return CheckReport(
        model=model.info,
        prompt=sequence.prompt,
        answer=sequence.answer(),
        checks=tuple(checks),
        matrix=matrix,
    )


def _independence(
    predictor: Predictor, sequence: Labelled, donors: Sequence[Labelled], level: int
) -> list[Check]:
    resamples = dict.fromkeys(resample_above(sequence, donor, level) for donor in donors)
    return [check_independence(predictor, [(sequence, other) for other in resamples], level)]
