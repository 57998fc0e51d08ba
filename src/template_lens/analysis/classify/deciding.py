"""Running the chosen method over an answer's words."""

from collections.abc import Sequence

from template_lens import progress
from template_lens.analysis.classify.decider import Decider
from template_lens.analysis.classify.drafting import Drafter
from template_lens.analysis.classify.finished import needs_of_word, place_drafted
from template_lens.analysis.classify.guided import Guided
from template_lens.analysis.classify.loop import run_loop
from template_lens.analysis.classify.paper_method import PaperMethod
from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.needs import Needs
from template_lens.analysis.reading.rows import VariantRow
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.doubt import with_doubts
from template_lens.text.carrying.merging import merge, paper_word_of
from template_lens.text.carrying.outline import answer_words
from template_lens.text.carrying.proposals import Proposals


def decide_words(study: Study, window: int | None = None) -> list[Decision]:
    """Each word's fills and doubt. What will be saved of it is read in the same passes."""
    method, measurements = _method(study), study.measurements

    def watch(index: int, decision: Decision, rows: Sequence[VariantRow]) -> Needs:
        return needs_of_word(measurements, place_drafted(method.words, index, decision, rows))

    drafter = Drafter(method, measurements, watch, window=window, forget=study.forget_branches)
    with progress.bar("Labelling words", len(method.words)) as advance:
        decisions = run_loop(drafter, study.start_rows(study.setup.values), advance)
    return decisions if study.settings.method == "paper" else with_doubts(study.setup, decisions)


def _method(study: Study) -> Decider:
    setup, settings = study.setup, study.settings
    if settings.method == "paper":
        words = answer_words(setup.text, setup.slots, settings.word_rule, study.notation)
        return PaperMethod(words, study.measurements, settings, study.notation)
    proposals = Proposals(setup.outline, setup.values)
    return Guided(proposals, study.measurements, settings.threshold, study.notation)


def in_word_rule(study: Study, decisions: list[Decision]) -> tuple[list[Decision], list[int]]:
    """The decisions for the words that are saved, and which of those holds each decided word."""
    if study.settings.method == "guided" and study.settings.word_rule == "paper":
        joined = paper_word_of(decisions)
        return merge(decisions, joined), joined
    return decisions, list(range(len(decisions)))
