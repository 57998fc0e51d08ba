"""Labelling each word of an answer as template or content.

1. Get the answer, and draw other values for the question's slots.
2. Walk through the answer, and decide for each word whether it follows those values.
3. Score the finished variants.
"""

import time
from collections.abc import Callable, Sequence

from template_lens import progress
from template_lens.analysis.answers import Answer, answer_of
from template_lens.analysis.finished import measure_finished, resolved, saved_variants, usage_since
from template_lens.analysis.guided import Guided
from template_lens.analysis.loop import Decision, Draft, Method, run_loop
from template_lens.analysis.merging import merge, paper_word_of
from template_lens.analysis.paper_method import PaperMethod
from template_lens.analysis.proposals import Proposals
from template_lens.analysis.rows import Row, start_rows
from template_lens.analysis.study import Study, prepare
from template_lens.errors import TemplateLensError
from template_lens.models.model import Model
from template_lens.models.reader import Node
from template_lens.results import settings as options
from template_lens.results.kinds import Classification
from template_lens.results.records import ClassifiedWord, SlotValues
from template_lens.results.settings import Settings
from template_lens.text.formula import render
from template_lens.text.outline import answer_words
from template_lens.text.problem import Problem
from template_lens.text.slots import resolve_slots
from template_lens.text.words import word_spans


def classify(
    model: Model,
    problem: Problem,
    *,
    variants: int = 8,
    seed: int = 0,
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
    system: str | None = None,
) -> Classification:
    """Label each word of the problem's answer. The model writes the answer if there is none.

    `variants` counts the original. `score` and `threshold` default to those of the method.
    """
    settings = Settings.among(locals())
    check_arguments(model, problem)
    return classify_answer(model, problem, answer_of(model, problem, settings), settings)


def check_arguments(model: object, problem: object) -> None:
    if not isinstance(model, Model):
        raise TemplateLensError(
            f"The model is a {type(model).__name__}. Pass what load_model(...) returns."
        )
    if not isinstance(problem, Problem):
        raise TemplateLensError(
            f"The problem is a {type(problem).__name__}. Pass Problem(prompt, answer=...)."
        )
    resolve_slots(problem)


def classify_answer(
    model: Model, problem: Problem, answer: Answer, settings: Settings, *, window: int | None = None
) -> Classification:
    """`window=1` is the word-by-word loop, which gives the same result slowly."""
    started = time.perf_counter()
    study = prepare(model, problem, answer, settings)
    return finish(study, in_word_rule(study, decide_words(study, window))[0], started)


def decide_words(study: Study, window: int | None = None) -> list[Decision]:
    readings, settings = study.readings, study.settings
    method: Method
    if settings.method == "paper":
        words = answer_words(study.text, study.slots, settings.word_rule)
        method = PaperMethod(words, readings, settings)
    else:
        words = study.outline.words
        method = Guided(Proposals(study.outline, study.values), readings, settings)
    contexts = [study.context(values) for values in study.values]
    rows = start_rows(study.model.tokenizer, readings.reader.root, contexts)
    with progress.bar("Labelling words", len(words)) as advance:
        saving = _Saving(method, study, advance)
        return run_loop(saving, readings, rows, len(words), window=window, on_word=saving.on_word)


class _Saving:
    """A method that also reads, in the same passes, what will be saved of each word."""

    def __init__(self, method: Method, study: Study, advance: Callable[[int], None]) -> None:
        self._method, self._advance = method, advance
        self._readings, self._score = study.readings, study.settings.score
        self._last_checked = False

    def draft(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Draft:
        draft = self._method.draft(rows, decisions)
        after = [row.then(fill) for row, fill in zip(rows, draft.decision.fills, strict=True)]
        follows_checked = bool(decisions) and decisions[-1].checked
        nodes = _nodes_to_check(after, draft.decision, follows_checked)
        places = [row.place for row in after]
        return draft._replace(places=[*draft.places, *places], nodes=[*draft.nodes, *nodes])

    def decide(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Decision:
        return self._method.decide(rows, decisions)

    def on_word(
        self, index: int, before: Sequence[Row], rows: Sequence[Row], decision: Decision
    ) -> None:
        self._readings.score([row.place for row in rows], self._score)
        self._readings.note_greedy(_nodes_to_check(rows, decision, self._last_checked))
        self._last_checked = decision.checked
        self._advance(1)


def _nodes_to_check(rows: Sequence[Row], decision: Decision, follows_checked: bool) -> list[Node]:
    """A checked word's tokens, and what comes after a point or a comma that follows it."""
    if decision.checked or (follows_checked and decision.fills[0] in (".", ",")):
        return [node for row in rows for node in row.place.nodes()]
    return []


def in_word_rule(study: Study, decisions: list[Decision]) -> tuple[list[Decision], list[int]]:
    """The decisions for the words that are saved, and which of those holds each decided word."""
    if study.settings.method == "guided" and study.settings.word_rule == "paper":
        joined = paper_word_of(decisions)
        return merge(decisions, joined), joined
    return decisions, list(range(len(decisions)))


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
        variants=saved_variants([*map(study.prompt, study.values)], contexts, token_ids),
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
