"""The analyses on a backend that, like a server, sees only the likeliest tokens."""

import pytest

import template_lens as tl
from template_lens.analysis.classify.classify import rescore
from template_lens.models.backend import Backend, Needs, Numbers, Reader
from tests.analysis.solvers import ANSWER, PROMPT, SLOTS, adder, content, writer
from tests.analysis.test_classify import CAPITALS, TRIP

PROBLEM = tl.Problem(PROMPT, ANSWER, SLOTS)


class TopsOnly(Backend):
    def __init__(self, model):
        self.model, self.info, self.tokenizer, self.reads = model, model.info, model.tokenizer, []

    def why_not(self, ability):
        return None if ability in ("continue", "read") else "It gives twenty tokens."

    def write(self, starts, temperature):
        return self.model.write(starts, temperature)

    def open_reader(self):
        return TopsReader(self.model.open_reader(), self.reads)


class TopsReader(Reader):
    def __init__(self, whole, reads):
        super().__init__()
        self._whole, self._reads = whole, reads

    def read(self, needs, scoring):
        assert not needs.scores
        self._reads.append(needs)
        nodes = [*(node for node, _ in needs.steps), *needs.greedy, *needs.finishing, *needs.tops]
        tops = self._whole.read(Needs(tops=nodes), scoring).tops
        steps = {(n, token): tops[n].get(token, min(tops[n].values())) for n, token in needs.steps}
        return Numbers(steps, {node: next(iter(own)) for node, own in tops.items()}, tops)


def judged(result):
    return [(w.verdict, w.p, w.written, w.misses) for w in result.words if w.label == "content"]


def test_content_is_judged_in_one_read_and_template_is_untested():
    model = TopsOnly(adder(total=lambda q, w: 37))
    result = tl.classify(model, PROBLEM)
    assert judged(result) == judged(tl.classify(model.model, PROBLEM))
    assert {word.score for word in result.words} == {None}
    assert {word.verdict for word in result.words if word.label == "template"} == {"untested"}
    assert all(any(needs) == bool(needs.finishing) for needs in model.reads[1:])
    assert judged(rescore(model, tl.vary(PROBLEM))) == judged(result)


def test_a_word_is_still_recalled():
    words = [" See", lambda q, w: CAPITALS[q[1]], " soon", ",", lambda q, w: w[1]]
    result = tl.trace(TopsOnly(writer(r"Visit (\w+)\.", words)), TRIP, variants=4)
    assert content(result) == ["Paris", "Paris"]
    assert result.words[1].slots == ("France",)


def test_a_trace_says_which_slots_are_followed_and_gives_no_strengths():
    total = tl.trace(TopsOnly(adder(total=lambda q, w: int(w[3]) + 23)), PROBLEM).words[7]
    assert (total.slots, total.slots_followed) == (("14", "23"), ("14",))
    assert total.slot_strengths == {"14": None, "23": None}
    assert [(source.word, source.strength) for source in total.sources] == [(3, None), (5, None)]


@pytest.mark.parametrize(
    "analyse",
    [
        lambda model: tl.classify(model, PROBLEM, method="paper"),
        lambda model: tl.probe(model, "last-letter"),
        lambda model: tl.check(model, []),
    ],
)
def test_what_needs_whole_distributions_is_refused_before_any_read(analyse):
    model = TopsOnly(adder())
    with pytest.raises(tl.TemplateLensError, match=r"whole distributions\. It gives twenty"):
        analyse(model)
    assert not model.reads
