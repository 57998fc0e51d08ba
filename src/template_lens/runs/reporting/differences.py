"""Everything but the measures that sets compared runs apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from template_lens.printable import counted, one_line
from template_lens.results.kinds import AnswerResult, Measured
from template_lens.runs.storing.folder import Finished
from template_lens.runs.storing.records import Entry, Manifest, ReferenceInfo


class Differences:
    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._manifests = manifests
        self._facts = [_facts(manifest) for manifest in manifests]
        # How many of the shared problems differ in each of their parts.
        self._parts: Counter[str] = Counter()

    def add(self, entries: Sequence[Entry], results: Sequence[Finished]) -> None:
        parts = [_parts(entry, result) for entry, result in zip(entries, results, strict=True)]
        for name in parts[0]:
            if all(name in run for run in parts) and _differ([run[name] for run in parts]):
                self._parts[name] += 1
        # What a setting resolved to, and the markup itself, show only in the results.
        for facts, result in zip(self._facts, results, strict=True):
            if facts.get("chat") is None:
                facts["chat"] = result.settings.get("chat")
            if isinstance(result, Measured) and "chat markup" not in facts:
                facts["chat markup"] = _markup(result)

    def of_runs(self) -> dict[str, tuple[Any, ...]]:
        names = dict.fromkeys(name for facts in self._facts for name in facts)
        values = {name: tuple(facts.get(name) for facts in self._facts) for name in names}
        return {name: each for name, each in values.items() if _differ(each)}

    def notes(self, labels: Sequence[str], shared: int, identical: int) -> Iterator[str]:
        for name, count in self._parts.items():
            yield f"The {name} differ on {count:,} of {counted(shared, 'shared problem')}."
        if any(manifest.analysis == "answers" for manifest in self._manifests):
            return
        read = all(manifest.analysis in ("classify", "trace") for manifest in self._manifests)
        if read and identical < shared:
            scope = f"compared on only {identical:,}" if identical else "compared on none"
            yield (
                f"Verdicts, accuracy and scores are {scope} of "
                f"{counted(shared, 'shared problem')}, because they need identical words and "
                "fills. To have those throughout, score one model on the "
                "other's variants with `run --reference`."
            )
        tops = [facts["top_logprobs"] for facts in self._facts]
        if read and _differ(tops):
            ways = (f"the top {top} tokens" if top else "the whole vocabulary" for top in tops)
            each = "; ".join(f"{way} for {label}" for way, label in zip(ways, labels, strict=True))
            yield f"Leads were read in different ways, so they are not compared: {each}."
        for label, top, manifest in zip(labels, tops, self._manifests, strict=True):
            if read and top:
                yield f"Scores, and whether template words move, were not measured for {label}."
            if manifest.reference is not None:
                yield (
                    f"{label} was scored on the variants of the run with "
                    f"{model_name(manifest.reference)}, so its answers, labels and template share "
                    "are that run's."
                )


def model_name(run: Manifest | ReferenceInfo) -> str:
    return run.model.name if run.model else "no model"


def _facts(manifest: Manifest) -> dict[str, Any]:
    model, writer = manifest.model, model_name(manifest.reference or manifest)
    details = ("revision", "parameters", "dtype", "device", "top_logprobs")
    return {
        "model": model_name(manifest),
        "weights": manifest.weights[:12] if manifest.weights else None,
        **{name: getattr(model, name, None) for name in details},
        **{f"{name} version": own for name, own in (model.versions if model else {}).items()},
        "data": manifest.data.source,
        "analysis": manifest.analysis,
        "answers written by": "the data" if manifest.answers == "given" else writer,
        "labels chosen by": None if manifest.analysis == "answers" else writer,
        **manifest.settings,
    }


def _parts(entry: Entry, result: Finished) -> dict[str, object]:
    parts: dict[str, object] = {
        "prefixes": result.prefix,
        "system messages": result.settings.get("system"),
        "solutions": entry.solution,
        "answers": result.answer,
    }
    if isinstance(result, AnswerResult):
        parts["variants' prompts"] = [variant.prompt for variant in result.variants]
    return parts


def _markup(result: AnswerResult) -> str:
    """What the model reads before the answer, with the problem's own text taken out."""
    context = result.variants[0].context
    for text, name in ((result.prompt, "{prompt}"), (result.prefix, "{prefix}")):
        if text.strip():
            context = name.join(context.rsplit(text.strip(), 1))
    return one_line(context.replace("\n", "\\n"), 600)


def _differ(values: Sequence[object]) -> bool:
    return any(value != values[0] for value in values)
