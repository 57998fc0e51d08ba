"""Labelling each word of an answer as template or content, and saying what a model does there."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from template_lens.analysis import text_half
from template_lens.analysis.classify.recall import Recall, recallable_words
from template_lens.analysis.classify.supplying import PaperMethod, among_templates, supply_words
from template_lens.analysis.classify.variants import Reading, Variants
from template_lens.analysis.classify.verdicts import judge_words, needs_of_word
from template_lens.analysis.reading.contexts import answer_of, resolved
from template_lens.models.backend import Backend, require
from template_lens.results import settings as options
from template_lens.results.kinds import AnswerResult, Classification
from template_lens.results.records import CarriedWord
from template_lens.results.settings import Settings
from template_lens.results.thinking import answer_in
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.carrying.check import pass_on
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.filling import refill
from template_lens.text.carrying.merging import merge, paper_word_of
from template_lens.text.carrying.outline import answer_words
from template_lens.text.carrying.setup import Setup
from template_lens.text.problem import Problem


def classify(
    model: Backend,
    problem: Problem,
    *,
    variants: int = 8,
    seed: int = 0,
    kinds: Sequence[str] | None = None,
    method: options.Method = "guided",
    score: options.Score | None = None,
    threshold: float | None = None,
    filler: options.Filler = "condition",
    fillers: Sequence[str] | None = None,
    word_rule: options.WordRule = "default",
    max_new_tokens: int = 256,
    max_words: int | None = None,
    temperature: float = 0.0,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
) -> Classification:
    """Label each word of the problem's answer, and judge the model on the answer's variants.

    Args:
        model: What `load_model` returned.
        problem: The question. The model writes the answer if it has none.
        variants: How many versions of the question to read, the original included.
        seed: Chooses the slots' other values, and the tokens of a sampled answer.
        kinds: Vary only found slots of these kinds: "number", "name", "noun", "word".
        method: "guided" takes the fills from the text. "paper" is the paper's Algorithm 1.
        score: "jsd", "variance" or "cv". By default, the method's own.
        threshold: The score above which a word moves. By default, that of the method and score.
        filler: How a word's leading space is read: "condition", "mask", "skip" or "none".
        fillers: The texts that "mask" and "skip" remove, each of them one token.
        word_rule: How the answer is cut into words: "default" or "paper".
        max_new_tokens: The longest answer that the model may write.
        max_words: Analyse only this many of the answer's opening words.
        temperature: At 0 the model writes greedily, and above it samples.
        chat: Whether to use the model's chat template. By default, if it has one.
        chat_options: Variables of the chat template, such as `{"enable_thinking": False}`.
        system: A system message.

    Returns:
        A `Classification`, whose `words` hold each word's label, fills, verdict and misses.
    """
    settings = Settings.among(locals())
    model = require_reading(model, settings, "classify")
    text_half.check_problem(problem, settings)
    return classify_answer(model, problem, answer_of(model, problem, settings), settings)


def require_reading(model: object, settings: Settings, analysis: str) -> Backend:
    """The model, if it can be read as the settings ask."""
    if settings.method == "paper":
        return require(model, "score", f"{analysis} by the paper's method")
    return require(model, "read", analysis)


def classify_answer(
    model: Backend, problem: Problem, answer: Answer, settings: Settings
) -> Classification:
    """Vary the answer by its text alone, let the model read the variants, and judge it there."""
    started = time.perf_counter()
    setup = text_half.setup_of(problem, answer, settings)
    variants = read_variants(model, setup, answer, settings)
    return judge(setup, variants, started)


def read_variants(model: Backend, setup: Setup, answer: Answer, settings: Settings) -> Variants:
    """The variants, with any words that only the model can supply."""
    model = require_reading(model, settings, "classify")
    reading = Reading(model, settings, setup.problem.prefix, answer, setup.outline.notation)
    variants = Variants(reading, [*map(setup.prompt, setup.values)], setup.decisions)
    variants.require_room()
    to_judge = partial(needs_of_word, reading)
    if settings.method == "guided":
        recall = Recall(reading, recallable_words(setup))
        return supply_words(variants, recall, partial(_with_recalled, setup), to_judge)
    words = answer_words(setup.text, setup.slots, settings.word_rule, reading.notation)
    filled = partial(among_templates, words, len(setup.values))
    return supply_words(variants.filled_with(filled({})), PaperMethod(reading), filled, to_judge)


def _with_recalled(setup: Setup, recalled: Mapping[int, Decision]) -> list[Decision]:
    """What a recalled word does not change keeps its doubt."""
    refilled = refill(setup.outline, setup.decisions, setup.values, recalled)
    pairs = zip(setup.decisions, refilled, strict=True)
    return pass_on([old if new.fills == old.fills else new for old, new in pairs])


def saved_word_of(variants: Variants) -> Sequence[int]:
    """For each word, the index of the saved word that holds it. The paper's rule joins some."""
    settings = variants.reading.settings
    if settings.method == "guided" and settings.word_rule == "paper":
        return paper_word_of(variants.decisions)
    return range(len(variants.decisions))


