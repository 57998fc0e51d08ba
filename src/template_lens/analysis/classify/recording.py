"""Turning decided words, or another result's frozen ones, into a `Classification`."""

import time
from collections.abc import Sequence
from typing import Any

from template_lens.analysis import text_half
from template_lens.analysis.classify.finished import place_finished
from template_lens.analysis.classify.study import Study, open_measurements
from template_lens.analysis.classify.verdicts import judge_words
from template_lens.analysis.reading.contexts import context_of, resolved
from template_lens.models.collector import rarely_collecting
from template_lens.models.model import Model
from template_lens.models.reader import Reader
from template_lens.models.tokenizer import Context
from template_lens.results.kinds import AnswerResult, Classification
from template_lens.results.records import CarriedWord, ClassifiedWord, Usage, Variant
from template_lens.results.settings import Settings
from template_lens.results.thinking import answer_in
from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.carrying.decision import Decision


def finish(study: Study, decisions: Sequence[Decision], started: float) -> Classification:
    """Judge the model on the finished variants, and put that beside the text's half."""
    setup, measurements = study.setup, study.measurements
    contexts = [study.context(values) for values in setup.values]
    token_ids, placed = place_finished(measurements, contexts, decisions)
    judged = judge_words(measurements, placed, study.settings.threshold, study.notation)
    words = zip(text_half.word_fields(decisions), judged, strict=True)
    return Classification.model_validate(
        {
            **text_half.answer_fields(setup, study.answer, contexts[0].text),
            "model": study.model.info,
            "settings": resolved(study.settings, contexts[0]),
            "variants": _with_tokens(
                text_half.variant_fields(setup, decisions), contexts, token_ids
            ),
            "words": [word | own for word, own in words],
            "usage": usage_since(started, study.reader),
            "notes": (*study.model.notes, *setup.notes),
        }
    )


def usage_since(started: float, reader: Reader) -> Usage:
    seconds = time.perf_counter() - started
    return Usage(seconds=seconds, forward_passes=reader.forward_passes, tokens=reader.tokens)


@rarely_collecting()
def rescore(model: Model, result: AnswerResult, settings: Settings | None = None) -> Classification:
    """Judge a model on another result's frozen variants. Labels, fills and roles stay as they are.

    Without `settings`, the result's are used, but this model gets its own chat markup.
    """
    started = time.perf_counter()
    settings, answer = settings or _settings_for(model, result), answer_in(result)
    contexts = [
        context_of(model, variant.prompt, result.prefix, settings, answer)
        for variant in result.variants
    ]
    measurements = open_measurements(model, settings)
    reader = measurements.reader
    reader.finished_length = len(model.tokenizer.encode(contexts[0], result.answer).ids)
    token_ids, placed = place_finished(measurements, contexts, [*map(_frozen, result.words)])
    notation = notation_of(result.prompt, result.answer)
    judged = judge_words(measurements, placed, settings.threshold, notation)
    measured = {
        "model": model.info,
        "settings": resolved(settings, contexts[0]) | _writer_of(result),
        "variants": _with_tokens([v.present() for v in result.variants], contexts, token_ids),
        "words": [
            ClassifiedWord.model_validate(word.present() | own)
            for word, own in zip(result.words, judged, strict=True)
        ],
        "usage": usage_since(started, reader),
        "notes": (*model.notes, *_notes_on_reference(result)),
    }
    kept = {
        key: value for key, value in result.present().items() if key in AnswerResult.model_fields
    }
    del kept["kind"]
    return Classification.model_validate(kept | measured)


def _settings_for(model: Model, result: AnswerResult) -> Settings:
    is_same = result.model is not None and result.model.name == model.info.name
    options = result.settings.get("chat_options") if is_same else None
    return Settings.among(result.settings | {"chat": None, "chat_options": options})


def _writer_of(result: AnswerResult) -> dict[str, object]:
    """Who wrote the answer, so that the model that only reads it is not credited with it."""
    if result.model is None or result.answer_by != "model":
        return {}
    return {"answer_model": result.settings.get("answer_model", result.model.name)}


def _frozen(word: CarriedWord) -> Decision:
    # In a variation, every fill is the text's own.
    checked = word.right is not None if word.has("right") else word.origin is not None
    return Decision(word.fills, word.origin, word.role, checked=checked, doubt=word.doubt)


def _notes_on_reference(result: AnswerResult) -> tuple[str, ...]:
    if not all(word.has("doubt") for word in result.words):
        return (
            "The reference was saved before doubts were checked, so a verdict or a miss may rest "
            "on a wrong fill. Run the reference again to check them.",
        )
    # A variation's notes are all about the text, so they hold for any model.
    return result.notes if result.model is None else ()


def _with_tokens(
    variants: Sequence[dict[str, Any]],
    contexts: Sequence[Context],
    token_ids: Sequence[Sequence[int]],
) -> list[Variant]:
    return [
        Variant.model_validate(variant | {"context": context.text, "token_ids": ids})
        for variant, context, ids in zip(variants, contexts, token_ids, strict=True)
    ]
