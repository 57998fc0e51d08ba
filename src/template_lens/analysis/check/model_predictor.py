"""A language model as a predictor of words and their classes."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from template_lens.analysis.check.predictor import Prediction, Predictor, Prefix
from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Place, place_words
from template_lens.analysis.reading.writing import write_words
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.models.tokenizer import Context
from template_lens.text.levels.labelled import Labelled, class_of
from template_lens.text.words import split_words, word_spans

# Below this probability the model hardly considers a word, and ratios are mostly noise.
_LEAST_PROBABILITY = 0.02

_Step = tuple[Node, int]


class _Part(NamedTuple):
    """One plain word. A phrase or a slot's text may have several."""

    text: str
    place: Place
    # Where it starts in the answer.
    offset: int
    # The node after the next token of the text, if there is one.
    following: Node | None


class _Tokens(Readings):
    """Keeps a few numbers from each distribution, so that memory does not grow with the rows."""

    def __init__(self, model: Model, reader: Reader) -> None:
        super().__init__(model, reader)
        self.top: dict[Node, int] = {}
        self.step_log_probs: dict[_Step, float] = {}

    def greedy(self, nodes: Sequence[Node]) -> list[int]:
        self.look(nodes=nodes)
        return [self.top[node] for node in nodes]

    def look(self, steps: Iterable[_Step] = (), nodes: Iterable[Node] = ()) -> None:
        """Read, in one call, the log-probabilities of these steps and these nodes' top tokens."""
        wanted: dict[Node, list[int]] = {node: [] for node in nodes if node not in self.top}
        for node, token in steps:
            if (node, token) not in self.step_log_probs:
                wanted.setdefault(node, []).append(token)
        if not wanted:
            return
        self.model.check_length(max(node.depth for node in wanted))
        for chunk, log_probs in self.reader.read(list(wanted)):
            self.top.update(zip(chunk, log_probs.argmax(-1).tolist(), strict=True))
            cells = [
                (row, token)
                for row, node in enumerate(chunk)
                for token in (self.top[node], *wanted[node])
            ]
            values = log_probs[[row for row, _ in cells], [token for _, token in cells]].tolist()
            for (row, token), value in zip(cells, values, strict=True):
                self.step_log_probs[chunk[row], token] = value

    def probability(self, steps: Iterable[_Step]) -> float:
        return math.exp(sum(self.step_log_probs[step] for step in steps))


class ModelPredictor(Predictor):
    """The next word is the greedy one, and `class_of` gives its class."""

    def __init__(
        self,
        model: Model,
        reader: Reader,
        *,
        prefix: str = "",
        system: str | None = None,
        chat: bool | None = None,
    ) -> None:
        self._tokenizer = model.tokenizer
        self._root = reader.root
        self._tokens = _Tokens(model, reader)
        self._prefix, self._system, self._chat = prefix, system, chat
        self._contexts: dict[str, Context] = {}
        self._layouts: dict[Labelled, list[list[_Part]]] = {}

    def length(self, sample: Labelled) -> int:
        """The tokens of a whole sequence, its context included."""
        return len(self._tokenizer.encode(self._context(sample.prompt), sample.answer()).ids)

    def predict(self, prefixes: Sequence[Prefix]) -> list[Prediction]:
        parts = [self._parts(prefix) for prefix in prefixes]
        self._tokens.look(nodes=(n for own in parts for part in own for n in part.place.nodes()))
        starts = {
            part: self._start(prefix.sample, part)
            for prefix, own in zip(prefixes, parts, strict=True)
            for part in own
            if not self._is_greedy(part)
        }
        rests = write_words(self._tokens, [node for _, node in starts.values()])
        written = {
            part: "".join(split_words(lead + (rest or ""))[:1])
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
        self._tokens.look(step for before, _ in flat for step in _steps(before))
        self._tokens.look(
            step
            for before, after in flat
            for step in (*_steps(after), (after.visible, self._tokens.top[before.visible]))
        )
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
        probability = self._tokens.probability
        old, new = probability(_steps(before)), probability(_steps(after))
        if old >= _LEAST_PROBABILITY:
            return max(0.0, 1 - new / old)
        top = self._tokens.top[before.visible]
        old_top, new_top = (probability([(place.visible, top)]) for place in (before, after))
        falls = (old - new) / _LEAST_PROBABILITY, 1 - new_top / old_top
        return max(0.0, *falls)

    def _is_greedy(self, part: _Part) -> bool:
        """Whether the model writes these very tokens, and then goes on as the text does."""
        top, nodes = self._tokens.top, part.place.nodes()
        if any(top[node] != following.token for node, following in pairwise(nodes)):
            return False
        if part.following is None:
            return top[part.place.end] in self._tokenizer.stop_ids
        return top[part.place.end] == part.following.token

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
        top = self._tokens.top[start]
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

    def _context(self, prompt: str) -> Context:
        if prompt not in self._contexts:
            self._contexts[prompt] = self._tokenizer.context(
                prompt, prefix=self._prefix, system=self._system, chat=self._chat
            )
        return self._contexts[prompt]


def _shared(token: str, before: str, after: str) -> str:
    """The opening of a token that belongs to the text before a word."""
    for cut in range(len(token)):
        if before.endswith(token[:cut]) and after.startswith(token[cut:]):
            return token[:cut]
    return ""


def _steps(place: Place) -> list[_Step]:
    """Each token of a word from its first visible character on, with the node before it."""
    nodes = Place(place.visible, place.visible, place.end).nodes()
    return [(node, following.token) for node, following in pairwise(nodes)]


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