def judge(setup: Setup, variants: Variants, started: float) -> Classification:
    """What the model does on the variants, beside the text's half."""
    reading, saved = variants.reading, saved_word_of(variants)
    if not isinstance(saved, range):
        variants = variants.filled_with(merge(variants.decisions, saved))
    text = text_half.answer_fields(setup, reading.answer, variants.contexts[0].text) | {
        "variants": text_half.variant_fields(setup, variants.decisions),
        "words": text_half.word_fields(variants.decisions),
        "notes": setup.notes,
    }
    return _classification(text, variants, started)


def rescore(
    model: Backend, result: AnswerResult, settings: Settings | None = None
) -> Classification:
    """Judge a model on another result's frozen variants. Labels, fills and roles stay as they are.

    Without `settings`, the result's are used, but this model gets its own chat markup.
    """
    started, model = time.perf_counter(), require(model, "read", "A run on a reference")
    settings, notation = (
        settings or _settings_for(model, result),
        notation_of(result.prompt, result.answer),
    )
    reading = Reading(model, settings, result.prefix, answer_in(result), notation)
    decisions = [_frozen(word, result) for word in result.words]
    variants = Variants(reading, [variant.prompt for variant in result.variants], decisions)
    kept = AnswerResult.model_fields.keys() - {"kind"}
    text = {key: value for key, value in result.present().items() if key in kept} | {
        "variants": [variant.present() for variant in result.variants],
        "words": [word.present() for word in result.words],
        # A variation's notes are all about the text, so they hold for any model.
        "notes": result.notes if result.model is None else (),
    }
    return _classification(text, variants, started, **_writer_of(result))


def _classification(
    text: dict[str, Any], variants: Variants, started: float, **settings: object
) -> Classification:
    reading = variants.reading
    words = zip(text["words"], judge_words(variants), strict=True)
    rows = zip(text["variants"], variants.contexts, variants.token_ids, strict=True)
    measured = {
        "model": reading.model.info,
        "settings": {**resolved(reading.settings, variants.contexts[0]), **settings},
        "variants": [own | {"context": before.text, "token_ids": ids} for own, before, ids in rows],
        "words": [word | judged for word, judged in words],
        "usage": reading.reader.usage_since(started),
        "notes": (*reading.model.notes, *text["notes"]),
    }
    return Classification.model_validate(text | measured)


def _settings_for(model: Backend, result: AnswerResult) -> Settings:
    is_same = result.model is not None and result.model.name == model.info.name
    options = result.settings.get("chat_options") if is_same else None
    return Settings.among(result.settings | {"chat": None, "chat_options": options})


def _writer_of(result: AnswerResult) -> dict[str, object]:
    """Who wrote the answer, so that the model that only reads it is not credited with it."""
    if result.model is None or result.answer_by != "model":
        return {}
    return {"answer_model": result.settings.get("answer_model", result.model.name)}


def _frozen(word: CarriedWord, result: AnswerResult) -> Decision:
    # In a variation, every fill is the text's own.
    derived = word.origin is not None if result.model is None else word.right is not None
    return Decision(word.fills, word.origin, word.role, derived=derived, doubt=word.doubt)
