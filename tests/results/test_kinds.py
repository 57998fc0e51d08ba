from template_lens.results.findings import Accuracy, Tally, accuracy
from tests.views.made_up import classification, trace


def test_the_template_has_one_hole_for_equal_words_and_can_be_filled():
    result = classification(" {x}")
    assert result.template == "The difference is {1} - {2} = {3}.\nSo {4} stored {3} {5}. {{x}}"
    assert result.template.format(None, 54, 28, 26, "Tim", "bales") == result.answer
    assert result.template_share == 10 / 16


def test_the_repr_is_short():
    assert repr(trace()) == (
        "<Trace of 'The difference is 54 - 28 = 26. So Tim …': 15 words, 60% template>"
    )


def test_accuracy_keeps_the_original_and_the_roles_apart():
    words = trace().words
    copied, computed = accuracy(words, "copied"), accuracy(words, "computed")
    assert copied == Accuracy(original=Tally(5, 5), varied=Tally(10, 10))
    assert computed == Accuracy(original=Tally(1, 1), varied=Tally(1, 2))
    assert accuracy(words) == Accuracy(original=Tally(6, 6), varied=Tally(11, 12))
    assert str(computed.varied) == "50% (1 of 2)"


def test_unchecked_words_do_not_count():
    tally = accuracy(word.model_copy(update={"right": None}) for word in trace().words).varied
    assert (tally.total, str(tally)) == (0, "none checked")
