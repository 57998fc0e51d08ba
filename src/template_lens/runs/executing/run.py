"""A whole data set, into a run folder.

1. Lock the folder, and read every problem into it.
2. If it holds a run, refuse any difference from that run.
3. Load the model, if there is one, here or on the workers, and write the manifest.
4. Do each problem that is not done, and save it as soon as it is.
5. Summarise the folder.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import counted, one_line
from template_lens.results.kinds import AnswerResult
from template_lens.results.summary import Summary
from template_lens.results.thinking import answer_in
from template_lens.runs.executing import resume
from template_lens.runs.executing.job import Done, Identity, Task
from template_lens.runs.executing.plan import Plan
from template_lens.runs.executing.starting import Starter
from template_lens.runs.executing.text_only import TextOnly
from template_lens.runs.executing.workers import Workers
from template_lens.runs.reporting.summary import save_summary
from template_lens.runs.storing.folder import RunFolder
from template_lens.runs.storing.records import (
    READING,
    AnswerSource,
    DataInfo,
    Entry,
    Fault,
    Manifest,
    ReferenceInfo,
)
from template_lens.runs.storing.writer import Writer, claim, writing

_FAILURES_SHOWN = 10

_NO_ANSWER = Fault(
    reason="no answer",
    message="The row has no reasoning to analyse, though others have. Add it, or have a model "
    "write every answer with --answers generate.",
)


class Finished(NamedTuple):
    summary: Summary
    # The failures that a resumed run would try again.
    to_retry: int


def execute(plan: Plan, starter: Starter, output: Path) -> Finished:
    if plan.reference is not None and output.resolve() == plan.reference.path.resolve():
        raise TemplateLensError(f"{output} is the reference run. Choose another --output.")
    with claim(output) as writer:
        data, answers = _read_problems(plan, writer)
        if writer.resuming and resume.keeps_first_reading(writer.folder, plan):
            writer.stage(writer.folder.entries())
            begun = writer.folder.manifest
            data, answers = begun.data, plan.answers or begun.answers
        if writer.resuming:
            resume.check_request(writer.folder, plan, starter.name, answers, writer.staged())
        with starter.start() as workers:
            identity = workers.identify()
            if writer.resuming and identity:
                resume.check_model(writer.folder, identity)
            writer.begin(_manifest(plan, identity, data, answers))
            if writer.resuming:
                writer.discard_damaged()
            _do_problems(plan, writer, workers)
        return _summarise(writer.folder)


def _read_problems(plan: Plan, writer: Writer) -> tuple[DataInfo, AnswerSource]:
    entries = plan.entries()
    writer.stage(islice(entries, plan.limit))
    was_cut = next(entries, None) is not None
    answered = Counter(entry.answer is not None for entry in writer.staged())
    if plan.answers == "given" and not answered[True] and plan.reference is None:
        raise TemplateLensError(
            f"{plan.source} has no reasoning to analyse. Name its column with --answer-column, "
            "or have a model write it with --analysis classify --answers generate."
        )
    if plan.answers is None and not answered[True]:
        progress.note("The data has no reasoning, so the model writes the answers.")
    inherited = plan.reference.manifest.data.limit if plan.reference else None
    data = DataInfo(
        source=plan.source,
        columns=plan.columns,
        problems=answered.total(),
        limit=plan.limit if was_cut else inherited,
        reading=plan.reference.manifest.data.reading if plan.reference else READING,
    )
    return data, plan.answers or ("given" if answered[True] else "generate")


def _manifest(
    plan: Plan, identity: Identity | None, data: DataInfo, answers: AnswerSource
) -> Manifest:
    reference = None
    if plan.reference is not None:
        made = plan.reference.manifest
        folder = str(plan.reference.path)
        reference = ReferenceInfo(folder=folder, model=made.model, weights=made.weights)
    return Manifest(
        analysis=plan.job.analysis,
        answers=answers,
        model=identity.info if identity else None,
        weights=identity.weights if identity else None,
        settings=plan.job.settings.model_dump(mode="json"),
        data=data,
        reference=reference,
    )


def _do_problems(plan: Plan, writer: Writer, workers: Workers | TextOnly) -> None:
    folder = writer.folder
    total, left = folder.manifest.data.problems, sum(1 for _ in _pending(folder))
    if writer.resuming:
        progress.note(f"Resuming: {total - left:,} of {counted(total, 'problem')} already done.")
    failed = 0
    with progress.bar("Problems", left) as advance:

        def record(done: Done) -> None:
            nonlocal failed
            writer.record(done)
            advance(1)
            if isinstance(done.outcome, Fault) and (failed := failed + 1) <= _FAILURES_SHOWN:
                progress.note(f"Line {done.entry.line}: {one_line(done.outcome.message, 300)}")

        # Closed at once on Ctrl-C, so that a notebook keeps no helper and no cache on its GPU.
        with closing(workers.work(plan.job, _tasks(plan, folder, record))) as outcomes:
            for done in outcomes:
                record(done)


def _pending(folder: RunFolder) -> Iterator[Entry]:
    for entry in folder.entries():
        if not folder.result_path(entry.name).exists():
            failure = folder.failure(entry.name)
            if failure is None or failure.retry:
                yield entry


def _tasks(plan: Plan, folder: RunFolder, record: Callable[[Done], None]) -> Iterator[Task]:
    """The problems to work on. One that cannot start is recorded on the way."""
    for entry in _pending(folder):
        task = entry.fault or _task(entry, plan, folder.manifest.answers)
        if isinstance(task, Fault):
            record(Done(entry, task))
        else:
            yield task


def _task(entry: Entry, plan: Plan, answers: AnswerSource) -> Task | Fault:
    reference = plan.reference
    if reference is None and answers == "generate":
        return Task(entry)
    if reference is None:
        if entry.answer is None:
            return _NO_ANSWER
        return Task(entry, entry.answer, cut_off=entry.cut_off)
    outcome = reference.outcome(entry)
    if isinstance(outcome.result, AnswerResult):
        if plan.job.analysis != "stress":
            return Task(entry, frozen=outcome.result)
        # The same answer and the same seed give the same trials.
        answer = answer_in(outcome.result)
        return Task(entry, answer.text, cut_off=answer.cut_off)
    cause = outcome.failure.message if outcome.failure else "Finish that run, and resume this one."
    return Fault(
        reason="not in the reference",
        message=f"The reference run has no result for it. {cause}",
        retry=outcome.failure is None or outcome.failure.retry,
    )


def _summarise(folder: RunFolder) -> Finished:
    with writing(folder.path):
        summary = save_summary(folder)
    failures = (folder.failure(entry.name) for entry in _pending(folder))
    return Finished(summary, sum(failure is not None for failure in failures))
