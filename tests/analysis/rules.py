"""Predictors that follow written rules, and a short way to write labelled sequences."""

from template_lens.analysis.check.predictor import Prediction, Predictor
from template_lens.text.levels.labelled import Labelled


def labelled(text):
    """`"add 3/2 | is 3/2"`: a word's level follows its slash, and the bar ends the prompt."""
    prompt, answer = (part.split() for part in text.split("|"))
    pairs = [word.partition("/") for word in prompt + answer]
    words = tuple(f" {word}" for word, _, _ in pairs)
    return Labelled(words, tuple(int(level or 1) for _, _, level in pairs), len(prompt))


class Rules(Predictor):
    """One rule for each word of the answer. It maps the words so far to `"word"` or `"word/2"`."""

    def __init__(self, *rules):
        self.rules = rules
        self.calls = 0

    def predict(self, prefixes):
        self.calls += 1
        return [self._after(*prefix) for prefix in prefixes]

    def _after(self, sample, position):
        rule = self.rules[position - sample.prompt_length]
        seen = [word.strip() for word in sample.words[:position]]
        word, _, level = (rule if isinstance(rule, str) else rule(seen)).partition("/")
        return Prediction(f" {word}", int(level or 1))
