"""The paper's definitions, tried on a real model."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from template_lens import progress
from template_lens.analysis.check.definitions import (
    check_combination,
    check_consistency,
    check_independence,
)
from template_lens.analysis.check.matrix import measure_matrix
from template_lens.analysis.check.model_predictor import ModelPredictor
from template_lens.analysis.check.predictor import Predictor
from template_lens.analysis.check.sequences import groups_of, label_variants
from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.measurements import Measurements
from template_lens.errors import TemplateLensError
from template_lens.models.backend import Backend, require
from template_lens.results.checks import Check, CheckReport
from template_lens.results.kinds import Trace
from template_lens.results.settings import Settings
from template_lens.results.thinking import answer_in
from template_lens.text.answer import Answer
from template_lens.text.levels.labelled import Labelled, combine, resample_above
from template_lens.text.levels.sample import Sample, align

_Job = Callable[[], list[Check]]


def check(
    model: Backend,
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

    Args:
        model: What `load_model` returned.
        subject: What `trace` returned, or a list with one `Sample` for each level.
        prefix: Text before each sample's prompt. A trace brings its own, as it does the rest.
        system: A system message.
        chat: Whether to use the model's chat template. By default, if it has one.
        chat_options: Variables of the chat template.

    Returns:
        A `CheckReport`, with each definition's outcome, a counter-example, and the matrix.
    """
    model = require(model, "score", "check")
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
    combined = combine(samples)
    predictor = _predictor(model, [combined, *samples], prefix, settings)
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


def _check_trace(model: Backend, trace: Trace) -> CheckReport:
    groups = groups_of(trace, trace.settings.get("levels"))
    word_levels = [word.level for word in trace.words]
    original, *others = label_variants(trace, word_levels, trace.levels, groups)
    settings = Settings.among(trace.settings)
    predictor = _predictor(model, [original, *others], trace.prefix, settings, answer_in(trace))
    return _report(model, predictor, original, others, [])


def _predictor(
    model: Backend,
    sequences: Sequence[Labelled],
    prefix: str,
    settings: Settings,
    answer: Answer | None = None,
) -> ModelPredictor:
    """For the first of these sequences and its like. One that is too long is refused."""
    measurements = Measurements(model)
    context = cache(partial(context_of, model, prefix=prefix, settings=settings, answer=answer))
    lengths = [len(model.tokenizer.encode(context(s.prompt), s.answer()).ids) for s in sequences]
    model.require_room(max(lengths))
    measurements.reader.finished_length = lengths[0]
    return ModelPredictor(measurements, context)


def _report(
    model: Backend,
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
