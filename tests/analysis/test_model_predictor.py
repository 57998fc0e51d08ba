import re

import pytest

from template_lens.analysis.check.model_predictor import ModelPredictor
from template_lens.analysis.check.predictor import Prefix
from template_lens.analysis.reading.measurements import Measurements
from template_lens.text.levels.labelled import Labelled
from template_lens.text.words import split_words
from tests.support import plain_log_probs, scripted_model, tiny_model

TOKENIZERS = ["words", "byte", "sentencepiece"]
PROMPT = ("Say", " 14", ":")


def sequence(*answer, prompt=PROMPT):
    words, levels = zip(*answer, strict=True)
    return Labelled((*prompt, *words), (1, 2, 1, *levels), len(prompt))


def predictor(script, tokenizer="words"):
    model = scripted_model(script, tokenizer=tokenizer)
    return ModelPredictor(Measurements(model), model.tokenizer.context)


def reciting(text):
    """Continues `text` from wherever the answer stands, and stops once the answer leaves it."""

    def script(seen):
        answer = seen.partition(":")[2]
        return text.removeprefix(answer) if text.startswith(answer) else ""

    return script


def predictions(model, sample):
    return model.predict([Prefix(sample, at) for at in sample.answer_positions()])


@pytest.mark.parametrize(
    ("recited", "expected"),
    [
        (" it is 14.", [(" it is", 1), (" 14", 2), (".", 1)]),
        (" it is 140.", [(" it is", 1), (" 140", 2), ("0", 2)]),
        (" it is 14", [(" it is", 1), (" 14", 2), ("", 1)]),
        (" it was 14.", [(" it was", 1), ("", 1), ("", 1)]),
        (" 14 it is", [(" 14", 2), ("", 1), ("", 1)]),
    ],
)
def test_the_prediction_is_the_whole_greedy_word(recited, expected):
    sample = sequence((" it is", 1), (" 14", 2), (".", 1))
    assert predictions(predictor(reciting(recited)), sample) == expected


@pytest.mark.parametrize(
    ("recited", "expected"),
    [
        (" Let's see", ["'", "s", " see"]),
        (" Let'd see", ["'", "d", ""]),
        (" Let us", [" us", "s", ""]),
    ],
)
def test_a_word_that_begins_inside_a_token_is_read_from_the_whole_token(
    monkeypatch, recited, expected
):
    monkeypatch.setattr("tests.support.scripted._TOKEN", re.compile(r"'\w| ?\w+|."))
    model = predictor(lambda seen: "?" if seen.endswith("'") else reciting(recited)(seen))
    sample = sequence((" Let", 1), ("'", 1), ("s", 1), (" go", 1))
    assert [word for word, _ in predictions(model, sample)[1:]] == expected


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_change_is_the_share_of_probability_that_the_word_loses(tokenizer):
    def script(seen):
        chance = {"14": 0.8, "15": 0.2, "16": 0.9}[seen.partition(":")[0][-2:]]
        return {"!": chance, "?": 0.05} if seen.endswith(":") else ""

    base, *others = (sequence(("!", 3), prompt=("Say", f" {n}", ":")) for n in (14, 14, 15, 16))
    pairs = [(Prefix(base, 3), Prefix(other, 3)) for other in others]
    assert predictor(script, tokenizer).changes(pairs) == pytest.approx([0, 0.75, 0], abs=0.01)


def test_a_word_that_was_itself_resampled_is_still_the_one_measured():
    base = sequence((" 14", 2))
    other = sequence((" 15", 2), prompt=("Say", " 15", ":"))
    pair = [(Prefix(base, 3), Prefix(other, 3))]
    assert predictor(lambda seen: seen[3:6]).changes(pair) == pytest.approx([1], abs=0.01)
    assert predictor(lambda seen: " 14").changes(pair) == [0]


def test_a_model_that_follows_the_slot_but_never_writes_the_word_still_depends_on_it():
    base, other = (sequence((" 28", 3), prompt=("Say", f" {n}", ":")) for n in (14, 15))
    model = predictor(lambda seen: f" {int(seen[4:6]) * 2 + 1}")
    assert model.changes([(Prefix(base, 3), Prefix(other, 3))]) == pytest.approx([1], abs=0.01)


def plain_word(model, prompt, answer):
    """The next word, by whole forward passes."""
    context = model.tokenizer.context(prompt, prefix="", system=None, chat=None)
    ids, written = model.tokenizer.encode(context, answer).ids, []
    for _ in range(12):
        token = int(plain_log_probs(model, ids + written)[-1].argmax())
        if token in model.tokenizer.stop_ids:
            break
        written.append(token)
    word = "".join(split_words(model.tokenizer.continuation(written))[:1])
    return "" if "\ufffd" in word or word.isspace() else word


@pytest.mark.parametrize("tokenizer", ["byte", "sentencepiece"])
def test_predictions_equal_plain_greedy_decoding(tokenizer):
    model = tiny_model(tokenizer=tokenizer)
    sample = sequence(*((word, 1) for word in split_words(" So 14 is, é or 1,250.")))
    found = predictions(ModelPredictor(Measurements(model), model.tokenizer.context), sample)
    expected = [plain_word(model, sample.prompt, sample.answer(at)) for at in range(3, 11)]
    assert [prediction.word for prediction in found] == expected
    assert any(expected)
