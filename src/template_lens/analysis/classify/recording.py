"""Turning decided words, or another result's frozen ones, into a `Classification`."""

import time
from collections.abc import Sequence

from template_lens.analysis.classify.final_scores import measure_finished
from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.readings import Readings
from template_lens.models.model import Model
from template_lens.models.reader import Reader
from template_lens.models.tokenizer import Context
from template_lens.results.kinds import AnswerResult, Classification
from template_lens.results.records import ClassifiedWord, SlotValues, Usage, Variant
from template_lens.results.settings import Settings
from template_lens.text.arithmetic.formula import render
from template_lens.text.carrying.decision import Decision
from template_lens.text.words import word_spans


def finish(study: Study, decisions: Sequence[Decision], started: float) -> Classification:
    contexts = [study.context(values) for values in study.values]
    fills = [decision.fills for decision in decisions]
    checked = [decision.checked for decision in decisions]
    token_ids, scores, right = measure_finished(
        study.readings, contexts, fills, checked, study.settings.score
    )
    spans = word_spans(own[0] for own in fills)
    return Classification(
        model=study.model.info,
        settings=resolved(study.settings, contexts[0]),
        prefix=study.problem.prefix,
        prompt=study.problem.prompt,
        answer=study.text,
        answer_by=study.answer.by,
        cut_off=study.answer.cut_off,
        unanalysed=study.answer.text[len(study.text) :],
        slots=tuple(
            SlotValues(
                id=slot.id,
                text=slot.text,
                kind=slot.kind,
                spans=tuple(sorted(slot.spans + slot.respelled)),
                values=values,
            )
            for slot, values in zip(study.slots, zip(*study.values, strict=True), strict=True)
        ),
        variants=_saved_variants([*map(study.prompt, study.values)], contexts, token_ids),
        words=tuple(map(_saved_word, decisions, spans, scores, right)),
        usage=usage_since(started, study.readings.reader),
        notes=(*study.model.notes, *_unvaried_notes(study)),
    )


def _saved_word(
    decision: Decision, span: tuple[int, int], score: float, right: tuple[bool, ...] | None
) -> ClassifiedWord:
    return ClassifiedWord(
        text=decision.fills[0],
        start=span[0],
        end=span[1],
        label="template" if decision.origin is None else "content",
        score=score,
        fills=decision.fills,
        origin=decision.origin,
        role=decision.role,
        formula=None if decision.tree is None else render(decision.tree),
        ambiguous=decision.ambiguous,
        right=right,
    )


def _unvaried_notes(study: Study) -> list[str]:
    return [
        f"{slot.id} was not varied: no other number of its shape was found that keeps the "
        "answer's arithmetic whole and positive. Give it replacements of your own."
        for slot, values in zip(study.slots, zip(*study.values, strict=True), strict=True)
        if len(set(values)) == 1
    ]


def usage_since(started: float, reader: Reader) -> Usage:
    seconds = time.perf_counter() - started
    return Usage(seconds=seconds, forward_passes=reader.forward_passes, tokens=reader.tokens)


def resolved(settings: Settings, context: Context) -> dict[str, object]:
    """The settings as they are saved, with what the model's tokenizer made of `chat`."""
    chat = {"chat": context.markup != "none", "chat_markup": context.markup}
    return settings.model_dump(mode="json") | chat


def rescore(model: Model, result: AnswerResult, settings: Settings | None = None) -> Classification:
    """Probe a model on another result's frozen variants. Labels, fills and roles stay as they are.

    Without `settings`, the result's are used, but this model gets its own chat markup.
    """
    started = time.perf_counter()
    settings = settings or Settings.among(result.settings | {"chat": None})
    contexts = [context_of(model, v.prompt, result.prefix, settings) for v in result.variants]
    reader = model.open_reader()
    reader.finished_length = len(model.tokenizer.encode(contexts[0], result.answer).ids)
    readings = Readings(model, reader, settings.filler, settings.fillers)
    fills = [word.fills for word in result.words]
    checked = [word.right is not None for word in result.words]
    token_ids, scores, right = measure_finished(readings, contexts, fills, checked, settings.score)
    words = [
        ClassifiedWord.model_validate(word.model_dump() | {"score": score, "right": own})
        for word, score, own in zip(result.words, scores, right, strict=True)
    ]
    measured = {
        "model": model.info,
        "settings": resolved(settings, contexts[0]),
        "variants": _saved_variants([v.prompt for v in result.variants], contexts, token_ids),
        "words": words,
        "usage": usage_since(started, reader),
        "notes": model.notes,
    }
    kept = {name: getattr(result, name) for name in AnswerResult.model_fields if name != "kind"}
    return Classification.model_validate(kept | measured)


def _saved_variants(
    prompts: Sequence[str], contexts: Sequence[Context], token_ids: Sequence[Sequence[int]]
) -> tuple[Variant, ...]:
    return tuple(
        Variant(prompt=prompt, context=context.text, token_ids=tuple(ids))
        for prompt, context, ids in zip(prompts, contexts, token_ids, strict=True)
    )
