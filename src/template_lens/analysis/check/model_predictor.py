"""A language model as a predictor of words and their classes."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from template_lens.analysis.check.predictor import Prediction, Predictor, Prefix
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.rows import Place, place_words
from template_lens.analysis.reading.writing import write_words
from template_lens.models.backend import Needs, Node, Step
from template_lens.models.context import Context
from template_lens.text.levels.labelled import Labelled, class_of
from template_lens.text.words import split_words, word_spans

# Below this probability the model hardly considers a word, and ratios are mostly noise.
_LEAST_PROBABILITY = 0.02


class _Part(NamedTuple):
    """One plain word. A phrase or a slot's text may have several."""

    text: str
    place: Place
    # Where it starts in the answer.
    offset: int
    # The node after the next token of the text, if there is one.
    following: Node | None


class ModelPredictor(Predictor):
    """The next word is the greedy one, and `class_of` gives its class."""

    def __init__(self, measurements: Measurements, context: Callable[[str], Context]) -> None:
        """`context` gives the text that an answer follows, for each prompt."""
        self._measurements, self._context = measurements, context
        self._tokenizer, self._root = measurements.model.tokenizer, measurements.reader.root
        self._layouts: dict[Labelled, list[list[_Part]]] = {}

    def predict(self, prefixes: Sequence[Prefix]) -> list[Prediction]:
        parts = [self._parts(prefix) for prefix in prefixes]
        nodes = [node for own in parts for part in own for node in part.place.nodes()]
        measurements = self._measurements
        measurements.fetch(Needs(greedy=nodes))
        starts = {
            part: self._start(prefix.sample, part)
            for prefix, own in zip(prefixes, parts, strict=True)
            for part in own
            if not self._is_greedy(part)
        }
        rests = write_words(measurements, [(node, ()) for _, node in starts.values()])
        written = {
            part: "".join(split_words(lead + rest)[:1])
            for (part, (lead, _)), rest in zip(starts.items(), rests, strict=True)
        }
        return [
            _prediction(prefix, own, [written.get(part, part.text) for part in own])
            for prefix, own in zip(prefixes, parts, strict=True)
        ]

    def changes(self, pairs: Sequence[tuple[Prefix, Prefix]]) -> list[float]:
        """The share of its probability that the word loses.

        A greedy word would flip on near ties, and would hide what a weak model half knows. Where
        the model hardly considers the word, the loss of its own first choice counts too.
        """
        places = [self._changed_places(*pair) for pair in pairs]
        flat = [pair for own in places for pair in own]
        fetch, top = self._measurements.fetch, self._measurements.greedy
        steps = [step for before, _ in flat for step in before.visible_steps()]
        fetch(Needs(steps=steps, greedy=[before.visible for before, _ in flat]))
        steps = [step for _, after in flat for step in after.visible_steps()]
        steps += [(place.visible, top(pair[0].visible)) for pair in flat for place in pair]
        fetch(Needs(steps=steps))
        return [max((self._fall(*pair) for pair in own), default=0.0) for own in places]

    def _changed_places(self, before: Prefix, after: Prefix) -> list[tuple[Place, Place]]:
        """The place of the first sample's word after each prefix, where the two differ."""
        (sample, at), other = before, after.sample
        if other.words[at] == sample.words[at]:
            moved = self._parts(after)
        else:
            words = (*other.words[:at], sample.words[at])
            moved = self._layout(Labelled(words, other.levels[: at + 1], other.prompt_length))[-1]
        return [
            (old.place, new.place)
            for old, new in zip(self._parts(before), moved, strict=True)
            if old.place.visible is not new.place.visible
        ]

    def _fall(self, before: Place, after: Place) -> float:
        probability = self._probability
        old, new = probability(before.visible_steps()), probability(after.visible_steps())
        if old >= _LEAST_PROBABILITY:
            return max(0.0, 1 - new / old)
        top = self._measurements.greedy(before.visible)
        old_top, new_top = (probability([(place.visible, top)]) for place in (before, after))
        falls = (old - new) / _LEAST_PROBABILITY, 1 - new_top / old_top
        return max(0.0, *falls)

    def _probability(self, steps: Iterable[Step]) -> float:
        return math.exp(sum(map(self._measurements.log_prob, steps)))

    def _is_greedy(self, part: _Part) -> bool:
        """Whether the model writes these very tokens, and then goes on as the text does."""
        top = self._measurements.greedy
        if any(top(node) != token for node, token in part.place.steps()):
            return False
        if part.following is None:
            return top(part.place.end) in self._tokenizer.stop_ids
        return top(part.place.end) == part.following.token

    def _start(self, sample: Labelled, part: _Part) -> tuple[str, Node]:
        """The text with which the model's word opens, and the node from which it writes on.

        A word may begin inside a token, as "s" does in "'s". Cutting that token would give the
        model a text that it never sees, so its own token is taken if that opens in the same way,
        and otherwise the text's.
        """
        start, *own = part.place.nodes()[:2]
        spell, answer = self._tokenizer.continuation, sample.answer()
        before = self._context(sample.prompt).text + answer[: part.offset]
        shared = _shared(spell([node.token for node in own]), before, answer[part.offset :])
        if not shared:
            return "", start
        top = self._measurements.greedy(start)
        token = top if spell([top]).startswith(shared) else own[0].token
        return spell([token]).removeprefix(shared), start.child(token)

    def _parts(self, prefix: Prefix) -> list[_Part]:
        sample = prefix.sample
        if sample not in self._layouts:
            self._layouts[sample] = self._layout(sample)
        return self._layouts[sample][prefix.position - sample.prompt_length]

    def _layout(self, sample: Labelled) -> list[list[_Part]]:
        """The parts of each word of the answer."""
        split = [split_words(word) for word in sample.words[sample.prompt_length :]]
        texts = [text for own in split for text in own]
        ids, places = place_words(self._tokenizer, self._root, self._context(sample.prompt), texts)
        following = dict(pairwise(self._root.walk(ids)))
        parts = (
            _Part(text, place, start, following.get(place.end))
            for text, place, (start, _) in zip(texts, places, word_spans(texts), strict=True)
        )
        return [list(islice(parts, len(own))) for own in split]


def _shared(token: str, before: str, after: str) -> str:
    """The opening of a token that belongs to the text before a word."""
    for cut in range(len(token)):
        if before.endswith(token[:cut]) and after.startswith(token[cut:]):
            return token[:cut]
    return ""


def _prediction(prefix: Prefix, parts: Sequence[_Part], written: Sequence[str]) -> Prediction:
    """The model follows a phrase up to the first word that it writes differently."""
    sample, at = prefix
    agreed = ""
    for part, word in zip(parts, written, strict=True):
        if word != part.text:
            level = sample.levels[at] if agreed else class_of(word, sample, at)
            return Prediction(agreed + word, level)
        agreed += word
    return Prediction(agreed, sample.levels[at])
