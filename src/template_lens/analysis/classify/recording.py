"""Turning decided words, or another result's frozen ones, into a `Classification`."""

import time
from collections.abc import Sequence
from typing import Any

from template_lens.analysis import text_half
from template_lens.analysis.classify.final_scores import measure_finished
from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.readings import Readings
from template_lens.models.model import Model
from template_lens.models.reader import Reader
from template_lens.models.tokenizer import Context
from template_lens.results.kinds import AnswerResult, Classification
from template_lens.results.records import ClassifiedWord, Usage, Variant
from template_lens.results.settings import Settings
from template_lens.text.carrying.decision import Decision


def finish(study: Study, decisions: Sequence[Decision], started: float) -> Classification:
    setup = study.setup
    contexts = [study.context(values) for values in setup.values]
    fills = [decision.fills for decision in decisions]
    checked = [decision.checked for decision in decisions]
    token_ids, scores, right = measure_finished(
        study.readings, contexts, fills, checked, study.settings.score
    )
    words = zip(text_half.word_fields(decisions), scores, right, strict=True)
    return Classification.model_validate(
        {
            **text_half.answer_fields(setup, study.answer, contexts[0].text),
            "model": study.model.info,
            "settings": resolved(study.settings, contexts[0]),
            "variants": _with_tokens(
                text_half.variant_fields(setup, decisions), contexts, token_ids
            ),
            "words": [word | {"score": score, "right": own} for word, score, own in words],
            "usage": usage_since(started, study.readings.reader),
            "notes": (*study.model.notes, *setup.notes),
        }
    )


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
        "variants": _with_tokens([v.present() for v in result.variants], contexts, token_ids),
        "words": words,
        "usage": usage_since(started, reader),
        "notes": model.notes,
    }
    kept = {
        key: value for key, value in result.present().items() if key in AnswerResult.model_fields
    }
    del kept["kind"]
    return Classification.model_validate(kept | measured)


def _with_tokens(
    variants: Sequence[dict[str, Any]],
    contexts: Sequence[Context],
    token_ids: Sequence[Sequence[int]],
) -> list[Variant]:
    return [
        Variant.model_validate(variant | {"context": context.text, "token_ids": ids})
        for variant, context, ids in zip(variants, contexts, token_ids, strict=True)
    ]
