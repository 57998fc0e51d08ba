"""Running the chosen method over an answer's words."""

from collections.abc import Callable, Sequence

from template_lens import progress
from template_lens.analysis.classify.guided import Guided
from template_lens.analysis.classify.loop import Draft, Method, run_loop
from template_lens.analysis.classify.paper_method import PaperMethod
from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.rows import Row, start_rows
from template_lens.models.reader import Node
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.doubt import with_doubts
from template_lens.text.carrying.merging import merge, paper_word_of
from template_lens.text.carrying.outline import answer_words
from template_lens.text.carrying.proposals import Proposals


def decide_words(study: Study, window: int | None = None) -> list[Decision]:
    readings, settings = study.readings, study.settings
    method: Method
    if settings.method == "paper":
        words = answer_words(study.setup.text, study.setup.slots, settings.word_rule)
        method = PaperMethod(words, readings, settings)
    else:
        words = study.setup.outline.words
        method = Guided(Proposals(study.setup.outline, study.setup.values), readings, settings)
    contexts = [study.context(values) for values in study.setup.values]
    rows = start_rows(study.model.tokenizer, readings.reader.root, contexts)
    with progress.bar("Labelling words", len(words)) as advance:
        saving = _Saving(method, study, advance)
        decisions = run_loop(
            saving, readings, rows, len(words), window=window, on_word=saving.on_word
        )
    return decisions if settings.method == "paper" else with_doubts(study.setup, decisions)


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
